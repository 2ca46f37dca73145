import { createAnthropic } from '@ai-sdk/anthropic';
import { openai } from '@ai-sdk/openai';
import { LegacyOpenTelemetry, OpenTelemetry } from '@ai-sdk/otel';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { generateText, registerTelemetry, stepCountIs, streamText, tool } from 'ai';
import { z } from 'zod';

const has = (word) => process.argv.includes(word);
const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())] });
provider.register();
// The legacy spans are those of version 6.
registerTelemetry(has('legacy') ? new LegacyOpenTelemetry() : new OpenTelemetry({ runtimeContext: true }));

const anthropic = createAnthropic({ baseURL: `${process.env.ANTHROPIC_BASE_URL}/v1` });
const get_weather = tool({
  inputSchema: z.object({ city: z.string() }),
  execute: async ({ city }) => {
    if (city === 'Atlantis') throw new Error('no such city');
    return 'sunny';
  },
});

for (const city of ['Paris', 'Atlantis', 'Lima']) {
  const request = {
    model: has('anthropic') ? anthropic('claude-sonnet-4-6') : openai.chat('gpt-4o'),
    prompt: `Weather in ${city}?`,
    tools: { get_weather },
    stopWhen: stepCountIs(5),
    runtimeContext: { customer: 'acme' },
    telemetry: { functionId: 'weather', includeRuntimeContext: { customer: true } },
  };
  await (has('stream') ? streamText(request).consumeStream() : generateText(request).catch(console.error));
}
await provider.shutdown();

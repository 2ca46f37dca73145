import { openai } from '@ai-sdk/openai';
import { Mastra } from '@mastra/core';
import { Agent } from '@mastra/core/agent';
import { createTool } from '@mastra/core/tools';
import { Observability } from '@mastra/observability';
import { OtelExporter } from '@mastra/otel-exporter';
import { z } from 'zod';

const get_weather = createTool({
  id: 'get_weather',
  description: 'Gives the weather.',
  inputSchema: z.object({ city: z.string() }),
  execute: async ({ city }) => {
    if (city === 'Atlantis') throw new Error('no such city');
    return 'sunny';
  },
});
const weather = new Agent({ id: 'weather', name: 'weather', instructions: 'Answer.', model: openai.chat('gpt-4o'), tools: { get_weather } });
const custom = { endpoint: `${process.env.OTEL_EXPORTER_OTLP_ENDPOINT}/v1/traces`, protocol: 'http/json' };
const exporters = [new OtelExporter({ provider: { custom } })];
const observability = new Observability({ configs: { default: { serviceName: 'weather', exporters } } });
const mastra = new Mastra({ agents: { weather }, observability });

for (const city of ['Paris', 'Atlantis', 'Lima']) {
  const options = { tracingOptions: { metadata: { customer: 'acme' } } };
  await mastra.getAgent('weather').generate(`Weather in ${city}?`, options).catch(console.error);
}
await observability.flush();
await observability.shutdown();

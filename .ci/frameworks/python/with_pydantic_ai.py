# /// script
# dependencies = [
#   "opentelemetry-sdk",
#   "opentelemetry-exporter-otlp-proto-http",
#   "pydantic-ai-slim[openai,anthropic]==2.85.0",
#   "opentelemetry-instrumentation-openai==0.62.4",
#   "httpx",
# ]
# ///
from pydantic_ai import Agent, ModelRetry

import weather

Agent.instrument_all()
if "twice" in weather.VARIANT:
    from opentelemetry.instrumentation.openai import OpenAIInstrumentor
    OpenAIInstrumentor().instrument()

agent = Agent("anthropic:claude-sonnet-4-6" if "anthropic" in weather.VARIANT else "openai-chat:gpt-4o", name="weather")


@agent.tool_plain
def get_weather(city: str) -> str:
    try:
        return weather.get_weather(city)
    except ValueError as error:
        raise ModelRetry(str(error))


async def drain(_, events):
    async for _ in events:
        pass


handler = drain if "stream" in weather.VARIANT else None
weather.ask_all(lambda question: agent.run(question, metadata={"customer": "acme"}, event_stream_handler=handler))

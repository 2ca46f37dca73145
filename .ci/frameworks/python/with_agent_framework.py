# /// script
# dependencies = [
#   "opentelemetry-sdk",
#   "opentelemetry-exporter-otlp-proto-http",
#   "agent-framework-core==1.26.0",
#   "agent-framework-openai==1.18.2",
# ]
# ///
from agent_framework import Agent
from agent_framework.observability import enable_instrumentation
from agent_framework.openai import OpenAIChatCompletionClient

import weather

enable_instrumentation(enable_sensitive_data=True)
agent = Agent(client=OpenAIChatCompletionClient(model="gpt-4o"), name="weather", tools=[weather.get_weather])


async def stream(question):
    async for _ in agent.run(question, stream=True):
        pass


weather.ask_all(stream if "stream" in weather.VARIANT else agent.run)

# /// script
# dependencies = [
#   "opentelemetry-sdk",
#   "opentelemetry-exporter-otlp-proto-http",
#   "smolagents[openai]==1.26.0",
#   "openinference-instrumentation-smolagents==0.1.43",
# ]
# ///
import asyncio

from openinference.instrumentation.smolagents import SmolagentsInstrumentor
from smolagents import OpenAIModel, ToolCallingAgent, tool

import weather

SmolagentsInstrumentor().instrument()
agent = ToolCallingAgent([tool(weather.get_weather)], OpenAIModel("gpt-4o"))
weather.ask_all(lambda question: asyncio.to_thread(agent.run, question))

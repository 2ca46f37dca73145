# /// script
# dependencies = [
#   "opentelemetry-sdk",
#   "opentelemetry-exporter-otlp-proto-http",
#   "strands-agents[openai,anthropic]==1.72.0",
# ]
# ///
from strands import Agent, tool
from strands.models.anthropic import AnthropicModel
from strands.models.openai import OpenAIModel

import weather

if "anthropic" in weather.VARIANT:
    model = AnthropicModel(model_id="claude-sonnet-4-6", max_tokens=1000)
else:
    model = OpenAIModel(model_id="gpt-4o")


def ask(question):
    return Agent(model, tools=[tool(weather.get_weather)], trace_attributes={"customer": "acme"}).invoke_async(question)


weather.ask_all(ask)

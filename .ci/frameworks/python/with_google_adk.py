# /// script
# dependencies = [
#   "opentelemetry-sdk",
#   "opentelemetry-exporter-otlp-proto-http",
#   "google-adk==2.17.1",
#   "litellm==1.115.1",
# ]
# ///
from google.adk.agents import Agent
from google.adk.models.lite_llm import LiteLlm
from google.adk.runners import InMemoryRunner

import weather

agent = Agent(name="weather", model=LiteLlm("openai/gpt-4o"), tools=[weather.get_weather],
              on_tool_error_callback=lambda tool, args, tool_context, error: {"error": str(error)})
weather.ask_all(lambda question: InMemoryRunner(agent).run_debug(question))

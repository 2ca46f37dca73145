# /// script
# dependencies = [
#   "opentelemetry-sdk",
#   "opentelemetry-exporter-otlp-proto-http",
#   "openai-agents==0.30.0",
#   "openinference-instrumentation-openai-agents==2.6.0",
# ]
# ///
from agents import Agent, Runner, function_tool, set_default_openai_api
from openinference.instrumentation import using_metadata
from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

import weather

# It replaces the processor that would send traces to OpenAI.
OpenAIAgentsInstrumentor().instrument()
set_default_openai_api("chat_completions")
agent = Agent("weather", model="gpt-4o", tools=[function_tool(weather.get_weather)])
with using_metadata({"customer": "acme"}):
    weather.ask_all(lambda question: Runner.run(agent, question))

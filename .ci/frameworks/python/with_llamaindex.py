# /// script
# dependencies = [
#   "opentelemetry-sdk",
#   "opentelemetry-exporter-otlp-proto-http",
#   "llama-index-core==0.14.26",
#   "llama-index-llms-openai==0.9.1",
#   "openinference-instrumentation-llama-index==4.6.1",
# ]
# ///
import os

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.llms.openai import OpenAI
from openinference.instrumentation.llama_index import LlamaIndexInstrumentor

import weather

LlamaIndexInstrumentor().instrument()
model = OpenAI("gpt-4o", api_base=os.environ["OPENAI_BASE_URL"])
weather.ask_all(FunctionAgent(llm=model, tools=[weather.get_weather], streaming=False).run)

# /// script
# dependencies = [
#   "opentelemetry-sdk",
#   "opentelemetry-exporter-otlp-proto-http",
#   "langgraph==1.3.6",
#   "langchain==1.7.1",
#   "langchain-openai",
#   "langchain-anthropic",
#   "openinference-instrumentation-langchain==0.1.90",
#   "openinference-instrumentation-openai==0.1.81",
#   "opentelemetry-instrumentation-langchain==0.62.4",
#   "langsmith==0.18.5",
#   "langfuse==5.4.0",
# ]
# ///
import os

import weather

config = {"metadata": {"customer": "acme"}}
flush = lambda: None
if "openinference" in weather.VARIANT:
    from openinference.instrumentation.langchain import LangChainInstrumentor
    LangChainInstrumentor().instrument()
if "twice" in weather.VARIANT:
    from openinference.instrumentation.openai import OpenAIInstrumentor
    OpenAIInstrumentor().instrument()
if "openllmetry" in weather.VARIANT:
    from opentelemetry.instrumentation.langchain import LangchainInstrumentor
    LangchainInstrumentor().instrument()
if "langsmith" in weather.VARIANT:
    os.environ.update(LANGSMITH_TRACING="true", LANGSMITH_OTEL_ENABLED="true", LANGSMITH_OTEL_ONLY="true",
                      LANGSMITH_ENDPOINT=os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"])
    from langchain_core.tracers.langchain import wait_for_all_tracers as flush
if "langfuse" in weather.VARIANT:
    from langfuse import Langfuse
    from langfuse.langchain import CallbackHandler
    # Its own exporter gets a 404 there. The provider's exporter sends the same spans.
    Langfuse(public_key="none", secret_key="none", base_url=os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"])
    config["callbacks"] = [CallbackHandler()]

from langchain.chat_models import init_chat_model
from langgraph.prebuilt import ToolNode, create_react_agent

model = init_chat_model("anthropic:claude-sonnet-4-6" if "anthropic" in weather.VARIANT else "openai:gpt-4o")
agent = create_react_agent(model, ToolNode([weather.get_weather], handle_tool_errors=True), name="weather")
weather.ask_all(lambda question: agent.ainvoke({"messages": [("user", question)]}, config))
flush()
weather.provider.force_flush()

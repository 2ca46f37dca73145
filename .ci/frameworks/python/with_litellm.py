# /// script
# dependencies = [
#   "opentelemetry-sdk<1.45",
#   "opentelemetry-exporter-otlp-proto-http",
#   "litellm==1.115.1",
# ]
# ///
import json
import os

import weather

if "v2" in weather.VARIANT:
    os.environ.update(LITELLM_OTEL_V2="true", OTEL_EXPORTER_OTLP_PROTOCOL="http/protobuf", OTEL_BSP_SCHEDULE_DELAY="100")

import litellm

litellm.callbacks = ["otel"]
tracer = weather.provider.get_tracer("weather")
parameters = {"type": "object", "properties": {"city": {"type": "string"}}}
tools = [{"type": "function", "function": {"name": "get_weather", "parameters": parameters}}]


# LiteLLM traces requests only, so the loop and its tool have spans of their own.
def call_tool(call):
    attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": call.function.name}
    try:
        with tracer.start_as_current_span("execute_tool", attributes=attributes):
            return weather.get_weather(**json.loads(call.function.arguments))
    except ValueError as error:
        return str(error)


async def ask(question):
    messages = [{"role": "user", "content": question}]
    with tracer.start_as_current_span("weather"):
        while True:
            reply = await litellm.acompletion("gpt-4o", messages, tools=tools, metadata={"customer": "acme"})
            message = reply.choices[0].message
            if not message.tool_calls:
                return
            results = [{"role": "tool", "tool_call_id": call.id, "content": call_tool(call)} for call in message.tool_calls]
            messages = [*messages, message.model_dump(), *results]


weather.ask_all(ask)

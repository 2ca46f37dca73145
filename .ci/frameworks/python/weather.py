"""What the Python agents share: the questions, the tool, and a tracer that exports over OTLP/HTTP."""
import asyncio
import sys

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import set_tracer_provider

VARIANT = sys.argv[1:]

provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
set_tracer_provider(provider)


def get_weather(city: str) -> str:
    """Gives the weather.

    Args:
        city: The city.
    """
    if city == "Atlantis":
        raise ValueError("no such city")
    return "sunny"


def ask_all(ask):
    """Awaits `ask(question)` for each question. The last one fails."""
    async def main():
        for city in ["Paris", "Atlantis", "Lima"]:
            try:
                await ask(f"Weather in {city}?")
            except Exception as error:
                if "refuses" not in repr(error):
                    raise
        # Some frameworks write their spans from a task of their own.
        await asyncio.sleep(1)

    asyncio.run(main())
    provider.force_flush()

# /// script
# dependencies = [
#   "opentelemetry-sdk",
#   "opentelemetry-exporter-otlp-proto-http",
#   "crewai==1.15.44",
#   "openinference-instrumentation-crewai==1.1.21",
#   "openinference-instrumentation-openai==0.1.81",
# ]
# ///
import weather

from crewai import Agent, Crew, Task
from crewai.tools import tool
from openinference.instrumentation.crewai import CrewAIInstrumentor
from openinference.instrumentation.openai import OpenAIInstrumentor

CrewAIInstrumentor().instrument()
OpenAIInstrumentor().instrument()


def ask(question):
    agent = Agent(role="weather", goal="Answer.", backstory="None.", llm="gpt-4o", tools=[tool(weather.get_weather)])
    return Crew(agents=[agent], tasks=[Task(description=question, expected_output="A word.", agent=agent)]).kickoff_async()


weather.ask_all(ask)

use futures::StreamExt;
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::SpanExporter;
use opentelemetry_sdk::trace::SdkTracerProvider;
use rig::prelude::*;
use rig::providers::openai::OpenAI;
use rig::tool::ToolExecutionError;
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::prelude::*;

#[rig::rig_tool(description = "Gives the weather.", required(city))]
fn get_weather(city: String) -> Result<String, ToolExecutionError> {
    match city.as_str() {
        "Atlantis" => Err(ToolExecutionError::other("no such city")),
        _ => Ok("sunny".to_owned()),
    }
}

fn main() -> anyhow::Result<()> {
    let exporter = SpanExporter::builder().with_http().build()?;
    let provider = SdkTracerProvider::builder().with_batch_exporter(exporter).build();
    let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("rig"));
    tracing_subscriber::registry().with(layer.with_filter(LevelFilter::INFO)).init();

    tokio::runtime::Runtime::new()?.block_on(ask_all())?;
    Ok(provider.shutdown()?)
}

async fn ask_all() -> anyhow::Result<()> {
    let agent = AgentBuilder::new(OpenAI::from_env()?.chat("gpt-4o"))
        .name("weather")
        .record_content_telemetry(true)
        .tool(GetWeather)
        .build();
    for city in ["Paris", "Atlantis", "Lima"] {
        let run = agent.prompt(format!("Weather in {city}?")).max_turns(5);
        if std::env::args().any(|word| word == "stream") {
            run.stream().count().await;
        } else if let Err(error) = run.await {
            eprintln!("{error}");
        }
    }
    Ok(())
}

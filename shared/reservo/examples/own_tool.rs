//! Instruments a tool of your own. Afterwards, `reservo report` reads `RUN_LOG.jsonl`.

use reservo::agent::{Agent, FnTool, Idempotency, ScriptedModel, ToolSpec, Toolbox};
use reservo::serde_json::json;
use reservo::{Monitor, cost::PriceList, log::LogFile, resilience::Resilience};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let schema = json!({"type": "object", "properties": {"part": {"type": "string"}}});
    let spec = ToolSpec::new("restock", "Orders a box of a part.", schema)?;
    // A write is repeated after a timeout only if it says that it honours a key.
    let restock = FnTool::new(spec.idempotency(Idempotency::WithKey), |input, context| {
        // Your service gets this, often as an `Idempotency-Key` header, and acts once for each.
        let key = context.idempotency_key().map(|key| key.as_str());
        Ok(json!({"ordered": input["part"], "key": key}))
    });
    let agent = Agent::new(Resilience::new().wrap(Toolbox::new().with(restock)));

    // A script needs no API key. A provider's client goes in its place.
    let mut model = ScriptedModel::new().call("restock", json!({"part": "bolt"})).say("Ordered.");
    let log = std::sync::Arc::new(LogFile::append("RUN_LOG.jsonl"));
    let monitor = Monitor::new(PriceList::course()).sink(log);
    let run = monitor.run(&agent, "We are out of bolts.", &mut model);

    println!("failed tool calls: {}", run.signals.tool_failure_rate());
    println!("cost: {}, latency: {:?}", run.signals.cost(), run.latency);
    println!("{}", run.result?.text());
    Ok(())
}

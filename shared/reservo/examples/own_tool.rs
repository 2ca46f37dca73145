//! Instruments a tool of your own. Afterwards, `reservo report` reads `RUN_LOG.jsonl`.

use std::sync::Arc;

use reservo::agent::{Agent, FnTool, ScriptedModel, ToolSpec, Toolbox};
use reservo::serde_json::json;
use reservo::{Monitor, cost::PriceList, log::LogFile, resilience::Resilience};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let schema = json!({"type": "object", "properties": {"part": {"type": "string"}}});
    let spec = ToolSpec::new("stock", "Counts a part in the warehouse.", schema)?;
    let stock = FnTool::new(spec, |input, _| Ok(json!({"part": input["part"], "count": 140})));
    let agent = Agent::new(Resilience::new().wrap(Toolbox::new().with(stock)));

    // A script needs no API key. A provider's client goes in its place.
    let mut model = ScriptedModel::new().call("stock", json!({"part": "bolt"})).say("140 bolts.");
    let log = Arc::new(LogFile::append("RUN_LOG.jsonl"));
    let monitor = Monitor::new(PriceList::course()).sink(log);
    let run = monitor.run(&agent, "How many bolts are left?", &mut model);

    println!("failed tool calls: {}", run.signals.tool_failure_rate());
    println!("cost: {}, latency: {:?}", run.signals.cost(), run.latency);
    println!("{}", run.result?.text());
    Ok(())
}

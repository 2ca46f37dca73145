use std::panic::resume_unwind;

use reservo::agent::{FnTool, ScriptedModel, Toolbox};
use reservo::rooms::runs::{self, ScriptedRun};
use reservo::rooms::{self, MemoryBookings, spanish};
use serde_json::json;

use super::exercise::{Step, run_with_trail};

pub fn cases(check: &mut harness::Check) {
    check.case("a run that fails still leaves its trail", || trailed(tools(), 2, runs::stuck()));
    check.case("each tool runs once, and the model reads what it returned", || {
        trailed(tools(), 10, runs::b())
    });
    check.case("a tool's error is noted, and still reaches the model", || {
        let model = ScriptedModel::new().call("cancel_booking", json!({"id": 9})).say("No existe.");
        trailed(tools(), 10, ScriptedRun::new("Cancela la 9", model))
    });
    check.case("a start is noted before the tool runs, so a panic leaves it", || {
        // `resume_unwind` panics without printing a report of it.
        let broken = tools().replace("list_rooms", |real| {
            FnTool::new(real.spec().clone(), |_, _| resume_unwind(Box::new("out of rooms")))
        });
        trailed(broken.expect("Reservo has that tool"), 2, runs::stuck())
    });
    check.case("a rejected call leaves nothing", || {
        let model = ScriptedModel::new().call("get_quote", json!({})).say("Faltan datos.");
        trailed(tools(), 10, ScriptedRun::new("Cotiza", model))
    });
}

fn tools() -> Toolbox {
    rooms::tools(MemoryBookings::shared())
}

fn trailed(tools: Toolbox, max_iterations: u32, mut run: ScriptedRun) -> String {
    let (result, trail) = run_with_trail(tools, max_iterations, &run.question, &mut run.model);
    let mut lines = vec![format!("steps in the trail: {}", trail.len())];
    lines.extend(trail.iter().map(|step| match step {
        Step::Started(tool) => format!("  {tool} started"),
        Step::Worked(tool) => format!("  {tool} worked"),
        Step::Failed(tool) => format!("  {tool} failed"),
    }));
    match result {
        Ok(answer) => {
            let last = answer.calls.last().map_or("nothing", |call| &call.result.content);
            lines.push(format!("the run answered, and the model last read: {last}"));
        }
        Err(error) => lines.push(format!("the run failed: {}", spanish::run_error(&error))),
    }
    lines.join("\n")
}

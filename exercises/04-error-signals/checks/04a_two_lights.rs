use reservo::agent::{Context, ScriptedModel, StopReason};
use reservo::rooms::runs::{self, ScriptedRun};
use reservo::rooms::{self, MemoryBookings};
use serde_json::json;

use super::exercise::lights;

pub fn cases(check: &mut harness::Check) {
    check.case("runs A, B, C and the stuck one", || {
        lit(vec![(runs::a(), 10), (runs::b(), 10), (runs::c(), 10), (runs::stuck(), 2)])
    });
    check.case("a failed call is not a failed run", || lit(vec![(runs::c(), 10)]));
    check.case("a tool's counts are added up over the runs", || {
        lit(vec![(runs::c(), 10), (runs::b(), 10)])
    });
    check.case("a run can fail in any way, with no failed call", || {
        let refusal = ScriptedModel::new().turn(Vec::new(), StopReason::Refusal);
        lit(vec![(runs::stuck_quote(), 3), (ScriptedRun::new("Regálame una sala", refusal), 10)])
    });
    check.case("every call counts under the name that was asked for, rejected or not", || {
        let cancel = |id: u64| ("cancel_booking", json!({"id": id}));
        let model = ScriptedModel::new().calls([cancel(0), cancel(9), ("order_coffee", json!({}))]);
        lit(vec![(ScriptedRun::new("Cancela, y un café", model.say("No pude.")), 10)])
    });
    check.case("no runs is no data", || lit(Vec::new()));
}

/// The lights after these runs, each with its limit on model calls.
fn lit(batch: Vec<(ScriptedRun, u32)>) -> String {
    let agent = rooms::agent(rooms::tools(MemoryBookings::shared()));
    let run = |(mut run, limit): (ScriptedRun, u32)| {
        agent.clone().max_iterations(limit).run(
            &run.question,
            &mut run.model,
            &Context::simulated(),
        )
    };
    let lights = lights(&batch.into_iter().map(run).collect::<Vec<_>>());
    let tools = lights.tools.iter().map(|(tool, rate)| format!("\n{tool:<15} {rate}"));
    format!("{:<15} {}{}", "runs", lights.runs, tools.collect::<String>())
}

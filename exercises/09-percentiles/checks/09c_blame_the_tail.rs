use std::time::Duration;

use reservo::clock::FakeClock;
use reservo::fault::Fault;
use reservo::log::{Event, EventKind, ModelCall, RunFinished, Status, ToolResult};
use reservo::simulation::Simulation;

use super::exercise::tail;

pub fn cases(check: &mut harness::Check) {
    check.case("the tail starts at the percentile, not at the mean", || {
        let runs = [("a", 100), ("b", 200), ("c", 300), ("d", 9000)];
        blame(&runs.map(|(id, ms)| run(id, ms, Some(20), Status::Completed)).concat(), 50)
    });
    check.case("a run that failed counts", || {
        let fine = run("a", 500, Some(20), Status::Completed);
        blame(&[fine, run("b", 6000, Some(400), Status::MaxIterations)].concat(), 95)
    });
    check.case("mixed runs are told apart, and runs that tie are both in", || {
        let runs = [("a", 900, 100), ("b", 50, 5), ("c", 700, 300)];
        let runs = runs.map(|(id, model, tool)| run(id, model, Some(tool), Status::Completed));
        let mixed = (0..3).flat_map(|step| runs.iter().map(move |run| run[step].clone()));
        blame(&mixed.collect::<Vec<_>>(), 95)
    });
    check.case("a call that failed counts", || {
        let mut events = run("a", 800, Some(5000), Status::Completed);
        if let EventKind::ToolResult(result) = &mut events[1].kind {
            result.is_error = true;
        }
        blame(&events, 95)
    });
    check.case("a rejected call adds nothing", || {
        blame(&run("a", 800, None, Status::Completed), 95)
    });
    check.case("a run that never finished is left out, and no runs make no tail", || {
        let unfinished = &run("a", 7000, Some(20), Status::Completed)[..2];
        let both = [unfinished, &run("b", 300, Some(40), Status::Completed)].concat();
        format!("{}\nwithout the finished run: {}", blame(&both, 50), blame(unfinished, 50))
    });
    check.case("an end with no latency is not a run of 0 ms", || {
        let untimed = RunFinished::new(Status::Completed);
        let mut events = run("a", 300, Some(40), Status::Completed);
        events.push(Event::new(FakeClock::START, "b", untimed));
        blame(&events, 50)
    });
    check.case("on a healthy day the tail waits for the model", || {
        blame(&simulate(Simulation::new(200, 9)), 95)
    });
    check.case("in an outage it waits for a tool", || {
        let outage = Duration::from_secs(50)..Duration::from_secs(70);
        let down = Fault::Down { wait: Duration::from_secs(5) };
        blame(&simulate(Simulation::new(200, 9).fault("book_room", outage, down)), 95)
    });
}

fn simulate(simulation: Simulation) -> Vec<Event> {
    simulation.run().expect("book_room is a tool").events().cloned().collect()
}

/// A model call, a call of `get_quote`, and the end.
fn run(id: &str, model_ms: u64, tool_ms: Option<u64>, status: Status) -> Vec<Event> {
    let call = ModelCall::new("a-model").latency_ms(model_ms);
    let result = ToolResult::new("toolu_01", "get_quote", tool_ms.is_none()).latency_ms(tool_ms);
    let end = RunFinished::new(status).latency_ms(model_ms + tool_ms.unwrap_or(0));
    let kinds: [EventKind; 3] = [call.into(), result.into(), end.into()];
    kinds.map(|kind| Event::new(FakeClock::START, id, kind)).into()
}

fn blame(events: &[Event], percent: u8) -> String {
    let Some(tail) = tail(events, percent) else {
        return "no tail".to_owned();
    };
    let tools = tail.tool_ms.iter().map(|(tool, ms)| format!("\n{tool}: {ms} ms"));
    format!(
        "p{percent} is {} ms; runs in the tail: {}\nmodel: {} ms{}",
        tail.from_ms,
        tail.runs,
        tail.model_ms,
        tools.collect::<String>()
    )
}

use reservo::Monitor;
use reservo::agent::ScriptedModel;
use reservo::log::{Event, EventKind, to_line};
use reservo::rooms::runs::{self, ScriptedRun};
use reservo::rooms::{self, MemoryBookings};
use serde_json::json;

use super::exercise::investigate;

pub fn cases(check: &mut harness::Check) {
    check.case("run A, alone in its file", || {
        answered(&bytes(&logged("run-1", runs::a())), "run-1")
    });
    check.case("mixed runs are kept apart, and run-1 is not run-10", || {
        let mut events = [logged("run-10", runs::c()), logged("run-1", runs::b())].concat();
        events.sort_by_key(|event| event.ts);
        answered(&bytes(&events), "run-1")
    });
    check.case("a run that never finished is answered as far as it got", || {
        let events = logged("run-4", runs::b());
        // It is killed 30 bytes into the result of book_room.
        answered(&[bytes(&events[..9]), bytes(&events[9..])[..30].to_vec()].concat(), "run-4")
    });
    check.case("a damaged line is counted, and the reading goes on", || {
        let events = logged("run-1", runs::b());
        let damage = b"{\"v\":1,\"ts\nnot JSON\n".to_vec();
        answered(&[bytes(&events[..4]), damage, bytes(&events[4..])].concat(), "run-1")
    });
    check.case("a line that is torn inside a letter costs only itself", || {
        let mut log = bytes(&logged("run-1", runs::b())[..1]);
        let accent = log.iter().position(|byte| !byte.is_ascii()).expect("Sofía has an accent");
        log.truncate(accent + 1);
        log.extend(b"\n\n");
        log.extend(bytes(&logged("run-2", runs::c())));
        answered(&log, "run-2")
    });
    check.case("all the results of a turn are one step", || {
        let cancel = |id: u64| ("cancel_booking", json!({"id": id}));
        let model = ScriptedModel::new().calls([cancel(8), cancel(9)]).say("No existen.");
        answered(&bytes(&logged("run-1", ScriptedRun::new("Cancela la 8 y la 9", model))), "run-1")
    });
    check.case("one model call with no usage makes the cost unknown", || {
        let mut events = logged("run-1", runs::b());
        if let EventKind::ModelCall(first) = &mut events[1].kind {
            first.usage = None;
        }
        answered(&bytes(&events), "run-1")
    });
    check.case("a run that is not in the log has no answers, not zeros", || {
        answered(&bytes(&logged("run-1", runs::a())), "run-2")
    });
}

fn logged(run_id: &str, mut run: ScriptedRun) -> Vec<Event> {
    let agent = rooms::agent(rooms::modelled_tools(MemoryBookings::shared()));
    Monitor::simulated().task(&run.question).run_id(run_id).run(&agent, &mut run.model).events
}

fn bytes(events: &[Event]) -> Vec<u8> {
    events.iter().map(to_line).collect::<String>().into_bytes()
}

fn answered(log: &[u8], run_id: &str) -> String {
    let Some(answers) = investigate(log, run_id) else {
        return "no such run".to_owned();
    };
    let known =
        |figure: Option<u64>| figure.map_or("unknown".to_owned(), |known| known.to_string());
    [
        format!("steps         {}", answers.steps),
        format!("tools         {}", answers.tools.join(", ")),
        format!("failed_calls  {}", answers.failed_calls),
        format!("microcents    {}", known(answers.microcents)),
        format!("latency_ms    {}", known(answers.latency_ms)),
        format!("damaged_lines {}", answers.damaged_lines),
    ]
    .join("\n")
}

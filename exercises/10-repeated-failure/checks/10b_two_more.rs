use std::sync::{Arc, Mutex};
use std::time::Duration;

use harness::fixtures;
use reservo::agent::{Agent, Context, FnTool, Tool, ToolError, Toolbox, Violation};
use reservo::fault::FailFirst;
use reservo::notation::boolean;
use reservo::rooms::{self, Order, runs};
use serde_json::{Value, json};

use super::exercise::{Report, serve};

const NO_PANIC: &str = "nothing panics while it holds the lock";

pub fn cases(check: &mut harness::Check) {
    let callers = runs::callers();
    check.case("Marco and Julia discover the outage for themselves", || {
        report(&outage_after(6, 3).0, &callers[3..], 3)
    });
    check.case("one run a caller: more retries are not the cure", || {
        let (agent, book_room) = outage_after(100, 3);
        report(&agent, &callers[3..], 3);
        format!("calls to book_room, with the first three: {}", book_room.calls())
    });
    check.case("the sixth call fails too, and the seventh books", || {
        report(&outage_after(6, 5).0, &callers[..2], 5)
    });
    check.case("an apology is not an error: read the call", || {
        report(&outage_after(0, 0).0, &callers[1..4], 0)
    });
    check.case("every caller is served once and in order, whatever came of the last", || {
        let (down, booked) = (Err(runs::outage_error(1)), Ok(json!({"confirmed": true})));
        let results = [&booked, &down, &down, &down, &down, &booked, &booked];
        let (agent, members) = answering(results.map(Clone::clone).into());
        let queue = [4, 0, 0, 3, 2, 1, 4].map(|index| callers[index].clone());
        let reports = report(&agent, &queue, 998);
        format!("{reports}book_room was called for: {}", members.lock().expect(NO_PANIC).join(", "))
    });
    check.case("a call that failed in any way is an error", || {
        let wait = Duration::from_secs(30);
        let errors = [
            ToolError::Business("the room is taken".into()),
            ToolError::OutcomeUnknown("no reply".into()),
            Violation::Missing { field: "hours".into() }.into(),
            ToolError::Panic("a bug".into()),
            ToolError::OutOfTime,
            ToolError::CircuitOpen { tool: "book_room".into(), wait },
            ToolError::Tripped { cause: Box::new(runs::outage_error(1)), wait },
        ];
        let line = |error: ToolError| {
            let agent = answering(vec![Err(error.clone())]).0;
            format!("{error}: {}", report(&agent, &callers[..1], 0))
        };
        let no_tool = report(&rooms::agent(Toolbox::new()), &callers[..1], 0);
        format!("{}no such tool: {no_tool}", errors.map(line).concat())
    });
    check.case("no callers make no runs", || {
        let (agent, book_room) = outage_after(6, 0);
        format!("{}calls to book_room: {}", report(&agent, &[], 3), book_room.calls())
    });
    check.case("a run that fails is an error, not a report", || {
        let line = |limit| report(&outage_after(6, 0).0.max_iterations(limit), &callers, 0);
        [1, 0].map(line).join("\n")
    });
    check.case("a run that fails is not run again", || {
        let (agent, book_room) = outage_after(6, 0);
        report(&agent.max_iterations(1), &callers[..1], 0);
        format!("calls to book_room: {}", book_room.calls())
    });
}

/// An agent whose `book_room` fails `failures` calls, after `earlier` callers have tried it.
fn outage_after(failures: u64, earlier: usize) -> (Agent, Arc<FailFirst<Arc<dyn Tool>>>) {
    let tools = fixtures::tools();
    let real = tools.get("book_room").expect("Reservo has this tool").clone();
    let book_room = Arc::new(FailFirst::new(real, failures, runs::outage_error));
    let agent = rooms::agent(tools.with(book_room.clone()));
    for mut run in runs::callers()[..earlier].iter().map(runs::outage) {
        let answer = agent.run(&run.question, &mut run.model, &Context::simulated());
        answer.expect("the script ends its turn");
    }
    (agent, book_room)
}

/// An agent whose `book_room` gives these results in turn, and the members that it was called for.
fn answering(results: Vec<Result<Value, ToolError>>) -> (Agent, Arc<Mutex<Vec<String>>>) {
    let members = Arc::new(Mutex::new(Vec::new()));
    let seen = members.clone();
    let tools = fixtures::tools().replace("book_room", |real| {
        FnTool::new(real.spec().clone(), move |input, _| {
            let mut seen = seen.lock().expect(NO_PANIC);
            seen.push(input["member"].as_str().unwrap_or_default().to_owned());
            results[(seen.len() - 1) % results.len()].clone()
        })
    });
    (rooms::agent(tools.expect("Reservo has this tool")), members)
}

fn report(agent: &Agent, callers: &[Order], runs_so_far: usize) -> String {
    let line = |Report { run, member, is_error }| {
        format!("run {run} ({member}): is_error={}\n", boolean(is_error))
    };
    match serve(agent, callers, runs_so_far) {
        Ok(reports) => reports.into_iter().map(line).collect(),
        Err(error) => format!("Err({error:?})"),
    }
}

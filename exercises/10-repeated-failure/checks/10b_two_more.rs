use std::sync::Arc;

use reservo::agent::{Agent, Context, Tool};
use reservo::fault::FailFirst;
use reservo::notation::boolean;
use reservo::rooms::{self, MemoryBookings, Order, runs};

use super::exercise::{Report, serve};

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
    check.case("a run that fails is an error, not a report", || {
        report(&outage_after(6, 0).0.max_iterations(1), &callers[..1], 0)
    });
}

/// An agent whose `book_room` fails `failures` calls, after `earlier` callers have tried it.
fn outage_after(failures: u64, earlier: usize) -> (Agent, Arc<FailFirst<Arc<dyn Tool>>>) {
    let tools = rooms::tools(MemoryBookings::shared());
    let real = tools.get("book_room").expect("Reservo has this tool").clone();
    let book_room = Arc::new(FailFirst::new(real, failures, runs::outage_error));
    let agent = rooms::agent(tools.with(book_room.clone()));
    for mut run in runs::callers()[..earlier].iter().map(runs::outage) {
        let answer = agent.run(&run.question, &mut run.model, &Context::simulated());
        answer.expect("the script ends its turn");
    }
    (agent, book_room)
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

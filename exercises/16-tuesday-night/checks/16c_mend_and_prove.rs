use std::sync::Arc;
use std::time::Duration;

use reservo::Monitor;
use reservo::agent::{Call, ScriptedModel, Tool, ToolError};
use reservo::clock::FakeClock;
use reservo::cost::{COURSE_MODEL, PriceList, Usage};
use reservo::fault::{FailFirst, Fault};
use reservo::log::{Event, ModelCall, RunFinished, Status};
use reservo::rooms::{self, Bookings, MemoryBookings, runs};
use reservo::signals::Signals;
use reservo::simulation::{Batch, Simulation};
use serde_json::json;

use super::exercise::{gate, protect};

pub fn cases(check: &mut harness::Check) {
    check.case("the same night, replayed: nobody is booked twice", || {
        let twice = |night: Batch| {
            let made =
                |run_id| night.bookings.made_by(run_id).expect("memory is always available").len();
            night.runs.iter().filter(|run| made(&run.observed.run_id) > 1).count()
        };
        format!(
            "booked twice, blind: {}\nbooked twice, protected: {}",
            twice(blind()),
            twice(protected())
        )
    });
    check.case("a lost reply is tried again, so the key goes outside the retries", || {
        calls_of_runs(1, 1, |_| ToolError::OutcomeUnknown("no reply".into()))
    });
    check.case("the breaker counts attempts, so it goes inside the retries", || {
        calls_of_runs(2, u64::MAX, runs::outage_error)
    });
    check.case("the gate tells the two nights apart", || {
        let quiet = run(short_night()).signals;
        format!(
            "blind: {}\nprotected: {}",
            judge(&quiet, &blind().signals),
            judge(&quiet, &protected().signals)
        )
    });
    check.case("p95 may be 1.5 times the quiet night's", || {
        either_side(&steady(100, 1000, 1500), &steady(100, 1000, 1501))
    });
    check.case("cost per run may be 1.1 times the quiet night's", || {
        either_side(&steady(100, 1100, 1000), &steady(100, 1101, 1000))
    });
    check.case("a night needs 100 runs to pass", || {
        either_side(&steady(100, 1000, 1000), &steady(99, 1000, 1000))
    });
    check.case("no limit is drawn from a figure that is unknown", || {
        let night = steady(100, 1000, 1000);
        let mut partly_priced = night.clone();
        let unpriced = ModelCall::new("house-model").usage(Usage::new(9, 9));
        partly_priced.add(&Event::new(FakeClock::START, "run-0", unpriced));
        format!(
            "no runs: {}\npart of the cost: {}",
            judge(&steady(0, 0, 0), &night),
            judge(&partly_priced, &night)
        )
    });
}

fn short_night() -> Simulation {
    Simulation::new(120, 7).every(Duration::from_secs(6))
}

fn bad_night() -> Simulation {
    let second = Duration::from_secs;
    short_night()
        .fault(
            "book_room",
            second(60)..second(180),
            Fault::LostReply { percent: 30, wait: second(1) },
        )
        .fault("book_room", second(400)..second(580), Fault::Down { wait: second(2) })
}

fn run(night: Simulation) -> Batch {
    night.run().expect("book_room exists")
}

fn blind() -> Batch {
    run(bad_night())
}

fn protected() -> Batch {
    run(bad_night().wrap(|tools| tools.wrap_all(protect)))
}

/// Some runs of one `book_room` call each, against a tool whose first attempts fail.
fn calls_of_runs(count: usize, failures: u64, error: fn(u64) -> ToolError) -> String {
    let broken = |tool: Arc<dyn Tool>| FailFirst::new(tool, failures, error);
    let tools = rooms::tools(MemoryBookings::shared())
        .replace("book_room", broken)
        .expect("book_room exists");
    let (agent, monitor) = (rooms::agent(tools.wrap_all(protect)), Monitor::simulated());
    let describe = |number| {
        let mut model =
            ScriptedModel::new().call("book_room", json!(runs::callers()[0])).say("Fin.");
        let answer =
            monitor.run(&agent, "Reserva", &mut model).result.expect("the script ends its turn");
        let Call { attempts, error, .. } = &answer.calls[0];
        let ending = error.as_ref().map_or("booked".to_owned(), |error| error.kind().to_string());
        format!("run {number}: {ending}, attempts: {attempts}")
    };
    (1..=count).map(describe).collect::<Vec<_>>().join("\n")
}

/// A night whose runs all read this many tokens and take this long.
fn steady(runs: u64, tokens: u64, ms: u64) -> Signals {
    let mut signals = Signals::new(PriceList::course());
    for run_id in (0..runs).map(|number| format!("run-{number}")) {
        let call = ModelCall::new(COURSE_MODEL).usage(Usage::new(tokens, 0));
        let end = RunFinished::new(Status::Completed).latency_ms(ms);
        signals.add(&Event::new(FakeClock::START, &run_id, call));
        signals.add(&Event::new(FakeClock::START, &run_id, end));
    }
    signals
}

fn either_side(at_the_limit: &Signals, past_it: &Signals) -> String {
    let quiet = steady(100, 1000, 1000);
    format!("at the limit: {}\npast it: {}", judge(&quiet, at_the_limit), judge(&quiet, past_it))
}

fn judge(quiet: &Signals, night: &Signals) -> &'static str {
    match gate(quiet) {
        Some(gate) if gate.check(night).passed() => "passes",
        Some(_) => "stopped",
        None => "no gate",
    }
}

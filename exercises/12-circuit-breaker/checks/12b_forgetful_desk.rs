use std::sync::Arc;
use std::time::Duration;

use reservo::agent::{Context, ToolError};
use reservo::clock::{Clock, FakeClock, later};
use reservo::fault::{FailFirst, Fault, Outage};
use reservo::rooms::{self, MemoryBookings, runs};
use serde_json::{Value, json};

use super::exercise::Desk;

pub fn cases(check: &mut harness::Check) {
    check.case("one breaker serves every run: a 120 s outage costs 6 failing calls", || {
        let desk = booking_is_down();
        let endings: Vec<_> =
            (0..180).map(|second| call(&desk, second, "book_room", ana())).collect();
        let count = |ending| endings.iter().filter(|found| *found == ending).count();
        ["transient", "circuit_open", "ok"]
            .map(|ending| format!("{ending}: {}", count(ending)))
            .join("\n")
    });
    check.case("business errors do not open it", || cancellations(0, runs::outage_error));
    check.case("a business error ends a row of failures", || {
        cancellations(5, |call| match call {
            3 => ToolError::Business("no such booking".into()),
            _ => ToolError::transient("could not connect"),
        })
    });
    check.case("a call that never reached the tool is not reported", || {
        cancellations(5, |call| match call {
            2 => ToolError::OutOfTime,
            _ => ToolError::transient("could not connect"),
        })
    });
    check.case("a success ends a row of failures", || {
        let desk = booking_is_down();
        // Each run has its own clock, so the one at second 200 finds the tool well.
        [0, 1, 200, 2, 3, 4, 5].map(|second| call(&desk, second, "book_room", ana())).join(", ")
    });
    check.case("a timeout is a failure, and so is a panic", || {
        let timeouts = cancellations(5, |_| ToolError::OutcomeUnknown("no reply".into()));
        format!("{timeouts}\n{}", cancellations(5, |_| ToolError::Panic("a bug".into())))
    });
    check.case("one tool's outage does not shut another", || {
        let desk = booking_is_down();
        let round = |second| {
            let booking = call(&desk, second, "book_room", ana());
            let listing = call(&desk, second, "list_rooms", json!({}));
            format!("book_room: {booking}, list_rooms: {listing}\n")
        };
        (0..4).map(round).collect()
    });
}

fn ana() -> Value {
    json!(runs::callers()[0])
}

fn booking_is_down() -> Desk {
    let during = FakeClock::START..later(FakeClock::START, Duration::from_secs(120));
    let down = |tool| Outage::new(tool, during, Fault::Down { wait: Duration::ZERO });
    let tools = rooms::tools(MemoryBookings::shared()).replace("book_room", down);
    Desk::new(tools.expect("Reservo has this tool"))
}

/// Six runs that cancel a booking that does not exist. The first `failures` meet `error` instead.
fn cancellations(failures: u64, error: fn(u64) -> ToolError) -> String {
    let tools = rooms::tools(MemoryBookings::shared())
        .replace("cancel_booking", |tool| FailFirst::new(tool, failures, error));
    let desk = Desk::new(tools.expect("Reservo has this tool"));
    [0, 1, 2, 3, 4, 5]
        .map(|second| call(&desk, second, "cancel_booking", json!({"id": 9})))
        .join(", ")
}

/// How a call ends, in a run of its own that starts at `second`.
fn call(desk: &Desk, second: u64, tool: &str, input: Value) -> String {
    let clock = Arc::new(FakeClock::new());
    clock.sleep(Duration::from_secs(second));
    match desk.call(tool, &input, &Context::new(&format!("run-{second}"), clock)) {
        Ok(_) => "ok".to_owned(),
        Err(ToolError::OutOfTime) => "never sent".to_owned(),
        Err(error) => error.kind().to_string(),
    }
}

use std::time::Duration;

use reservo::agent::{ToolError, Violation};
use reservo::clock::{Clock, FakeClock};
use serde_json::json;

use super::exercise::with_retries;

pub fn cases(check: &mut harness::Check) {
    check.case("a blip is ridden out", || [run(&[]), run(&[down(1), down(2)])].join("\n"));
    check.case("4 attempts in all, no wait after the last, and its error comes back", || {
        run(&[1, 2, 3, 4, 5].map(down))
    });
    check.case("a bad input is not retried", || {
        run(&[Violation::Missing { field: "hours".into() }.into()])
    });
    check.case("a no is not retried, nor is any error that is not transient", || {
        let no = ToolError::Business("no such booking".into());
        let no_reply = ToolError::OutcomeUnknown("no reply".into());
        [run(&[down(1), no]), run(&[ToolError::Panic("a bug".into())]), run(&[no_reply])].join("\n")
    });
    check.case("a hint is obeyed in full, above the cap", || {
        [run(&[busy(5000)]), run(&[busy(60_000), down(2)])].join("\n")
    });
    check.case("a short hint does not shorten the backoff", || run(&[busy(50), busy(50)]));
    check.case("a hint that is too long ends the call at once", || {
        [60_001, 3_600_000].map(|hint| run(&[busy(hint)])).join("\n")
    });
}

fn down(attempt: u32) -> ToolError {
    ToolError::transient(format!("down at attempt {attempt}"))
}

fn busy(hint_ms: u64) -> ToolError {
    let retry_after = Some(Duration::from_millis(hint_ms));
    ToolError::Transient { message: "HTTP 429".into(), retry_after }
}

/// Retries a tool that gives these errors and then works.
fn run(errors: &[ToolError]) -> String {
    let (clock, mut calls) = (FakeClock::new(), Vec::new());
    let result = with_retries(&clock, &mut || {
        calls.push(clock.uptime().as_millis());
        errors.get(calls.len() - 1).cloned().map_or(Ok(json!("booked")), Err)
    });
    let ending = result.map_or_else(|error| error.to_string(), |output| output.to_string());
    format!("calls at {calls:?} ms, back at {} ms with {ending}", clock.uptime().as_millis())
}

use std::time::Duration;

use reservo::clock::{FakeClock, Timestamp, later};
use reservo::fault::Fault;
use reservo::log::ErrorKind::{self, Business, InvalidInput, Panic, Timeout, Transient};
use reservo::log::{Event, ToolResult};
use reservo::simulation::Simulation;

use super::exercise::{Incident, find_incidents};

pub fn cases(check: &mut harness::Check) {
    check.case("failures that follow each other are one incident", || {
        describe(&[0, 20, 40].map(|second| failed("book_room", Timeout, second)), 60)
    });
    check.case("a small incident counts beside a large one, whatever its kind", || {
        let mut log: Vec<_> = (0..9).map(|second| failed("book_room", Transient, second)).collect();
        log.push(failed("get_quote", Panic, 900));
        describe(&log, 60)
    });
    check.case("bad inputs and refusals are no incident", || {
        describe(&[failed("get_quote", InvalidInput, 0), failed("cancel_booking", Business, 1)], 60)
    });
    check.case("a gap is measured from the failure before, and the limit itself is no gap", || {
        describe(&[0, 60, 120, 181].map(|second| failed("book_room", Transient, second)), 60)
    });
    check.case("each tool and each kind has its own incident, even at the same time", || {
        let round = |at| {
            [
                failed("book_room", Timeout, at),
                failed("get_quote", Timeout, at + 1),
                failed("book_room", Transient, at + 2),
            ]
        };
        describe(&[round(0), round(10)].concat(), 60)
    });
    check.case("lines are not in order of time", || {
        describe(&[50, 0, 500, 100].map(|second| failed("book_room", Timeout, second)), 60)
    });
    check.case("an event with no time is left out", || {
        describe(
            &[
                Event::new(None, "run-1", failed("book_room", Timeout, 0).kind),
                failed("book_room", Timeout, 5),
            ],
            60,
        )
    });
    check.case("a short night: lost replies, then an outage", || {
        let minute = |minutes: u64| Duration::from_secs(minutes * 60);
        let night = Simulation::new(150, 7)
            .every(Duration::from_secs(24))
            .fault(
                "book_room",
                minute(10)..minute(20),
                Fault::LostReply { percent: 50, wait: minute(0) },
            )
            .fault("book_room", minute(40)..minute(45), Fault::Down { wait: minute(0) });
        let log: Vec<_> = night.run().expect("book_room exists").events().cloned().collect();
        describe(&log, 300)
    });
}

fn failed(tool: &str, kind: ErrorKind, second: u64) -> Event {
    let result = ToolResult::new("toolu_01", tool, true).error_kind(kind);
    Event::new(later(FakeClock::START, Duration::from_secs(second)), "run-1", result)
}

fn describe(log: &[Event], gap_seconds: i64) -> String {
    let time = |second| {
        Timestamp::from_second(second).map_or("?".into(), |ts| ts.strftime("%T").to_string())
    };
    let line = |Incident { tool, kind, from, to, failed_calls }| {
        format!("{} to {}: {tool}, {kind}, failed calls: {failed_calls}", time(from), time(to))
    };
    let mut lines: Vec<_> = find_incidents(log, gap_seconds).into_iter().map(line).collect();
    lines.sort();
    if lines.is_empty() { "no incident".into() } else { lines.join("\n") }
}

use std::time::Duration;

use reservo::clock::{FakeClock, Timestamp, later};
use reservo::fault::Fault;
use reservo::log::ErrorKind::{
    self, Business, CircuitOpen, InvalidInput, Other, Panic, Timeout, Transient, UnknownTool,
};
use reservo::log::{Event, EventKind, Retry, RunFinished, Status, ToolResult};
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
        let two_tools = ["book_room", "get_quote"].map(|tool| failed(tool, Panic, 0));
        describe(&[round(0), round(10)].concat(), 60) + "\n" + &describe(&two_tools, 60)
    });
    check.case("lines are not in order of time", || {
        describe(&[50, 0, 500, 100].map(|second| failed("book_room", Timeout, second)), 60)
    });
    check.case("an event with no time is left out", || {
        let timed = |second| failed("book_room", Timeout, second);
        let untimed = || Event::new(None, "run-1", timed(0).kind);
        describe(&[untimed(), timed(5), untimed(), timed(9), untimed()], 60)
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
    check.case("each kind that is an outage counts, for any tool, and no other does", || {
        let kinds =
            [InvalidInput, UnknownTool, Business, Transient, Timeout, CircuitOpen, Panic, Other];
        let tools = ["list_rooms", "get_quote", "book_room", "cancel_booking", "charge_card"];
        describe(&tools.map(|tool| kinds.map(|kind| failed(tool, kind, 0))).concat(), 60)
    });
    check.case("only a result with a kind is a failure, and nothing else joins or cuts", || {
        let others: [EventKind; 5] = [
            ToolResult::new("toolu_01", "book_room", false).into(),
            ToolResult::new("toolu_01", "book_room", true).into(),
            Retry::new(1, Timeout, 100).tool("book_room".to_owned()).into(),
            RunFinished::new(Status::Deadline).into(),
            failed("book_room", Business, 0).kind,
        ];
        let mut log = [0, 20, 100].map(|second| failed("book_room", Timeout, second)).to_vec();
        for ms in [10_000, 60_000] {
            log.extend(others.clone().map(|kind| Event::new(at(ms), "run-1", kind)));
        }
        log.sort_by_key(|event| event.ts);
        describe(&log, 60)
    });
    check.case("each failure counts once, even in the same second or after retries", || {
        let after = |attempts: u32| {
            let result = ToolResult::new("toolu_02", "book_room", true).error_kind(Timeout);
            Event::new(at(0), "run-2", result.attempts(attempts))
        };
        let failure = || failed("book_room", Timeout, 0);
        describe(&[failure(), failure(), after(3), after(0)], 60)
    });
    check.case("the gap is the one that is given, even 0", || {
        let log = [0, 0, 1, 3, 4000].map(|second| failed("book_room", Timeout, second));
        [0, 1, 7200].map(|gap| format!("gap {gap}:\n{}", describe(&log, gap))).join("\n")
    });
    check.case("parts of a second are dropped before a gap is measured", || {
        let failure = |ms| Event::new(at(ms), "run-1", failed("book_room", Timeout, 0).kind);
        describe(&[0, 60_900, 121_000].map(failure), 60)
    });
    check.case("an empty log has no incident", || describe(&[], 60));
}

fn at(ms: u64) -> Timestamp {
    later(FakeClock::START, Duration::from_millis(ms))
}

fn failed(tool: &str, kind: ErrorKind, second: u64) -> Event {
    let result = ToolResult::new("toolu_01", tool, true).error_kind(kind);
    Event::new(at(second * 1000), "run-1", result)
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

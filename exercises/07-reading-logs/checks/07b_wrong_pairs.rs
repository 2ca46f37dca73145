use reservo::clock::FakeClock;
use reservo::log::{Event, ToolResult, ToolUse};

use super::exercise::{Call, calls};

/// What a line says of a call.
enum Line {
    Asked,
    Worked,
    Failed,
}
use Line::{Asked, Failed, Worked};

pub fn cases(check: &mut harness::Check) {
    check.case("a result belongs to a call of its own run, not to any with its id", || {
        paired(&[
            ("ana", "toolu_03", "get_quote", Asked),
            ("luis", "toolu_03", "get_quote", Asked),
            ("luis", "toolu_03", "get_quote", Failed),
            ("ana", "toolu_03", "get_quote", Worked),
        ])
    });
    check.case("an id that is used again in a run is a new call", || {
        paired(&[
            ("ana", "call_0", "list_rooms", Asked),
            ("ana", "call_0", "list_rooms", Worked),
            ("ana", "call_0", "get_quote", Asked),
            ("ana", "call_0", "get_quote", Failed),
        ])
    });
    check.case("a call with no result is kept, and its fate is unknown", || {
        paired(&[
            ("sofía", "toolu_01", "book_room", Asked),
            ("marco", "toolu_01", "book_room", Asked),
            ("marco", "toolu_01", "book_room", Worked),
        ])
    });
    check.case("within a run, results go by id and may come in any order", || {
        paired(&[
            ("ana", "toolu_01", "get_quote", Asked),
            ("ana", "toolu_02", "get_quote", Asked),
            ("ana", "toolu_02", "get_quote", Failed),
            ("ana", "toolu_01", "get_quote", Worked),
        ])
    });
    check.case("of two calls that wait with one id, the earlier is answered first", || {
        paired(&[
            ("ana", "call_0", "get_quote", Asked),
            ("ana", "call_0", "get_quote", Asked),
            ("ana", "call_0", "get_quote", Failed),
        ])
    });
    check.case("a result whose call is not in the file is a call of its own", || {
        paired(&[
            ("julia", "toolu_01", "list_rooms", Asked),
            ("nico", "toolu_04", "cancel_booking", Failed),
            ("julia", "toolu_01", "list_rooms", Worked),
        ])
    });
}

fn paired(lines: &[(&str, &str, &str, Line)]) -> String {
    let event = |&(run_id, call_id, tool, ref line): &(&str, &str, &str, Line)| {
        if matches!(line, Asked) {
            return Event::new(FakeClock::START, run_id, ToolUse::new(call_id, tool));
        }
        let is_error = matches!(line, Failed);
        let result = ToolResult::new(call_id, tool, is_error);
        Event::new(FakeClock::START, run_id, result)
    };
    let events: Vec<_> = lines.iter().map(event).collect();
    let row =
        |Call { run_id, call_id, tool, fate }| format!("{run_id:<6} {call_id} {tool} {fate:?}\n");
    calls(&events).into_iter().map(row).collect()
}

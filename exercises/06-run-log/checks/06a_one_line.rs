use reservo::log::{parse_line, to_line};

use super::exercise::{Step, line};

const TS: &str = "2026-12-22T21:00:00Z";

pub fn cases(check: &mut harness::Check) {
    check.case("a call, and the end of its run", || {
        let (call_id, tool) = ("toolu_01", "list_rooms");
        let result = Step::ToolResult { call_id, tool, is_error: false, latency_ms: Some(40) };
        [
            read_back(TS, "run-1", Step::ToolUse { call_id, tool }),
            read_back("2026-12-22T21:00:00.04Z", "run-1", result),
            read_back("2026-12-22T21:00:01Z", "run-1", Step::RunFinished { status: "completed" }),
        ]
        .concat()
    });
    check.case("every line carries the id of its own run", || {
        [
            read_back(TS, "run-7", Step::ToolUse { call_id: "toolu_03", tool: "book_room" }),
            read_back(TS, "run-8", Step::RunFinished { status: "max_iterations" }),
        ]
        .concat()
    });
    check.case("the customer's words stay out of the log", || {
        let step = || Step::RunStarted { question: "Julia quiere Boardroom" };
        let line = line(TS, "run-2", step()).to_lowercase();
        let leaked = ["julia", "quiere", "boardroom"].iter().any(|word| line.contains(word));
        format!("{}a word of hers is in the line: {leaked}", read_back(TS, "run-2", step()))
    });
    check.case("a call with no latency, such as a rejected one, is not a call of 0 ms", || {
        let (call_id, tool) = ("toolu_02", "get_quote");
        let step = |is_error| Step::ToolResult { call_id, tool, is_error, latency_ms: None };
        [true, false].map(|is_error| read_back(TS, "run-3", step(is_error))).concat()
    });
    check.case("a call that ran and failed keeps its latency", || {
        let (call_id, tool, latency_ms) = ("toolu_01", "cancel_booking", Some(90));
        read_back(TS, "run-5", Step::ToolResult { call_id, tool, is_error: true, latency_ms })
    });
    check.case("a quote or a line break in a value does not break the line", || {
        every_step_with("say \"hi\"\nnow")
    });
    check.case("any other character comes back as it was, in every field", || {
        every_step_with(" C:\\Íñigo\t\r\u{1b}🙂 ")
    });
    check.case("an id that looks like a number stays as it is", || every_step_with("007"));
    check.case("a call that ran keeps its latency, be it 0 ms or days", || {
        let mut lines = String::new();
        for is_error in [false, true] {
            for latency_ms in [0, 1, 5_000_000_000].map(Some) {
                let step = Step::ToolResult {
                    call_id: "toolu_01",
                    tool: "get_quote",
                    is_error,
                    latency_ms,
                };
                lines += &read_back(TS, "run-6", step);
            }
        }
        lines
    });
    check.case("a run's status goes in as it is, whichever it is", || {
        let statuses =
            ["truncated", "refused", "model_error", "over_budget", "deadline", "evicted"];
        statuses.map(|status| read_back(TS, "run-9", Step::RunFinished { status })).concat()
    });
}

/// What the reader makes of the exercise's line, in the library's own spelling.
fn read_back(ts: &str, run_id: &str, step: Step) -> String {
    let line = line(ts, run_id, step);
    if !line.ends_with('\n') || line.lines().count() != 1 {
        return format!("not one line with a \\n at its end: {line:?}\n");
    }
    match parse_line(line.as_bytes()) {
        Ok(Some(event)) => to_line(&event),
        Ok(None) => format!("no event that the reader knows: {line}"),
        Err(error) => format!("unreadable ({error}): {line}"),
    }
}

/// A line for each kind of step, with `text` in every field that takes any text.
fn every_step_with(text: &str) -> String {
    let (call_id, tool) = (text, text);
    let steps = [
        Step::RunStarted { question: text },
        Step::ToolUse { call_id, tool },
        Step::ToolResult { call_id, tool, is_error: false, latency_ms: Some(40) },
        Step::RunFinished { status: text },
    ];
    steps.map(|step| read_back("2027-01-05T08:30:15.123456Z", text, step)).concat()
}

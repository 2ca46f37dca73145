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
        let step = || Step::RunStarted { question: "Reserva Focus pro 3h para Ana" };
        let named = line(TS, "run-2", step()).contains("Ana");
        format!("{}her name is in the line: {named}", read_back(TS, "run-2", step()))
    });
    check.case("a rejected call has no latency, which is not 0 ms", || {
        let (call_id, tool) = ("toolu_02", "get_quote");
        read_back(TS, "run-3", Step::ToolResult { call_id, tool, is_error: true, latency_ms: None })
    });
    check.case("a call that ran and failed keeps its latency", || {
        let (call_id, tool, latency_ms) = ("toolu_01", "cancel_booking", Some(90));
        read_back(TS, "run-5", Step::ToolResult { call_id, tool, is_error: true, latency_ms })
    });
    check.case("a quote or a line break in a value does not break the line", || {
        read_back(TS, "run-4", Step::ToolUse { call_id: "toolu_01", tool: "say \"hi\"\nnow" })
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

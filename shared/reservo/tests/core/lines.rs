//! Lines that another program wrote: what is not understood is named.

use proptest::prelude::*;
use reservo::cost::{COURSE_MODEL, PriceList};
use reservo::log::{
    ErrorKind, Event, EventKind, ModelFailed, Retry, RunFinished, Status, parse_line,
};
use reservo::signals::Signals;
use serde_json::{Value, json};

use crate::strategies::seeded;

fn read(event: &str, fields: Value) -> Result<Event, String> {
    let mut line = json!({"v": 1, "ts": "2026-12-22T21:00:00Z", "run_id": "a", "event": event});
    for (key, value) in fields.as_object().expect("an object") {
        line[key] = value.clone();
    }
    let event = parse_line(line.to_string().as_bytes()).map_err(|error| error.to_string())?;
    Ok(event.expect("a known event"))
}

fn with_usage(usage: Value) -> Signals {
    let event = read("model_call", json!({"model": COURSE_MODEL, "usage": usage}));
    Signals::of(&[event.expect("an event")], PriceList::course())
}

#[test]
fn an_error_names_the_field_at_fault() {
    for (event, fields, error) in [
        ("run_finished", json!({"status": []}), "`status`: it must be a string"),
        (
            "run_finished",
            json!({"latency_ms": "9", "status": "completed"}),
            "`latency_ms`: it must",
        ),
        ("run_finished", json!({}), "missing field `status`"),
        (
            "tool_result",
            json!({"call_id": 1, "tool": "t", "is_error": 1}),
            "`is_error`: invalid type",
        ),
        ("tool_result", json!({"call_id": 1, "tool": "t"}), "missing field `is_error`"),
        (
            "model_call",
            json!({"model": "m", "usage": {"input": 1, "output": -1}}),
            "`usage.output`: ",
        ),
        (
            "model_call",
            json!({"model": "m", "usage": {"input": 1}}),
            "missing field `usage.output`",
        ),
        (
            "run_judged",
            json!({"outcome": "task_failed"}),
            "`outcome`: unknown variant `task_failed`",
        ),
        ("run_started", json!({"ts": "today"}), "`ts`: "),
        ("run_started", json!({"run_id": null}), "missing field `run_id`"),
        ("", json!({"event": null}), "missing field `event`"),
    ] {
        let found = read(event, fields).unwrap_err();
        assert!(found.starts_with(error), "{found}");
    }
}

#[test]
fn a_field_that_another_event_has_may_be_anything_here() {
    let fields = json!({"call_id": "1", "tool": "t", "status": 200, "usage": "low", "from": {}});
    assert_eq!(read("tool_use", fields).unwrap().kind, reservo::log::ToolUse::new("1", "t").into());
}

#[test]
fn what_is_plain_is_read() {
    let retry = read("retry", json!({"attempt": 1, "error_kind": "timeout", "wait_ms": 512.3}));
    assert_eq!(retry.unwrap().kind, Retry::new(1, ErrorKind::Timeout, 512).into());
    let failed = read("model_failed", json!({"model": "m"}));
    assert_eq!(failed.unwrap().kind, ModelFailed::new("m", ErrorKind::Other).into());
}

#[test]
fn an_unknown_outcome_is_kept_on_a_run_that_finished() {
    for (outcome, code) in [
        (json!("task_failed"), Some("task_failed")),
        (json!(false), Some("false")),
        (json!(null), None),
    ] {
        let event = read("run_finished", json!({"status": "completed", "outcome": outcome}));
        let mut finished = RunFinished::new(Status::Completed);
        finished.unknown_outcome = code.map(str::to_owned);
        assert_eq!(event.unwrap().kind, EventKind::from(finished));
    }
}

#[test]
fn a_key_that_adds_no_tokens_leaves_the_cost_exact() {
    let usage =
        json!({"input": 10, "output": 5, "total_tokens": 15, "cached": 0, "usd": 0.01, "by": "x"});
    assert_eq!(with_usage(usage).cost().to_string(), "$0.000105");
    assert_eq!(with_usage(json!({"input": 10, "output": 5, "total": 99})).cost().exact(), None);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn tokens_under_any_unknown_key_are_named(key in "[a-z]{1,9}_tokens", count in 21..u64::MAX, shape in 0..3_usize) {
        let value = [json!(count), json!({"text": count}), json!(count.to_string())][shape].clone();
        let signals = with_usage(json!({"input": 10, "output": 10, &key: value}));
        prop_assert_eq!(signals.cost().to_string(), "at least $0.00018");
        prop_assert!(signals.models()[COURSE_MODEL].unaccounted.iter().any(|what| what.contains(&key)));
    }
}

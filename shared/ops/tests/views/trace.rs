//! `reservo trace`.

use serde_json::{Value, json};

use crate::desk::Desk;
use crate::logs::{self, Run};

fn runs(ids_and_seconds: &[(&str, i64)]) -> Vec<Value> {
    let run = |&(id, second)| Run::start(id, second, json!({})).finish("completed", 1, None);
    ids_and_seconds.iter().flat_map(run).collect()
}

fn traced(desk: &Desk, args: &str) -> String {
    let trace = desk.stdout(&format!("trace {args}"));
    trace.lines().next().unwrap_or_default().trim_start_matches("Run ").to_owned()
}

#[test]
fn a_run_with_retries_and_a_breaker_out_of_a_mixed_log() {
    let mut events = logs::night(1);
    events.sort_by_key(|event| event["ts"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap());
    insta::assert_snapshot!(Desk::with(&events).stdout("trace RUN_LOG.jsonl run-20"));
}

#[test]
fn a_run_that_died_in_a_tool() {
    insta::assert_snapshot!(Desk::with(&logs::night(1)).stdout("trace"));
}

#[test]
fn a_run_of_which_little_is_known() {
    insta::assert_snapshot!(Desk::with(&logs::bare()).stdout("trace"));
}

#[test]
fn the_last_run_is_the_last_to_start_and_then_the_last_in_the_file() {
    assert_eq!(traced(&Desk::with(&runs(&[("a", 0), ("b", 9), ("c", 5)])), ""), "b");
    assert_eq!(traced(&Desk::with(&runs(&[("c", 0), ("a", 0), ("b", 0)])), "RUN_LOG.jsonl"), "b");
}

#[test]
fn a_whole_id_beats_a_prefix() {
    let desk = Desk::with(&runs(&[("run-1", 0), ("run-10", 1), ("run-2b", 2)]));
    assert_eq!(traced(&desk, "RUN_LOG.jsonl run-1"), "run-1");
    assert_eq!(traced(&desk, "RUN_LOG.jsonl run-2"), "run-2b");
}

#[test]
fn a_wrong_id_is_answered_with_right_ones() {
    let desk = Desk::with(&logs::night(1));
    let refusals =
        ["run-1", "17", "zz"].map(|id| desk.refusal(&format!("trace RUN_LOG.jsonl {id}")));
    insta::assert_snapshot!(refusals.concat());
}

#[test]
fn a_run_that_rotation_split_is_whole_again() {
    let events = logs::night(1);
    let desk = Desk::with(&events);
    desk.write_lines("1.jsonl", &events[..3]);
    desk.write_lines("2.jsonl", &events[3..]);
    assert_eq!(
        desk.stdout("trace 1.jsonl 2.jsonl run-00"),
        desk.stdout("trace RUN_LOG.jsonl run-00")
    );
}

#[test]
fn a_last_argument_is_told_from_an_id() {
    let desk = Desk::with(&runs(&[("a", 0)]));
    desk.write_lines("later.jsonl", &runs(&[("b", 9)]));
    assert_eq!(traced(&desk, "RUN_LOG.jsonl later.jsonl"), "b");
    assert!(desk.refusal("trace a").contains("reservo trace RUN_LOG.jsonl a"));
}

#[test]
fn the_question_is_whole_and_a_result_is_whole_on_request() {
    let long = "word ".repeat(500);
    let run = Run::start("r", 0, json!({"question": format!("{long}?\r\nAnd then?")}));
    let desk = Desk::with(&run.tool("read", json!({"content": format!("{long}THE-END")})).events);
    let trace = desk.stdout("trace");
    assert!(trace.contains(&format!("> {long}?\n> And then?\n")) && !trace.contains("THE-END"));
    assert!(desk.stdout("trace --full").contains("THE-END"));
}

#[test]
fn runs_that_share_an_id_are_not_passed_off_as_one() {
    let trace = Desk::with(&runs(&[("same", 0), ("same", 60)])).stdout("trace");
    assert!(
        trace.starts_with("Run same#2") && trace.matches("the question").count() == 1,
        "{trace}"
    );
}

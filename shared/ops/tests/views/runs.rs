//! `reservo runs`, and what `report` and `trace` say of the same runs' errors.

use serde_json::{Value, json};

use crate::desk::Desk;
use crate::logs::{MISMATCH, Run, VERIFIED};

fn desk() -> Desk {
    let fails = |text: &str| json!({"error_kind": "transient", "content": text});
    let quote = |run: Run, input| run.call("quote", input).result("quote", json!({}));
    let looping = Run::start("loop", 0, json!({"labels": {"site": "-lima"}})).model();
    let looping = quote(quote(looping, json!({"a": 1, "b": 2})), json!({"b": 2, "a": 1}));
    let delegating = Run::start("sub", 3, json!({"question": "Hi"}))
        .event("model_call", json!({"model": "m", "text": "I will ask."}))
        .event("model_call", json!({"model": "m", "agent": "helper"}));
    let runs = [
        quote(looping, json!({"a": 2})).finish("max_iterations", 900, None),
        Run::start("down", 1, json!({"question": "Para INÉS"}))
            .model()
            .model()
            .tool("book", fails("port 5432 refused\nat db.rs"))
            .tool("book", fails("port 5433 refused"))
            .tool("quote", json!({}))
            .finish("completed", 2000, MISMATCH),
        Run::start("fine", 2, json!({}))
            .event("retry", json!({"attempt": 1, "error_kind": "timeout", "wait_ms": 0}))
            .model()
            .finish("completed", 500, VERIFIED),
        delegating.finish("completed", 100, None),
    ];
    Desk::with(&runs.concat())
}

fn listed(desk: &Desk, flags: &str) -> Value {
    serde_json::from_str(&desk.stdout(&format!("runs --format json {flags}"))).expect("JSON")
}

#[test]
fn each_filter_and_order_lists_its_runs() {
    let desk = desk();
    for (flags, ids) in [
        ("--limit 9", json!(["loop", "down", "fine", "sub"])),
        ("--status failed", json!(["loop"])),
        ("--status max_iterations,unfinished", json!(["loop"])),
        ("--outcome task_succeeded,SEMANTIC_MISMATCH", json!(["down", "fine"])),
        ("--outcome unchecked --status completed", json!(["sub"])),
        ("--failed-tool book", json!(["down"])),
        ("--failed-tool quote", json!([])),
        ("--grep inés", json!(["down"])),
        ("--where site=-lima", json!(["loop"])),
        ("--sort latency --limit 2", json!(["down", "loop"])),
        ("--sort retries --limit 1", json!(["fine"])),
        ("--sort cost --limit 1", json!(["down"])),
    ] {
        let runs = listed(&desk, flags);
        let listed: Value =
            runs.as_array().unwrap().iter().map(|run| run["run_id"].clone()).collect();
        assert_eq!(listed, ids, "{flags}");
    }
}

#[test]
fn repeats_do_not_depend_on_the_order_of_keys() {
    let run = &listed(&desk(), "")[0];
    assert_eq!((&run["repeats"], &run["labels"]), (&json!(2), &json!({"site": "-lima"})));
}

#[test]
fn the_list_for_people_and_for_a_spreadsheet() {
    let desk = desk();
    insta::assert_snapshot!(desk.stdout("runs --limit 3") + &desk.stdout("runs --format csv"));
}

#[test]
fn a_misspelt_name_does_not_read_as_good_news() {
    let desk = desk();
    assert!(desk.refusal("runs --failed-tool bok").contains("book, quote"));
    let stderr = desk.command("runs --status maxiter").output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&stderr).contains("completed, failed, max_iterations"));
    let bare = Desk::with(&Run::start("a", 0, json!({})).model().finish("completed", 1, None));
    assert!(bare.refusal("runs --grep a").contains("--log-content"));
}

#[test]
fn errors_that_differ_in_a_number_are_one_text() {
    let texts = |flags| desk().json(flags)["tools"]["book"]["error_texts"].take();
    assert_eq!(texts(""), json!([{"text": "port # refused", "count": 2}]));
    assert_eq!(texts("--no-traces"), json!([]));
}

#[test]
fn a_trace_shows_errors_alone_or_every_turn_and_indents_a_sub_agent() {
    let desk = desk();
    let errors = desk.stdout("trace RUN_LOG.jsonl down --errors");
    assert!(errors.contains("call    book") && !errors.contains("call    quote"), "{errors}");
    assert!(desk.stdout("trace RUN_LOG.jsonl sub").contains("I will ask."));
    let full = desk.stdout("trace RUN_LOG.jsonl sub --full");
    assert!(full.contains("I will ask.") && full.contains("    agent   helper"), "{full}");
}

#[test]
fn a_run_that_was_billed_with_no_model_call_has_its_cost() {
    let usage = json!({"input": 1_000_000, "output": 0});
    let billed = json!({"v": 1, "run_id": "a", "event": "extra_usage", "model": "claude-sonnet-5", "usage": usage});
    let desk = Desk::with(&[billed]);
    let cost = &desk.json("")["cost_usd"];
    assert!(cost.is_string());
    assert!(desk.stdout("runs --format json").contains(&cost.to_string()));
}

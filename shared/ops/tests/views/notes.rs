//! What a figure leaves out is said in every view.

use serde_json::{Value, json};

use crate::desk::Desk;
use crate::logs::Run;

/// One run of two calls: a plain one for $0.00075, and the same with `fields`.
fn desk(fields: Value) -> Desk {
    let mut call = json!({"model": "claude-sonnet-4-6", "usage": {"input": 200, "output": 10}});
    for (key, value) in fields.as_object().into_iter().flatten() {
        call[key] = value.clone();
    }
    let run = Run::start("r", 0, json!({})).model().event("model_call", call);
    Desk::with(&run.finish("completed", 500, None))
}

#[track_caller]
fn every_view_says(desk: &Desk, phrases: &[&str]) {
    assert_eq!(desk.json("")["cost_usd"], Value::Null);
    for view in ["report", "report --format json", "report --format html --no-traces", "trace"] {
        let shown = desk.stdout(view).split_whitespace().collect::<Vec<_>>().join(" ");
        for phrase in phrases {
            assert!(shown.contains(phrase), "{view} lacks {phrase}: {shown}");
        }
    }
}

#[test]
fn what_was_billed_and_not_counted_is_named() {
    let desk = desk(json!({"unaccounted": "web searches"}));
    every_view_says(&desk, &["The cost leaves out web searches (claude-sonnet-4-6)."]);
    let trace = desk.stdout("trace");
    assert!(trace.contains("at least $0.00075") && trace.contains("at least $0.0015"), "{trace}");
}

#[test]
fn a_tier_with_no_price_is_named_and_its_model_is_not_called_unpriced() {
    let desk = desk(json!({"tier": "gold"}));
    every_view_says(&desk, &["tokens at the tier `gold`, which has no price"]);
    assert!(!desk.stdout("report").contains("No price for"));
}

#[test]
fn an_unpriced_model_comes_with_the_way_to_price_it() {
    let how = ["--prices built-in --prices FILE", "input_cost_per_token", "output_cost_per_token"];
    every_view_says(&desk(json!({"model": "mine"})), &how);
}

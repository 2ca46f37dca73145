//! The built-in price table, and a user's file on top of it.

use std::fs;

use assert_cmd::Command;
use reservo::cost::PriceList;
use reservo::cost::Usage;
use serde_json::{Value, json};

const MILLION: u64 = 1_000_000;

fn cost(model: &str, tier: Option<&str>, usage: Usage) -> String {
    PriceList::built_in().cost_at_tier(model, tier, Some(&usage)).to_string()
}

/// The cost of a million input tokens of `model` with `file` over the built-in prices, and stderr.
fn report(model: &str, file: &Value) -> (Value, String) {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let call = json!({
        "v": 1, "ts": "2026-12-22T21:00:00Z", "run_id": "r", "event": "model_call",
        "model": model, "usage": {"input": MILLION, "output": 0},
    });
    fs::write(folder.path().join("RUN_LOG.jsonl"), format!("{call}\n")).expect("a log");
    fs::write(folder.path().join("mine.json"), file.to_string()).expect("a price file");
    let done = Command::new(env!("CARGO_BIN_EXE_reservo"))
        .current_dir(&folder)
        .args("report --format json --prices built-in --prices mine.json".split(' '))
        .assert()
        .success();
    let output = done.get_output();
    let report: Value = serde_json::from_slice(&output.stdout).expect("JSON");
    (report["cost_usd"].clone(), String::from_utf8_lossy(&output.stderr).into_owned())
}

fn flat(rate: f64) -> Value {
    json!({"input_cost_per_token": rate, "output_cost_per_token": rate})
}

#[test]
fn every_id_of_the_first_release_still_has_a_price() {
    let prices = PriceList::built_in();
    let ids: Vec<_> = include_str!("released-ids.txt").lines().collect();
    let lost: Vec<_> = ids.iter().filter(|id| prices.get(id).is_none()).collect();
    assert!(ids.len() > 90 && lost.is_empty(), "add to supplement.json: {lost:?}");
}

#[test]
fn gateway_and_cloud_ids_have_prices() {
    for (model, expected) in [
        ("us.anthropic.claude-sonnet-4-6", "$0.33"),
        ("claude-haiku-4-5@20251001", "$0.10"),
        ("vertex_ai/claude-haiku-4-5@20251001", "$0.10"),
        ("azure/gpt-4o", "$0.25"),
        ("gemini-2.5-flash", "$0.03"),
        ("deepseek-chat", "$0.028"),
        ("gpt-6.3-astra", "$0.80"),
        ("claude-opus-5-6", "$0.40"),
        ("claude-sonnet-5-6", "$0.20"),
        ("gpt-audio", "unknown"),
        ("azure/model-router", "unknown"),
    ] {
        assert_eq!(cost(model, None, Usage::new(100_000, 0)), expected, "{model}");
    }
}

#[test]
fn each_kind_of_token_has_its_own_rate() {
    let usage = Usage {
        cache_write_5m: 10_000,
        cache_write_1h: MILLION,
        cache_read: 100 * MILLION,
        ..Usage::new(1, 100)
    };
    // 0.000002 + 0.001 + 0.025 + 4 + 10
    assert_eq!(cost("claude-sonnet-5-5", None, usage), "$14.026002");
}

#[test]
fn a_long_prompt_raises_the_price_of_the_whole_call_in_every_tier() {
    let cost = |tier, input| cost("claude-haiku-5-5", tier, Usage::new(input, 1_000));
    assert_eq!([cost(None, 100_000), cost(None, 100_001)], ["$0.0105", "$0.0525005"]);
    assert_eq!(cost(Some("batch"), 100_001), "$0.02625025");
}

#[test]
fn an_openai_batch_is_half_price() {
    assert_eq!(cost("gpt-4o-mini", Some("batch"), Usage::new(MILLION, 100_000)), "$0.105");
}

#[test]
fn anthropics_tiers_stack_and_cover_the_cache() {
    let usage = Usage { cache_write_1h: MILLION, ..Usage::new(MILLION, 0) };
    for (tier, expected) in [
        ("batch", "$7.50"),
        ("us", "$16.50"),
        ("batch+us", "$8.25"),
        ("fast", "$30.00"),
        ("fast+us", "$33.00"),
        ("batch+fast", "unknown"),
        ("priority", "unknown"),
    ] {
        assert_eq!(cost("claude-opus-5", Some(tier), usage), expected, "{tier}");
    }
}

#[test]
fn openais_priority_tier_goes_by_two_names() {
    let costs = ["priority", "fast"].map(|tier| cost("gpt-4o", Some(tier), Usage::new(MILLION, 0)));
    assert_eq!(costs, ["$4.25", "$4.25"]);
}

#[test]
fn a_write_with_the_longer_lifetime_has_its_own_rate() {
    let written = Usage { cache_write_1h: MILLION / 10, ..Usage::default() };
    let costs =
        ["claude-opus-5-6", "claude-sonnet-5-6", "gpt-6.2-sol"].map(|id| cost(id, None, written));
    assert_eq!(costs, ["$0.80", "$0.40", "$0.50"]);
}

#[test]
fn a_rate_that_no_source_gives_is_unknown() {
    let cached = Usage { cache_read: 1, ..Usage::new(MILLION, 0) };
    assert_eq!(cost("gpt-4o", Some("batch"), cached), "at least $1.25");
}

#[test]
fn a_misspelt_price_is_named_and_not_taken_from_an_earlier_list() {
    let misspelt = json!({"input_cost_per_token": 1e-6, "output_cost_per_tokens": 1e-6});
    for (id, model) in [
        ("claude-sonnet-5", "claude-sonnet-5"),
        ("vertex_ai/claude-haiku-4-5@20251001", "claude-haiku-4-5@20251001"),
    ] {
        let (cost, stderr) = report(model, &json!({id: misspelt, "other": flat(1e-6)}));
        assert_eq!(cost, Value::Null);
        let warning = format!(
            "mine.json: model {id} has no price: add output_cost_per_token \
             (not understood: output_cost_per_tokens)"
        );
        assert!(stderr.contains(&warning), "{stderr}");
    }
}

#[test]
fn a_users_prefixed_id_replaces_a_bare_id_but_not_a_row_of_its_own() {
    let file =
        json!({"vertex_ai/claude-haiku-4-5@20251001": flat(7e-6), "azure/gpt-4o": flat(7e-6)});
    assert_eq!(report("claude-haiku-4-5@20251001", &file).0, "7.00");
    assert_eq!(report("gpt-4o", &file).0, "2.50");
}

#[test]
fn many_faulty_rows_are_counted() {
    let mut file = json!({"sound": flat(1e-6)});
    for number in 0..25 {
        file[format!("m{number}")] = json!({});
    }
    let (_, stderr) = report("sound", &file);
    assert_eq!(stderr.matches("has no price").count(), 10);
    assert!(stderr.contains("more models with such faults: 15"), "{stderr}");
}

//! Mistakes that make a cost look right while it is wrong, and `--prices`.

use serde_json::{Value, json};

use crate::desk::Desk;
use crate::logs::one_call;

const MINE: &str = r#"{"house": {"input_cost_per_token": 1.1e-7, "output_cost_per_token": 3e-7}}"#;

fn million_in(model: &str) -> Vec<Value> {
    one_call(model, json!({"input": 1_000_000, "output": 0}))
}

#[test]
fn one_hour_cache_writes_are_not_billed_at_the_five_minute_rate() {
    let cost = |kind: &str| {
        let usage = json!({"input": 0, "output": 0, kind: 1_000_000});
        Desk::with(&one_call("claude-sonnet-4-6", usage)).json("")["cost_usd"].clone()
    };
    assert_eq!([cost("cache_write_5m"), cost("cache_write_1h")], ["3.75", "6.00"]);
}

#[test]
fn an_unknown_model_is_not_free() {
    let desk = Desk::with(&million_in("house"));
    let report = desk.json("");
    assert_eq!((&report["cost_usd"], &report["cost_usd_at_least"]), (&Value::Null, &Value::Null));
    assert_eq!(report["unpriced_models"], json!(["house"]));
    for command in ["report", "report --format html", "trace"] {
        let shown = desk.stdout(command);
        assert!(!shown.contains("$0") && shown.contains("house"), "{shown}");
    }
}

#[test]
fn the_priced_part_of_a_cost_is_at_least() {
    let desk = Desk::with(&[million_in("gpt-4o"), million_in("house")].concat());
    let report = desk.json("");
    assert_eq!((&report["cost_usd"], &report["cost_usd_at_least"]), (&Value::Null, &json!("2.50")));
    assert!(desk.stdout("report").contains("at least $2.50"));
}

#[test]
fn a_price_is_not_matched_by_prefix() {
    let cost = |model| Desk::with(&million_in(model)).json("")["cost_usd"].clone();
    assert_eq!([cost("gpt-4o"), cost("gpt-4o-mini")], ["2.50", "0.15"]);
    assert_eq!([cost("claude-opus-5"), cost("claude-opus-5-5")], ["5.00", "4.00"]);
    assert_eq!([cost("claude-opus-5-house"), cost("claude-opus")], [Value::Null, Value::Null]);
}

#[test]
fn the_course_has_a_price_of_its_own_and_every_view_names_it() {
    let desk = Desk::with(&million_in("claude-sonnet-5"));
    assert_eq!(desk.json("")["cost_usd"], "2.00");
    assert_eq!(desk.json("--prices course")["cost_usd"], "3.00");
    for command in ["report", "report --format json", "report --format html", "trace"] {
        assert!(desk.stdout(&format!("{command} --prices course")).contains("fixed list price"));
    }
}

#[test]
fn a_file_replaces_the_built_in_prices_unless_both_are_given() {
    let desk = Desk::with(&[million_in("gpt-4o"), million_in("house")].concat());
    desk.write("mine.json", MINE);
    let alone = desk.json("--prices mine.json");
    assert_eq!(
        (&alone["prices"], &alone["unpriced_models"]),
        (&json!("mine.json"), &json!(["gpt-4o"]))
    );
    assert_eq!(desk.json("--prices built-in --prices mine.json")["cost_usd"], "2.61");
}

#[test]
fn a_price_file_can_be_saved_as_windows_saves_it() {
    let desk = Desk::with(&million_in("house"));
    let with_bom = format!("\u{feff}{MINE}");
    let utf_16: Vec<u8> = with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [with_bom.into_bytes(), utf_16] {
        desk.write("mine.json", content);
        assert_eq!(desk.json("--prices mine.json")["cost_usd"], "0.11");
    }
}

#[test]
fn a_bad_price_file_is_refused_with_the_cure() {
    let desk = Desk::with(&million_in("house"));
    assert!(desk.refusal("report --prices absent.json").contains("cannot read absent.json"));
    for (content, cure) in [
        ("model,input,output", "expected JSON such as"),
        (r#"{"house": {"input": 3, "output": 15}}"#, "no model has both of its rates"),
        (
            &MINE.replace("1.1e-7", "3"),
            "model house: input_cost_per_token is 3: give dollars for one token",
        ),
        (&MINE.replace("3e-7", "-3e-7"), "output_cost_per_token is -3e-7"),
    ] {
        desk.write("mine.json", content);
        let refusal = desk.refusal("report --prices mine.json");
        assert!(refusal.contains("mine.json") && refusal.contains(cure), "{refusal}");
    }
}

#[test]
fn a_price_that_depends_on_the_hour_takes_the_hour_of_each_call() {
    let call = |ts: Option<String>| json!({"v": 1, "ts": ts, "run_id": "a", "event": "model_call", "model": "deepseek-v4-pro", "usage": {"input": 1_000_000, "output": 0}});
    // $1.32 in 7 hours of a weekday, and half of that in the others and at weekends.
    for (day, cost) in [("2026-12-22", "20.46"), ("2026-12-26", "15.84")] {
        let calls =
            Vec::from_iter((0..24).map(|hour| call(Some(format!("{day}T{hour:02}:59:59Z")))));
        assert_eq!(Desk::with(&calls).json("")["cost_usd"], cost);
    }
    let untimed = Desk::with(&[call(None)]).json("");
    assert_eq!(
        json!([untimed["cost_usd"], untimed["cost_usd_at_least"], untimed["unpriced_models"]]),
        json!([null, "0.66", []])
    );
    assert!(untimed["notes"].to_string().contains("peak rates"), "{untimed}");
}

#[test]
fn a_price_file_can_give_off_peak_hours_that_cross_midnight() {
    let desk = Desk::with(&[23, 0, 1].map(|hour| {
        json!({"v": 1, "ts": format!("2026-12-22T{hour:02}:00:00Z"), "run_id": "a", "event": "model_call", "model": "m", "usage": {"input": 1, "output": 1}})
    }));
    let prices = |hours| {
        json!({"m": {"input_cost_per_token": 0.5, "output_cost_per_token": 0.01, "off_peak_pricing": {"hours_utc": hours, "input_cost_per_token": 0.1}}}).to_string()
    };
    desk.write("mine.json", prices("23:00-01:00"));
    assert_eq!(desk.json("--prices mine.json")["cost_usd"], "0.73");
    desk.write("mine.json", prices("at night"));
    assert!(desk.refusal("report --prices mine.json").contains("hours_utc"));
}

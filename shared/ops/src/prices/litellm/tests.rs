use proptest::prelude::*;
use reservo::cost::{Price, PriceList, Usage};
use serde_json::json;

use super::*;

fn listed(file: Value) -> PriceList {
    parse(&file.to_string()).unwrap().into_list("test".into())
}

fn priced(entry: Value) -> Price {
    listed(json!({"m": entry})).get("m").unwrap().clone()
}

fn flat(rate: f64) -> Value {
    json!({INPUT: rate, OUTPUT: rate})
}

/// The warnings about `entry`, in a file that also has a sound one.
fn warnings(entry: Value) -> Vec<String> {
    parse(&json!({"m": entry, "sound": flat(1e-6)}).to_string()).unwrap().warnings
}

proptest! {
    #[test]
    fn a_rate_is_the_decimal_that_was_written(digits in 0..1_000_000_u64, places in 6..=12_u32) {
        let json = format!(r#"{{"m": {{"{INPUT}": {digits}e-{places}, "{OUTPUT}": 0}}}}"#);
        let rate = parse(&json).unwrap().listed["m"].as_ref().unwrap().input;
        prop_assert_eq!(rate.of(1).picodollars(), u128::from(digits) * 10_u128.pow(12 - places));
    }

    #[test]
    fn a_required_key_with_a_letter_missing_is_named(
        keys in prop::sample::select(vec![[INPUT, OUTPUT], [OUTPUT, INPUT]]),
        at in 0..INPUT.len(),
        provider in prop::option::of(Just("openai")),
    ) {
        let [key, other] = keys;
        let mut misspelt = key.to_owned();
        misspelt.remove(at);
        let warnings = warnings(json!({misspelt: 1e-6, other: 1e-6, "litellm_provider": provider}));
        let expected = format!("model m has no price: add {key}");
        prop_assert!(warnings.len() == 1 && warnings[0].starts_with(&expected), "{warnings:?}");
    }
}

#[test]
fn both_ways_to_write_long_prompt_rates_give_the_same_price() {
    let by_suffix = priced(json!({
        INPUT: 1e-6, OUTPUT: 2e-6,
        "input_cost_per_token_above_128k_tokens": 5e-6,
        "output_cost_per_token_above_128k_tokens": 6e-6,
        "input_cost_per_token_above_32k_tokens": 3e-6,
    }));
    let by_range = priced(json!({"tiered_pricing": [
        {"range": [0, 32_000], INPUT: 1e-6, OUTPUT: 2e-6},
        {"range": [32_000, 128_000.0], INPUT: 3e-6, OUTPUT: 2e-6},
        {"range": [128_000.0, 999_000.0], INPUT: 5e-6, OUTPUT: 6e-6},
    ]}));
    assert_eq!(by_suffix, by_range);
    let costs = [32_000, 100_000, 200_000].map(|input| by_range.cost(&Usage::new(input, 0)));
    assert_eq!(costs.map(|cost| cost.to_string()), ["$0.032", "$0.30", "$1.00"]);
}

#[test]
fn an_incomplete_range_leaves_the_model_without_a_price() {
    let short = json!({"range": [0, 32_000], INPUT: 1e-6, OUTPUT: 2e-6});
    for long in [json!({"range": [32_000, 99_000], INPUT: 3e-6}), flat(3e-6), json!("dearer")] {
        let entry = json!({"tiered_pricing": [short, long]});
        let needs = format!("item 2 of tiered_pricing needs range, {INPUT} and {OUTPUT}");
        assert_eq!(warnings(entry.clone()), [format!("model m has no price: {needs}")]);
        assert_eq!(listed(json!({"m": entry, "sound": flat(1e-6)})).get("m"), None);
    }
    let searches = json!([{"max_results_range": [0, 5], "input_cost_per_query": 0.005}]);
    assert_eq!(warnings(json!({INPUT: 1e-6, OUTPUT: 2e-6, "tiered_pricing": searches})), [""; 0]);
}

#[test]
fn an_incomplete_range_is_named_in_any_mode_and_hides_no_bad_rate() {
    let (whole, part) = (json!({"range": [0, 9], INPUT: 1e-6, OUTPUT: 2e-6}), flat(3e-6));
    let embedding = warnings(json!({"mode": "embedding", "tiered_pricing": [whole, part]}));
    assert!(embedding.concat().contains("item 2 of tiered_pricing"), "{embedding:?}");

    let per_million = json!({"range": [9, 99], INPUT: 3, OUTPUT: 15});
    let file = json!({"m": {"tiered_pricing": [part, per_million]}, "sound": flat(1e-6)});
    let error = parse(&file.to_string()).expect_err("a rate is out of range");
    assert!(format!("{error:#}").contains("give dollars for one token"), "{error:#}");
}

#[test]
fn a_missing_cache_rate_is_not_borrowed_from_another() {
    let price = priced(json!({
        INPUT: 1e-6, OUTPUT: 2e-6, "cache_creation_input_token_cost": 1.25e-6,
        "input_cost_per_token_batches": 5e-7, "output_cost_per_token_batches": 1e-6,
    }));
    assert_eq!((price.cache_write_1h, price.tiers["batch"].cache_write_5m), (None, None));
}

#[test]
fn a_tier_that_lacks_a_rate_or_a_band_is_left_out() {
    let price = priced(json!({
        INPUT: 2e-6, OUTPUT: 2e-6, "input_cost_per_token_above_1k_tokens": 4e-6,
        "input_cost_per_token_flex": 1e-6, "input_cost_per_token_above_1k_tokens_flex": 2e-6,
        "input_cost_per_token_priority": 4e-6, "output_cost_per_token_priority": 4e-6,
    }));
    assert_eq!(price.tiers, BTreeMap::new());
}

#[test]
fn a_bad_multiplier_is_refused() {
    let file = json!({"m": {INPUT: 0, OUTPUT: 0, "provider_specific_entry": {"us": "10%"}}});
    let error = format!("{:#}", parse(&file.to_string()).unwrap_err());
    assert!(error.starts_with(r#"model m: the multiplier for us is "10%""#), "{error}");
}

#[test]
fn what_litellm_lists_beside_token_prices_is_passed_over_quietly() {
    let file = json!({
        "sample_spec": flat(0.0),
        "fallback_generalizations": {"rules": []},
        "painter": {"mode": "image_generation", "output_cost_per_image": 0.04},
        "embedder": {"mode": "embedding", INPUT: 1e-8},
        "listed": {"mode": "chat", "litellm_provider": "p"},
        "viewer": {"litellm_provider": "p", "input_cost_per_video_per_second": 0.1, OUTPUT: 1e-6},
        "comment": "mine",
        "local": {INPUT: 0, OUTPUT: "0", "litellm_provider": "p", "input_cost_per_audio_token": 0},
    });
    let file = parse(&file.to_string()).unwrap();
    let priced = file.listed.iter().filter(|(_, price)| price.is_some()).map(|(id, _)| id);
    assert_eq!(priced.collect::<Vec<_>>(), ["local"]);
    assert_eq!(file.warnings, [""; 0]);
}

#[test]
fn a_faulty_entry_is_named_with_its_key() {
    for (entry, warning) in [
        (json!({}), format!(" has no price: add {INPUT} and {OUTPUT}")),
        (json!({INPUT: 1e-6, OUTPUT: null}), format!(" has no price: add {OUTPUT}")),
        (
            json!({INPUT: 1e-6, "output_price": 1e-6}),
            format!(" has no price: add {OUTPUT} (not understood: output_price)"),
        ),
        (json!([1, 2]), format!(" has no price: give it an object with {INPUT} and {OUTPUT}")),
        (json!({"alias_of": "gone"}), " has no price: the file does not list gone".to_owned()),
        (
            json!({INPUT: 1e-6, OUTPUT: 1e-6, "input_cost_per_token_above_200k": 2e-6}),
            ": not understood: input_cost_per_token_above_200k".to_owned(),
        ),
    ] {
        assert_eq!(warnings(entry), [format!("model m{warning}")]);
    }
}

#[test]
fn a_prefixed_id_is_also_listed_bare_unless_that_is_taken_or_disputed() {
    let prices = listed(json!({
        "a/alone": flat(1e-6),
        "a/own": flat(1e-6), "own": flat(2e-6),
        "a/agreed": flat(3e-6), "b/agreed": flat(3e-6),
        "a/disputed": flat(1e-6), "b/disputed": flat(2e-6),
        "a/latest": {"alias_of": "own"},
    }));
    let cost = |id| prices.cost(id, Some(&Usage::new(1_000_000, 0))).to_string();
    assert_eq!(
        ["alone", "own", "agreed", "disputed", "b/disputed", "latest"].map(cost),
        ["$1.00", "$2.00", "$3.00", "unknown", "$2.00", "$2.00"]
    );
}

#[test]
fn a_bare_id_has_only_the_tiers_that_its_prefixes_agree_on() {
    let entry = |us| json!({INPUT: 1e-6, OUTPUT: 0, "provider_specific_entry": {"us": us}});
    let prices = listed(json!({"a/m": entry(1.1), "b/m": entry(1.2)}));
    assert_eq!(prices.get("m").unwrap().tiers, BTreeMap::new());
}

#[test]
fn a_long_prompt_may_change_the_output_rate_alone() {
    let price =
        priced(json!({INPUT: 1e-6, OUTPUT: 2e-6, "output_cost_per_token_above_200k_tokens": 4e-6}));
    assert_eq!(price.cost(&Usage::new(1_000_000, 1_000_000)).exact(), "5".parse().ok());
}

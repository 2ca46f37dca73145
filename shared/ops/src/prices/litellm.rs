//! LiteLLM's price file: an object with an entry for each model, in dollars per token.

use std::collections::BTreeSet;

use anyhow::{Context, bail, ensure};
use reservo::cost::{Money, Price, TokenRate};
use serde_json::{Map, Value};

use super::Rows;

type Entry = Map<String, Value>;

const INPUT: &str = "input_cost_per_token";
const OUTPUT: &str = "output_cost_per_token";
const CACHE_READ: &str = "cache_read_input_token_cost";
const CACHE_WRITE_5M: &str = "cache_creation_input_token_cost";
const CACHE_WRITE_1H: &str = "cache_creation_input_token_cost_above_1hr";

/// The entry with which the file documents itself. Its rates are all zero.
const SAMPLE: &str = "sample_spec";

/// The models that have an input and an output rate. The file also prices images, audio and
/// searches, which are left out.
pub fn parse(json: &str) -> anyhow::Result<Rows> {
    let example = format!(r#"{{"my-model": {{"{INPUT}": 3e-6, "{OUTPUT}": 1.5e-5}}}}"#);
    let file: Entry =
        serde_json::from_str(json).with_context(|| format!("expected JSON such as {example}"))?;
    let mut rows = Rows::new();
    for (model, entry) in file.iter().filter(|(model, _)| *model != SAMPLE) {
        let Some(entry) = entry.as_object() else { continue };
        if let Some(price) = price(entry).with_context(|| format!("model {model}"))? {
            rows.push((model.clone(), price));
        }
    }
    ensure!(!rows.is_empty(), "no model has both of its rates, as in {example}");
    Ok(rows)
}

fn price(entry: &Entry) -> anyhow::Result<Option<Price>> {
    // The rates for prompts of more than so many tokens. The file has two ways to give them.
    let mut tiers = Vec::new();
    for tier in entry.get("tiered_pricing").and_then(Value::as_array).into_iter().flatten() {
        if let (Some(above), Some(tier)) = (tier["range"][0].as_u64(), tier.as_object()) {
            tiers.extend(rates(tier, "")?.map(|price| (above, price)));
        }
    }
    if tiers.is_empty() {
        let Some(base) = rates(entry, "")? else { return Ok(None) };
        tiers.push((0, base));
        let thousands: BTreeSet<u32> = entry.keys().filter_map(|key| threshold(key)).collect();
        for thousands in thousands {
            let tier = rates(entry, &format!("_above_{thousands}k_tokens"))?;
            tiers.extend(tier.map(|price| (u64::from(thousands) * 1000, price)));
        }
    }
    tiers.sort_by_key(|&(above, _)| above);
    let nested = tiers.into_iter().rev().reduce(|(threshold, longer), (above, mut price)| {
        price.long_prompt = Some((threshold, Box::new(longer)));
        (above, price)
    });
    Ok(nested.map(|(_, price)| price))
}

/// The 200 of `input_cost_per_token_above_200k_tokens`.
fn threshold(key: &str) -> Option<u32> {
    key.strip_prefix(INPUT)?.strip_prefix("_above_")?.strip_suffix("k_tokens")?.parse().ok()
}

/// The five rates whose keys end in `suffix`. A cache rate that is not given stays unknown.
fn rates(entry: &Entry, suffix: &str) -> anyhow::Result<Option<Price>> {
    let of = |key| rate(entry, &format!("{key}{suffix}"));
    let output = of(OUTPUT)?.or(rate(entry, OUTPUT)?);
    let (Some(input), Some(output)) = (of(INPUT)?, output) else { return Ok(None) };
    let mut price = Price::new(input, output);
    price.cache_read = of(CACHE_READ)?;
    price.cache_write_5m = of(CACHE_WRITE_5M)?;
    price.cache_write_1h = of(CACHE_WRITE_1H)?;
    Ok(Some(price))
}

fn rate(entry: &Entry, key: &str) -> anyhow::Result<Option<TokenRate>> {
    let Some(value) = entry.get(key).filter(|value| !value.is_null()) else { return Ok(None) };
    let dollars = value.as_f64().or_else(|| value.as_str()?.parse().ok());
    let Some(dollars) = dollars.filter(|dollars| (0.0..1.0).contains(dollars)) else {
        bail!("{key} is {value}: give dollars for one token, such as 3e-6 for $3 a million");
    };
    // Below a dollar, a float is off by far less than a picodollar, so rounding gives back
    // exactly the decimal that was written, to twelve places.
    let per_token = Money::from_picodollars((dollars * 1e12).round() as u128);
    Ok(Some(TokenRate::per_million(per_token.times(1_000_000))))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use reservo::cost::Usage;
    use serde_json::json;

    use super::*;

    fn priced(entry: Value) -> Price {
        parse(&json!({"m": entry}).to_string()).unwrap().remove(0).1
    }

    proptest! {
        #[test]
        fn a_rate_is_the_decimal_that_was_written(digits in 0..1_000_000_u64, places in 6..=12_u32) {
            let json = format!(r#"{{"m": {{"{INPUT}": {digits}e-{places}, "{OUTPUT}": 0}}}}"#);
            let rate = parse(&json).unwrap()[0].1.input;
            prop_assert_eq!(rate.of(1).picodollars(), u128::from(digits) * 10_u128.pow(12 - places));
        }
    }

    #[test]
    fn both_ways_to_write_tiers_give_the_same_price() {
        let by_suffix = priced(json!({
            INPUT: 1e-6, OUTPUT: 2e-6,
            "input_cost_per_token_above_128k_tokens": 5e-6,
            "output_cost_per_token_above_128k_tokens": 6e-6,
            "input_cost_per_token_above_32k_tokens": 3e-6,
        }));
        let by_range = priced(json!({"tiered_pricing": [
            {"range": [0, 32_000], INPUT: 1e-6, OUTPUT: 2e-6},
            {"range": [32_000, 128_000], INPUT: 3e-6, OUTPUT: 2e-6},
            {"range": [128_000, 999_000], INPUT: 5e-6, OUTPUT: 6e-6},
        ]}));
        assert_eq!(by_suffix, by_range);
        let costs = [32_000, 100_000, 200_000].map(|input| by_range.cost(&Usage::new(input, 0)));
        assert_eq!(costs.map(|cost| cost.to_string()), ["$0.032", "$0.30", "$1.00"]);
    }

    #[test]
    fn a_missing_cache_rate_is_not_borrowed_from_another() {
        let price = priced(json!({INPUT: 1e-6, OUTPUT: 2e-6, CACHE_WRITE_5M: 1.25e-6}));
        assert_eq!(price.cost(&Usage { cache_write_1h: 1, ..Usage::default() }).exact(), None);
    }

    #[test]
    fn only_models_that_are_priced_by_the_token_are_kept() {
        let file = json!({
            SAMPLE: {INPUT: 0.0, OUTPUT: 0.0},
            "painter": {"output_cost_per_image": 0.04},
            "comment": "mine",
            "local": {INPUT: 0, OUTPUT: "0"},
        });
        let rows = parse(&file.to_string()).unwrap();
        assert_eq!(rows.iter().map(|(model, _)| model).collect::<Vec<_>>(), ["local"]);
    }
}

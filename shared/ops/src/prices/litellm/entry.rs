//! One model's entry. The key of a rate is a stem, then `_above_200k_tokens` if it is for long
//! prompts, then a tier's suffix: `input_cost_per_token_above_200k_tokens_batches`.

use std::collections::BTreeMap;

use anyhow::{Context, bail};
use serde_json::{Map, Value};

use reservo::cost::{Band, Money, OffPeak, Price, TokenRate};

use super::off_peak;

pub const INPUT: &str = "input_cost_per_token";
pub const OUTPUT: &str = "output_cost_per_token";

/// In the order of [`Cells`].
const STEMS: [&str; 5] = [
    INPUT,
    OUTPUT,
    "cache_read_input_token_cost",
    "cache_creation_input_token_cost",
    "cache_creation_input_token_cost_above_1hr",
];

/// A key's suffix, and the tier that it stands for.
const TIERS: [(&str, &str); 4] = [
    ("_batches", "batch"),
    ("_flex", "flex"),
    ("_priority", "priority"),
    ("_ultrafast", "ultrafast"),
];

pub type Entry = Map<String, Value>;

/// The rates that are given for one band: input, output, and the cache's three.
type Cells = [Option<TokenRate>; 5];

/// The key of a rate, taken apart.
struct Key {
    cell: usize,
    above: u64,
    tier: Option<&'static str>,
}

impl Key {
    fn parse(key: &str) -> Option<Self> {
        let tiered = TIERS.iter().find_map(|&(end, tier)| Some((key.strip_suffix(end)?, tier)));
        let (key, tier) = tiered.map_or((key, None), |(key, tier)| (key, Some(tier)));
        let (stem, thousands) = match key.strip_suffix("k_tokens") {
            Some(key) => key.rsplit_once("_above_")?,
            None => (key, "0"),
        };
        // OpenAI's longer lifetime takes the place of Anthropic's.
        let stem = stem.replace("_above_12hr", "_above_1hr");
        let cell = STEMS.iter().position(|&known| known == stem)?;
        Some(Self { cell, above: u64::from(thousands.parse::<u32>().ok()?) * 1000, tier })
    }
}

/// Whether the value under `key` is read as a rate.
pub fn is_rate(key: &str) -> bool {
    Key::parse(key).is_some()
}

/// The entry's rates, or `None` if it lacks the input or the output rate.
///
/// # Errors
///
/// If a rate or a multiplier is not a number in its range.
pub fn price(entry: &Entry) -> anyhow::Result<Option<Price>> {
    let mut cells = cells(entry)?;
    let standard = standard_bands(entry, cells.remove(&None).unwrap_or_default())?;
    let Some(price) = of_bands(&standard) else { return Ok(None) };
    let provider = entry.get("litellm_provider").and_then(Value::as_str);
    let mut tiers = BTreeMap::new();
    for (tier, cells) in cells {
        let (Some(tier), Some(mut bands)) = (tier, tier_bands(&cells, &standard)) else { continue };
        if provider == Some("anthropic") && tier == "batch" {
            discount_cache(&mut bands, &standard);
        }
        // OpenAI renamed the tier, and its replies carry either name.
        if provider == Some("openai") && tier == "priority" {
            tiers.insert("fast".to_owned(), bands.clone());
        }
        tiers.insert(tier.to_owned(), bands);
    }

    let times = |bands: &[Band], factor| bands.iter().map(|&band| scaled(band, factor)).collect();
    let specific = |key| entry.get("provider_specific_entry")?.get(key);
    if let Some(factor) = multiplier("fast", specific("fast"))? {
        tiers.insert("fast".to_owned(), times(&standard, factor));
    }
    let us = specific("us").or(entry.get("regional_processing_uplift_multiplier_us"));
    if let Some(factor) = multiplier("us", us)? {
        for (tier, bands) in tiers.clone() {
            tiers.insert(format!("{tier}+us"), times(&bands, factor));
        }
        tiers.insert("us".to_owned(), times(&standard, factor));
    }
    let off_peak = entry.get(off_peak::KEY).and_then(Value::as_object);
    let off_peak = off_peak.map(|it| {
        anyhow::Ok(OffPeak {
            minutes: off_peak::minutes(it)?,
            band: off_peak_band(it, price.base)?,
        })
    });
    let tiers = tiers.into_iter().filter_map(|(name, bands)| Some((name, of_bands(&bands)?)));
    Ok(Some(Price {
        tiers: tiers.collect(),
        off_peak: off_peak.transpose().context(off_peak::KEY)?,
        ..price
    }))
}

fn of_bands(bands: &[Band]) -> Option<Price> {
    let (&base, long_prompts) = bands.split_first()?;
    Some(Price { long_prompts: long_prompts.to_vec(), ..base.into() })
}

/// Every rate `factor` times over, to the nearest picodollar.
fn scaled(band: Band, factor: f64) -> Band {
    let times = |rate: TokenRate| per_token(rate.of(1).picodollars() as f64 * factor);
    Band {
        above: band.above,
        input: times(band.input),
        output: times(band.output),
        cache_read: band.cache_read.map(times),
        cache_write_5m: band.cache_write_5m.map(times),
        cache_write_1h: band.cache_write_1h.map(times),
    }
}

fn per_token(picodollars: f64) -> TokenRate {
    TokenRate::per_million(Money::from_picodollars(picodollars.round() as u128).times(1_000_000))
}

/// `band`, with the cache rates of `other` where it has none.
fn or_cache_of(band: Band, other: Band) -> Band {
    Band {
        cache_read: band.cache_read.or(other.cache_read),
        cache_write_5m: band.cache_write_5m.or(other.cache_write_5m),
        cache_write_1h: band.cache_write_1h.or(other.cache_write_1h),
        ..band
    }
}

/// A rate that it does not give is the standard one.
fn off_peak_band(rates: &Entry, standard: Band) -> anyhow::Result<Band> {
    let mut given = cells(rates)?.get(&None).and_then(|it| it.get(&0)).copied().unwrap_or_default();
    given[0].get_or_insert(standard.input);
    given[1].get_or_insert(standard.output);
    Ok(band(0, given).map_or(standard, |band| or_cache_of(band, standard)))
}

/// Every rate of the entry, by tier and then by the prompt's length.
fn cells(entry: &Entry) -> anyhow::Result<BTreeMap<Option<&'static str>, BTreeMap<u64, Cells>>> {
    let mut cells = BTreeMap::<_, BTreeMap<_, Cells>>::new();
    for (key, value) in entry.iter().filter(|(_, value)| !value.is_null()) {
        let Some(Key { cell, above, tier }) = Key::parse(key) else { continue };
        let Some(dollars) = number(value).filter(|dollars| (0.0..1.0).contains(dollars)) else {
            bail!("{key} is {value}: give dollars for one token, such as 3e-6 for $3 a million");
        };
        let band = cells.entry(tier).or_default().entry(above).or_default();
        band[cell] = Some(per_token(dollars * 1e12));
    }
    Ok(cells)
}

/// The file has two ways to give the rates of long prompts: a list of ranges, or suffixes.
fn standard_bands(entry: &Entry, by_suffix: BTreeMap<u64, Cells>) -> anyhow::Result<Vec<Band>> {
    let mut bands = Vec::new();
    for range in entry.get("tiered_pricing").and_then(Value::as_array).into_iter().flatten() {
        // Most bounds are written as floats.
        if let (Some(above), Some(range)) = (range["range"][0].as_f64(), range.as_object()) {
            let cells = cells(range)?;
            bands.extend(cells.get(&None).and_then(|cells| band(above as u64, *cells.get(&0)?)));
        }
    }
    bands.sort_by_key(|band| band.above);
    if bands.is_empty()
        && let Some(base) = by_suffix.get(&0).and_then(|&cells| band(0, cells))
    {
        bands.extend(by_suffix.into_iter().filter_map(|(above, mut cells)| {
            // A long prompt may change only one of the two rates.
            if cells[..2].iter().any(Option::is_some) {
                cells[0].get_or_insert(base.input);
                cells[1].get_or_insert(base.output);
            }
            band(above, cells)
        }));
    }
    Ok(bands)
}

/// A tier's bands, if it has every one that the standard tariff has. With one missing, it would
/// bill a long prompt as a short one.
fn tier_bands(cells: &BTreeMap<u64, Cells>, standard: &[Band]) -> Option<Vec<Band>> {
    let bands = cells.iter().map(|(&above, &cells)| band(above, cells));
    let bands: Vec<_> = bands.collect::<Option<_>>()?;
    standard.iter().all(|band| cells.contains_key(&band.above)).then_some(bands)
}

/// Anthropic's cache rates are multiples of the input rate, and stack with its batch discount. The
/// file leaves some of them out.
fn discount_cache(batch: &mut [Band], standard: &[Band]) {
    for band in batch {
        let full =
            standard.iter().find(|full| full.above == band.above && f64::from(full.input) > 0.0);
        if let Some(&full) = full {
            *band = or_cache_of(*band, scaled(full, f64::from(band.input) / f64::from(full.input)));
        }
    }
}

fn band(above: u64, cells: Cells) -> Option<Band> {
    let [input, output, cache_read, cache_write_5m, cache_write_1h] = cells;
    Some(Band { above, input: input?, output: output?, cache_read, cache_write_5m, cache_write_1h })
}

fn multiplier(tier: &str, value: Option<&Value>) -> anyhow::Result<Option<f64>> {
    let Some(value) = value.filter(|value| !value.is_null()) else { return Ok(None) };
    match number(value) {
        Some(factor) if factor > 0.0 && factor <= 100.0 => Ok(Some(factor)),
        _ => bail!("the multiplier for {tier} is {value}: give one such as 1.1, for a tenth more"),
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}

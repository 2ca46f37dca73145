//! LiteLLM's price file: an object with an entry for each model, in dollars per token.

mod entry;
mod off_peak;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use anyhow::{Context, bail};
use serde_json::Value;

use self::entry::{Entry, INPUT, OUTPUT};
use reservo::cost::{Price, PriceList};

/// Entries of LiteLLM's own file that are no model. The sample's rates are all zero.
const NOT_MODELS: [&str; 2] = ["sample_spec", "fallback_generalizations"];

/// The modes whose models are priced by the token, in and out.
const TEXT_MODES: [&str; 3] = ["chat", "responses", "completion"];

/// What a price file says.
#[derive(Debug, Default)]
pub struct PriceFile {
    /// By id. `None` for a model that it names and gives no price.
    pub listed: BTreeMap<String, Option<Price>>,
    /// The ids that it gives only behind a prefix, such as `vertex_ai/`.
    pub implied: BTreeMap<String, Option<Price>>,
    /// What was not understood, a line for each model.
    pub warnings: Vec<String>,
}

/// Reads the models that are priced by the token. Images, audio and searches are left out.
///
/// # Errors
///
/// If it is no JSON object, a rate is not dollars for one token, or no model has a price.
pub fn parse(json: &str) -> anyhow::Result<PriceFile> {
    let example = format!(r#"{{"my-model": {{"{INPUT}": 3e-6, "{OUTPUT}": 1.5e-5}}}}"#);
    let entries: Entry =
        serde_json::from_str(json).with_context(|| format!("expected JSON such as {example}"))?;
    let mut file = PriceFile::default();
    for (id, value) in entries.iter().filter(|(id, _)| !NOT_MODELS.contains(&id.as_str())) {
        file.add(id, value, &entries).with_context(|| format!("model {id}"))?;
    }
    if file.listed.values().all(Option::is_none) {
        let first = file.warnings.first().map(|warning| format!("; {warning}"));
        bail!("no model has both of its rates, as in {example}{}", first.unwrap_or_default());
    }
    file.implied = implied(&file.listed, &entries);
    Ok(file)
}

impl PriceFile {
    pub fn into_list(self, name: String) -> PriceList {
        let listed = self.listed.into_iter();
        let list = listed.fold(PriceList::new(name), |list, (id, price)| list.with(id, price));
        self.implied.into_iter().fold(list, |list, (id, price)| list.with_implied(id, price))
    }

    fn add(&mut self, id: &str, value: &Value, entries: &Entry) -> anyhow::Result<()> {
        let target = value["alias_of"].as_str().filter(|_| value[INPUT].is_null());
        let resolved = target.map_or(Some(value), |target| entries.get(target));
        let Some(entry) = resolved.and_then(Value::as_object) else {
            match target {
                Some(target) => self.reject(id, &format!("the file does not list {target}")),
                // JSON has no comments, so people write them as strings.
                None if value.is_string() => {}
                None => self.reject(id, &format!("give it an object with {INPUT} and {OUTPUT}")),
            }
            return Ok(());
        };

        let price = entry::price(entry)?;
        let mode = entry.get("mode").and_then(Value::as_str);
        if price.is_none() && mode.is_some_and(|mode| !TEXT_MODES.contains(&mode)) {
            return Ok(());
        }
        if let Some(number) = incomplete_range(entry) {
            let keys = format!("range, {INPUT} and {OUTPUT}");
            self.reject(id, &format!("item {number} of tiered_pricing needs {keys}"));
            return Ok(());
        }
        let unread = unread_keys(entry, price.is_some());
        let ignored = format!("not understood: {}", unread.join(", "));
        let missing = [INPUT, OUTPUT].into_iter().filter(|key| !has(entry, key));
        let missing = missing.collect::<Vec<_>>().join(" and ");
        match price {
            Some(_) => {
                if !unread.is_empty() {
                    self.warnings.push(format!("model {id}: {ignored}"));
                }
                self.listed.insert(id.to_owned(), price);
            }
            None if !unread.is_empty() => self.reject(id, &format!("add {missing} ({ignored})")),
            None if is_unpriced_on_purpose(entry) => drop(self.listed.insert(id.to_owned(), None)),
            None => self.reject(id, &format!("add {missing}")),
        }
        Ok(())
    }

    fn reject(&mut self, id: &str, reason: &str) {
        self.warnings.push(format!("model {id} has no price: {reason}"));
        self.listed.insert(id.to_owned(), None);
    }
}

fn has(entry: &Entry, key: &str) -> bool {
    entry.get(key).is_some_and(|value| !value.is_null())
}

/// The first range, from 1, that lacks its start or a rate. Without it, its prompts would be billed at
/// another range's rates. A list with no rate for tokens at all prices something else, such as searches.
fn incomplete_range(entry: &Entry) -> Option<usize> {
    let ranges = entry.get("tiered_pricing")?.as_array()?;
    let rates = |range: &Value| [INPUT, OUTPUT].map(|key| !range[key].is_null());
    let is_whole = |range: &Value| range["range"][0].is_number() && rates(range) == [true; 2];
    let prices_tokens = ranges.iter().any(|range| rates(range).contains(&true));
    ranges.iter().position(|range| prices_tokens && !is_whole(range)).map(|index| index + 1)
}

/// Keys that look like a rate for tokens and are not read as one. LiteLLM's own entries, which
/// name their provider, have many for audio and images: there only an entry with no price is suspect.
fn unread_keys(entry: &Entry, priced: bool) -> Vec<&str> {
    let from_litellm = has(entry, "litellm_provider");
    let suspect = |key: &&str| {
        let key = key.to_ascii_lowercase();
        if from_litellm {
            !priced && key.contains("cost") && key.contains("token")
        } else {
            key.contains("cost")
                || (key.contains("pric") && key != "tiered_pricing" && key != off_peak::KEY)
        }
    };
    entry.keys().map(String::as_str).filter(suspect).filter(|key| !entry::is_rate(key)).collect()
}

/// LiteLLM lists some models with no rate for tokens, and prices the input of others by the second.
fn is_unpriced_on_purpose(entry: &Entry) -> bool {
    has(entry, "litellm_provider")
        && !has(entry, INPUT)
        && (!has(entry, OUTPUT) || entry.keys().any(|key| key.ends_with("_per_second")))
}

/// A reply names `ID` where the file has `vertex_ai/ID`. An id that has an entry of its own, or
/// on which two prefixes disagree, is left out.
fn implied(
    listed: &BTreeMap<String, Option<Price>>,
    entries: &Entry,
) -> BTreeMap<String, Option<Price>> {
    let mut offers = BTreeMap::<&str, Vec<&Price>>::new();
    for (id, price) in listed {
        if let Some((_, bare)) = id.split_once('/').filter(|(_, id)| !entries.contains_key(*id)) {
            offers.entry(bare).or_default().extend(price);
        }
    }
    let agreed = offers.into_iter().filter_map(|(id, offers)| {
        let price = match offers.split_first() {
            Some((&first, rest)) => Some(rest.iter().copied().try_fold(first.clone(), common)?),
            None => None,
        };
        Some((id.to_owned(), price))
    });
    agreed.collect()
}

/// What two prices agree on: nothing if their standard rates differ, or else their common tiers.
fn common(mut one: Price, other: &Price) -> Option<Price> {
    one.tiers.retain(|name, tier| other.tiers.get(name) == Some(tier));
    (one == Price { tiers: one.tiers.clone(), ..other.clone() }).then_some(one)
}

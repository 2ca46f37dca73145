//! The built-in prices as `table.json` stores them. `reservo-ops` writes that file, and reads price
//! files into the same rows, which is the only reason that this module is public.

#![allow(missing_docs, reason = "it is no part of the documented API")]

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Money, OffPeak, Price, PriceList, TokenRate};

#[derive(Debug, Deserialize)]
pub struct Table {
    date: String,
    pub rows: Vec<Row>,
}

impl Table {
    pub fn built_in() -> Self {
        serde_json::from_str(include_str!("table.json")).expect("a test reads the table")
    }

    pub fn name(&self) -> String {
        format!("built-in list prices of {}", self.date)
    }
}

impl PriceList {
    /// The list prices of Anthropic's, OpenAI's, Gemini's and DeepSeek's models, with their Bedrock,
    /// Vertex and Azure ids, as of the date in the list's [name](Self::name).
    pub fn built_in() -> Self {
        let table = Table::built_in();
        merge(&table.name(), &table.rows)
    }
}

/// The last row that names an id decides its price, or that it has none. A bare id yields to any
/// row that has it as its own, so a price for `azure/ID` never replaces one for `ID`.
pub fn merge(name: &str, rows: &[Row]) -> PriceList {
    let own = rows.iter().rev().map(|row| (&row.ids, &row.tariffs));
    let bare = rows.iter().rev().map(|row| (&row.bare_ids, &row.tariffs));
    let (mut list, mut unpriced) = (PriceList::new(name), HashSet::new());
    for (ids, tariffs) in own.chain(bare) {
        for id in ids {
            if list.get(id).is_some() || unpriced.contains(id) {
                continue;
            }
            if let Some(price) = tariffs.as_ref().and_then(Tariffs::to_price) {
                list = list.with(id, price);
            } else {
                unpriced.insert(id);
            }
        }
    }
    list
}

/// Picodollars for one token. Serialised as dollars for a million, as price lists give it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct PerToken(pub u64);

impl PerToken {
    /// Below a dollar, a float is off by far less than a picodollar, so rounding gives back
    /// exactly the decimal that was written, to twelve places.
    pub fn from_dollars(dollars: f64) -> Self {
        Self((dollars * 1e12).round() as u64)
    }

    /// This rate `factor` times over, to the nearest picodollar.
    pub fn times(self, factor: f64) -> Self {
        Self((self.0 as f64 * factor).round() as u64)
    }
}

impl From<f64> for PerToken {
    fn from(per_million: f64) -> Self {
        Self::from_dollars(per_million / 1e6)
    }
}

impl From<PerToken> for f64 {
    fn from(rate: PerToken) -> Self {
        rate.0 as f64 / 1e6
    }
}

impl From<PerToken> for TokenRate {
    fn from(rate: PerToken) -> Self {
        Self::per_million(Money::from_picodollars(rate.0.into()).times(1_000_000))
    }
}

impl From<TokenRate> for PerToken {
    fn from(rate: TokenRate) -> Self {
        Self(rate.of(1).picodollars().try_into().unwrap_or(u64::MAX))
    }
}

/// The rates for reading the cache, and for writing it for five minutes and for an hour.
pub type CacheRates = [Option<PerToken>; 3];

/// The rates of a call whose prompt has more than `above` tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "BandCells", into = "BandCells")]
pub struct Band {
    pub above: u64,
    pub input: PerToken,
    pub output: PerToken,
    pub cache: CacheRates,
}

/// A band with no field names, which would be most of the table.
type BandCells = (u64, PerToken, PerToken, CacheRates);

impl From<BandCells> for Band {
    fn from((above, input, output, cache): BandCells) -> Self {
        Self { above, input, output, cache }
    }
}

impl From<Band> for BandCells {
    fn from(band: Band) -> Self {
        (band.above, band.input, band.output, band.cache)
    }
}

impl Band {
    /// Every rate `factor` times over.
    pub fn times(self, factor: f64) -> Self {
        Self {
            above: self.above,
            input: self.input.times(factor),
            output: self.output.times(factor),
            cache: self.cache.map(|rate| Some(rate?.times(factor))),
        }
    }
}

/// All that one model charges. Bands go from the shortest prompt to the longest.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tariffs {
    pub standard: Vec<Band>,
    #[serde(default)]
    pub tiers: BTreeMap<String, Vec<Band>>,
    /// The minutes of the week that are [off-peak](OffPeak), and the rates in them.
    #[serde(default)]
    pub off_peak: Option<(Vec<Range<u16>>, Band)>,
}

impl Tariffs {
    /// The course's fixed price.
    pub fn course() -> Self {
        let Price { input, output, cache_read, cache_write_5m, cache_write_1h, .. } =
            Price::course();
        let cache = [cache_read, cache_write_5m, cache_write_1h].map(|rate| rate.map(Into::into));
        let band = Band { above: 0, input: input.into(), output: output.into(), cache };
        Self { standard: vec![band], tiers: BTreeMap::new(), off_peak: None }
    }

    /// What both agree on: nothing if their standard rates differ, or else their common tiers.
    pub fn common(mut self, other: &Self) -> Option<Self> {
        self.tiers.retain(|name, bands| other.tiers.get(name) == Some(bands));
        (self.standard == other.standard && self.off_peak == other.off_peak).then_some(self)
    }

    /// The same as the library's type. There is none with no standard band.
    pub fn to_price(&self) -> Option<Price> {
        let mut price = nest(&self.standard)?;
        for (name, bands) in &self.tiers {
            price.tiers.insert(name.clone(), nest(bands)?);
        }
        if let Some((minutes, band)) = &self.off_peak {
            price.off_peak =
                Some(Box::new(OffPeak { minutes: minutes.clone(), price: nest(&[*band])? }));
        }
        Some(price)
    }
}

fn nest(bands: &[Band]) -> Option<Price> {
    let mut longer = None;
    for band in bands.iter().rev() {
        let mut price = Price::new(band.input.into(), band.output.into());
        [price.cache_read, price.cache_write_5m, price.cache_write_1h] =
            band.cache.map(|rate| rate.map(Into::into));
        price.long_prompt = longer.map(|(above, price)| (above, Box::new(price)));
        longer = Some((band.above, price));
    }
    longer.map(|(_, price)| price)
}

/// Models that cost the same.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Row {
    /// The ids that the list itself gives.
    pub ids: Vec<String>,
    /// Ids that it gives only behind a prefix, such as `vertex_ai/`.
    pub bare_ids: Vec<String>,
    /// `None` if the list names these models and gives them no price. No other list may then.
    pub tariffs: Option<Tariffs>,
}

impl Row {
    /// A row for one id.
    pub fn new(id: &str, tariffs: Option<Tariffs>) -> Self {
        Self { ids: vec![id.to_owned()], bare_ids: Vec::new(), tariffs }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_rate_is_stored_to_the_picodollar(picodollars in 0..1_000_000_000_000_u64) {
            let json = serde_json::to_string(&PerToken(picodollars)).unwrap();
            prop_assert_eq!(serde_json::from_str::<PerToken>(&json).unwrap(), PerToken(picodollars));
        }
    }
}

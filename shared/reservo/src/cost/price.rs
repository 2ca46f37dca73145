//! What one model charges.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut, Range};

use serde::{Deserialize, Serialize};

use super::{Cost, Money, Usage};
use crate::clock::Timestamp;

/// The price of one token. As a number, it is dollars for a million, as price lists give it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct TokenRate(Money);

impl TokenRate {
    /// A rate as price lists give it. It is exact to a millionth of a dollar per million tokens.
    pub const fn per_million(price: Money) -> Self {
        Self(Money::from_picodollars(price.picodollars() / 1_000_000))
    }

    /// The price of this many tokens.
    pub const fn of(self, tokens: u64) -> Money {
        self.0.times(tokens)
    }
}

impl From<f64> for TokenRate {
    /// A float is off by far less than a picodollar, so rounding gives the decimal that was written.
    fn from(per_million: f64) -> Self {
        Self(Money::from_picodollars((per_million * 1e6).round() as u128))
    }
}

impl From<TokenRate> for f64 {
    fn from(rate: TokenRate) -> Self {
        rate.0.picodollars() as f64 / 1e6
    }
}

/// The five rates of a call whose prompt is over some length. Cache rates are no fixed multiple of
/// the input rate, and some models have none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub struct Band {
    /// It prices the whole of a call whose prompt has more tokens than this.
    pub above: u64,
    /// For tokens that are read with no cache.
    pub input: TokenRate,
    /// For tokens that are written.
    pub output: TokenRate,
    /// For tokens read from the cache.
    pub cache_read: Option<TokenRate>,
    /// For tokens cached for five minutes.
    pub cache_write_5m: Option<TokenRate>,
    /// For tokens cached for an hour.
    pub cache_write_1h: Option<TokenRate>,
}

impl Band {
    /// Rates for a prompt of any length, with none for the cache.
    pub fn new(input: TokenRate, output: TokenRate) -> Self {
        Self {
            above: 0,
            input,
            output,
            cache_read: None,
            cache_write_5m: None,
            cache_write_1h: None,
        }
    }

    fn cost(&self, usage: &Usage) -> Cost {
        let cached = |rate: Option<TokenRate>, tokens| match rate {
            _ if tokens == 0 => Cost::default(),
            Some(rate) => rate.of(tokens).into(),
            None => Cost::UNKNOWN,
        };
        Cost::from(self.input.of(usage.input) + self.output.of(usage.output))
            + cached(self.cache_read, usage.cache_read)
            + cached(self.cache_write_5m, usage.cache_write_5m)
            + cached(self.cache_write_1h, usage.cache_write_1h)
    }
}

/// All that one model charges. It dereferences to its base band, so `price.input` is the ordinary rate.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Price {
    /// The rates of an ordinary call.
    pub base: Band,
    /// The rates of longer prompts, from the shortest to the longest.
    #[serde(default)]
    pub long_prompts: Vec<Band>,
    /// Its prices under other tariffs: `batch`, `flex`, `priority`, `fast` or `us`, or several of
    /// those joined by `+`, in that order.
    #[serde(default)]
    pub tiers: BTreeMap<String, Price>,
    /// The lower rates that it has at some times of the week.
    pub off_peak: Option<OffPeak>,
}

/// Rates for some times of the week.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct OffPeak {
    /// When they hold, in minutes since Monday 00:00 UTC.
    pub minutes: Vec<Range<u16>>,
    /// The rates then.
    pub band: Band,
}

impl OffPeak {
    fn holds_at(&self, at: Timestamp) -> bool {
        const DAY: i64 = 24 * 60;
        // Unix time began on a Thursday.
        let minute = (at.as_second().div_euclid(60) + 3 * DAY).rem_euclid(7 * DAY) as u16;
        self.minutes.iter().any(|minutes| minutes.contains(&minute))
    }
}

impl Price {
    /// A price with one band, and no cache rates.
    pub fn new(input: TokenRate, output: TokenRate) -> Self {
        Band::new(input, output).into()
    }

    /// The course's fixed list price, which does not follow the provider's.
    pub fn course() -> Self {
        let cents = |per_million| TokenRate::per_million(Money::from_cents(per_million));
        Self::from(Band {
            cache_read: Some(cents(30)),
            cache_write_5m: Some(cents(375)),
            cache_write_1h: Some(cents(600)),
            ..Band::new(cents(300), cents(1500))
        })
    }

    /// What one call cost. Tokens of a kind that has no rate make it "at least", and so does a
    /// price that depends on the hour.
    pub fn cost(&self, usage: &Usage) -> Cost {
        self.cost_at(usage, None)
    }

    pub(super) fn cost_at(&self, usage: &Usage, at: Option<Timestamp>) -> Cost {
        match (&self.off_peak, at) {
            (Some(off_peak), Some(at)) if off_peak.holds_at(at) => off_peak.band.cost(usage),
            (Some(off_peak), None) if usage.total() > 0 => {
                off_peak.band.cost(usage) + Cost::UNKNOWN
            }
            _ => {
                let long = self.long_prompts.iter().rfind(|band| usage.prompt() > band.above);
                long.unwrap_or(&self.base).cost(usage)
            }
        }
    }
}

impl From<Band> for Price {
    fn from(base: Band) -> Self {
        Self { base, long_prompts: Vec::new(), tiers: BTreeMap::new(), off_peak: None }
    }
}

impl Deref for Price {
    type Target = Band;

    fn deref(&self) -> &Band {
        &self.base
    }
}

impl DerefMut for Price {
    fn deref_mut(&mut self) -> &mut Band {
        &mut self.base
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_rate_is_stored_to_the_picodollar(picodollars in 0..1_000_000_000_000_u64) {
            let rate = TokenRate(Money::from_picodollars(picodollars.into()));
            let json = serde_json::to_string(&rate).unwrap();
            prop_assert_eq!(serde_json::from_str::<TokenRate>(&json).unwrap(), rate);
        }
    }
}

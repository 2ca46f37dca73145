//! What a model charges.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use super::{COURSE_MODEL, Cost, Money, Usage};
use crate::clock::Timestamp;
use crate::log::{Charge, Event, EventKind};

/// The price of one token.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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

/// A model's five rates. Cache rates are no fixed multiple of the input rate, and some models
/// have none.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Price {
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
    /// The price of the whole call when its prompt has more than this many tokens.
    pub long_prompt: Option<(u64, Box<Price>)>,
    /// Its prices under other tariffs: `batch`, `flex`, `priority`, `fast` or `us`, or several of
    /// those joined by `+`, in that order.
    pub tiers: BTreeMap<String, Price>,
    /// The lower price that it has at some times of the week.
    pub off_peak: Option<Box<OffPeak>>,
}

/// A price for some times of the week.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OffPeak {
    /// When it holds, in minutes since Monday 00:00 UTC.
    pub minutes: Vec<Range<u16>>,
    /// The price then.
    pub price: Price,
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
    /// A price with no cache rates.
    pub fn new(input: TokenRate, output: TokenRate) -> Self {
        Self {
            input,
            output,
            cache_read: None,
            cache_write_5m: None,
            cache_write_1h: None,
            long_prompt: None,
            tiers: BTreeMap::new(),
            off_peak: None,
        }
    }

    /// The course's fixed list price, which does not follow the provider's.
    pub fn course() -> Self {
        let cents = |per_million| TokenRate::per_million(Money::from_cents(per_million));
        Self {
            cache_read: Some(cents(30)),
            cache_write_5m: Some(cents(375)),
            cache_write_1h: Some(cents(600)),
            ..Self::new(cents(300), cents(1500))
        }
    }

    /// What one call cost. Tokens of a kind that has no rate make it "at least", and so does a
    /// price that depends on the hour.
    pub fn cost(&self, usage: &Usage) -> Cost {
        self.cost_at(usage, None)
    }

    fn cost_at(&self, usage: &Usage, at: Option<Timestamp>) -> Cost {
        match (&self.off_peak, at) {
            (Some(off_peak), Some(at)) if off_peak.holds_at(at) => {
                return off_peak.price.cost(usage);
            }
            (Some(off_peak), None) if usage.total() > 0 => {
                return off_peak.price.cost(usage) + Cost::UNKNOWN;
            }
            _ => {}
        }
        if let Some((threshold, price)) = &self.long_prompt
            && usage.prompt() > *threshold
        {
            return price.cost(usage);
        }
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

/// Prices by exact model id. A prefix is no match: `gpt-4o-mini` does not cost what `gpt-4o` does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PriceList {
    name: String,
    prices: HashMap<String, Price>,
}

impl PriceList {
    /// An empty list. Reports quote `name`, so it should say whose prices they are, and of when.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), prices: HashMap::default() }
    }

    /// [`Price::course`] for [`COURSE_MODEL`], and nothing else.
    pub fn course() -> Self {
        Self::new("the course's fixed list price").with(COURSE_MODEL, Price::course())
    }

    /// Sets the price of `model`.
    pub fn with(mut self, model: impl Into<String>, price: Price) -> Self {
        self.prices.insert(model.into(), price);
        self
    }

    /// Whose prices these are.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The price of exactly this model.
    pub fn get(&self, model: &str) -> Option<&Price> {
        self.prices.get(model)
    }

    /// What one call cost. With no usage or no price it is unknown, unless no token was used.
    pub fn cost(&self, model: &str, usage: Option<&Usage>) -> Cost {
        self.cost_at_tier(model, None, usage)
    }

    /// The same under a [tier](Price::tiers). One that has no rates of its own has no price: it may
    /// be cheaper than the standard one, which is then not even a lower bound.
    pub fn cost_at_tier(&self, model: &str, tier: Option<&str>, usage: Option<&Usage>) -> Cost {
        self.cost_of(Charge { model, usage: usage.copied(), tier, unaccounted: None, at: None })
    }

    /// What an event of a log was billed, or `None` if it is of a kind that has no cost.
    pub fn cost_of_event(&self, event: &Event) -> Option<Cost> {
        match &event.kind {
            EventKind::ModelCall(call) => Some(self.cost_of(call.charge(event.ts))),
            EventKind::ExtraUsage(extra) => Some(self.cost_of(extra.charge(event.ts))),
            _ => None,
        }
    }

    /// What one charge comes to. Reports, bills and budgets all ask here, so they agree.
    pub(crate) fn cost_of(
        &self,
        Charge { model, usage, tier, unaccounted, at }: Charge<'_>,
    ) -> Cost {
        let price =
            self.get(model).and_then(|price| tier.map_or(Some(price), |t| price.tiers.get(t)));
        let cost = match (price, usage) {
            (Some(price), Some(usage)) => price.cost_at(&usage, at),
            (None, Some(usage)) if usage.total() == 0 => Cost::default(),
            _ => Cost::UNKNOWN,
        };
        if unaccounted.is_some() { cost + Cost::UNKNOWN } else { cost }
    }
}

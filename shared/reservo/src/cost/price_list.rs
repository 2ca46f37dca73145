//! The prices of many models.

use foldhash::HashMap;
use serde::Deserialize;

use super::{COURSE_MODEL, Cost, Price, Usage};
use crate::log::{Charge, Event};

/// Prices by exact model id. A prefix is no match: `gpt-4o-mini` does not cost what `gpt-4o` does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PriceList {
    name: String,
    /// `None` for a model that is listed with no price, which no other list may then give it.
    listed: HashMap<String, Option<Price>>,
    implied: HashMap<String, Option<Price>>,
}

impl PriceList {
    /// An empty list. Reports quote `name`, so it should say whose prices they are, and of when.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), listed: HashMap::default(), implied: HashMap::default() }
    }

    /// [`Price::course`] for [`COURSE_MODEL`], and nothing else.
    pub fn course() -> Self {
        Self::new("the course's fixed list price").with(COURSE_MODEL, Price::course())
    }

    /// The list prices of Anthropic's, OpenAI's, Gemini's and DeepSeek's models, with their Bedrock,
    /// Vertex and Azure ids, as of the date in the list's [name](Self::name).
    pub fn built_in() -> Self {
        #[derive(Deserialize)]
        struct Table {
            date: String,
            rows: Vec<Row>,
        }
        #[derive(Deserialize)]
        struct Row {
            listed: Vec<String>,
            implied: Vec<String>,
            price: Option<Price>,
        }
        let table: Table =
            serde_json::from_str(include_str!("table.json")).expect("a test reads the table");
        let mut list = Self::new(format!("built-in list prices of {}", table.date));
        for Row { listed, implied, price } in table.rows {
            list.listed.extend(listed.into_iter().map(|id| (id, price.clone())));
            list.implied.extend(implied.into_iter().map(|id| (id, price.clone())));
        }
        list
    }

    /// Sets the price of `model`, or with `None` says that it has none.
    pub fn with(mut self, model: impl Into<String>, price: impl Into<Option<Price>>) -> Self {
        self.listed.insert(model.into(), price.into());
        self
    }

    /// Sets a price that holds only if no list has one of its own for `model`. So a price that is
    /// implied by `azure/gpt-4o` never replaces that of `gpt-4o`.
    pub fn with_implied(mut self, model: impl Into<String>, price: Option<Price>) -> Self {
        self.implied.insert(model.into(), price);
        self
    }

    /// These prices, and those of `other` for the models that this list lacks.
    pub fn or(self, mut other: Self) -> Self {
        other.listed.extend(self.listed);
        other.implied.extend(self.implied);
        Self { name: format!("{}, or else {}", self.name, other.name), ..other }
    }

    /// Whose prices these are.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The price of exactly this model.
    pub fn get(&self, model: &str) -> Option<&Price> {
        self.listed.get(model).or_else(|| self.implied.get(model))?.as_ref()
    }

    /// What one call cost. With no usage or no price it is unknown, unless no token was used.
    pub fn cost(&self, model: &str, usage: Option<&Usage>) -> Cost {
        self.cost_at_tier(model, None, usage)
    }

    /// What one call cost under a [tier](Price::tiers). One that has no rates of its own has no
    /// price: it may be cheaper than the standard one, which is then not even a lower bound.
    pub fn cost_at_tier(&self, model: &str, tier: Option<&str>, usage: Option<&Usage>) -> Cost {
        self.cost_of(Charge { tier, ..Charge::new(model, usage.copied(), None) })
    }

    /// What an event of a log was billed, or `None` if it is of a kind that has no cost.
    pub fn cost_of_event(&self, event: &Event) -> Option<Cost> {
        event.charge().map(|charge| self.cost_of(charge))
    }

    /// What one charge comes to. Reports, bills and budgets all ask here, so they agree.
    pub(crate) fn cost_of(&self, charge: Charge<'_>) -> Cost {
        let price = self.get(charge.model);
        let price = charge.tier.map_or(price, |tier| price?.tiers.get(tier));
        let cost = match (price, charge.usage) {
            (Some(price), Some(usage)) if charge.cache_unknown && price.cache_read.is_some() => {
                price.cost_at(&usage, charge.at).or_less()
            }
            (Some(price), Some(usage)) => price.cost_at(&usage, charge.at),
            (None, Some(usage)) if usage.total() == 0 => Cost::default(),
            _ => Cost::UNKNOWN,
        };
        if charge.unaccounted.is_some() { cost + Cost::UNKNOWN } else { cost }
    }
}

//! The run log, and what it may keep.

use std::sync::Arc;

use nexo::Settings;
use reservo::Monitor;
use reservo::log::{Content, LogFile};
use serde_json::Value;

/// More than any price, and far less than a card's number.
const MOST_CENTS: u64 = 100_000_000;

/// `Monitor::new` gives run ids that no restart will give again.
pub fn monitor(settings: &Settings) -> Monitor {
    let log = LogFile::append(&settings.log).content(content());
    Monitor::new(settings.prices.clone()).clock(settings.clock.clone()).sink(Arc::new(log))
}

/// Only what support needs. Each value is tested, since the model can put anything in any field.
fn content() -> Content {
    Content::allowlist()
        .allow("customer_id", |id| is_id(id, "C-"))
        .allow("receipt", |id| is_id(id, "R-"))
        .allow("amount_cents", |cents| cents.as_u64().is_some_and(|cents| cents < MOST_CENTS))
}

fn is_id(value: &Value, prefix: &str) -> bool {
    let digits = value.as_str().and_then(|id| id.strip_prefix(prefix));
    digits.is_some_and(|digits| digits.parse::<u32>().is_ok())
}

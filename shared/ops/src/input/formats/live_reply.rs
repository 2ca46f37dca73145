//! The tokens of a reply that has just arrived, by the same rules as those of a stored one.

use reservo::cost::Usage;
use reservo::log::ExtraUsage;

use super::usage::Billed;
use crate::input::json::Tape;

/// What the reply in `body` was billed for: the call itself, and anything beside it.
/// Counts that cannot be read are unknown, which is no reason to throw the turn away.
pub(crate) fn tokens_of_reply(body: &str, model: &str) -> (Option<Usage>, Vec<ExtraUsage>) {
    let mut tape = Tape::default();
    let billed = tape.parse(body.as_bytes()).ok().and_then(|json| Billed::of(json, model).ok());
    billed.map(|billed| (billed.usage, billed.extras)).unwrap_or_default()
}

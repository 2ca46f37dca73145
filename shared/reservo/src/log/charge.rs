//! The two kinds of event that cost money, seen as one.

use super::{Event, EventKind, ExtraUsage, ModelCall};
use crate::clock::Timestamp;
use crate::values::Usage;

/// What a [`ModelCall`] or an [`ExtraUsage`] is billed by.
#[derive(Clone, Copy)]
pub(crate) struct Charge<'a> {
    pub model: &'a str,
    pub usage: Option<Usage>,
    pub tier: Option<&'a str>,
    pub unaccounted: Option<&'a str>,
    pub cache_unknown: bool,
    pub is_broken_stream: bool,
    pub at: Option<Timestamp>,
}

impl<'a> Charge<'a> {
    /// A charge at the standard tier, for `usage` and nothing more.
    pub fn new(model: &'a str, usage: Option<Usage>, at: Option<Timestamp>) -> Self {
        Self {
            model,
            usage,
            tier: None,
            unaccounted: None,
            cache_unknown: false,
            is_broken_stream: false,
            at,
        }
    }
}

impl Event {
    pub(crate) fn charge(&self) -> Option<Charge<'_>> {
        match &self.kind {
            EventKind::ModelCall(call) => Some(call.charge(self.ts)),
            EventKind::ExtraUsage(extra) => Some(extra.charge(self.ts)),
            _ => None,
        }
    }
}

impl ModelCall {
    pub(crate) fn charge(&self, at: Option<Timestamp>) -> Charge<'_> {
        let (tier, unaccounted) = (self.tier.as_deref(), self.unaccounted.as_deref());
        let charge = Charge::new(&self.model, self.usage, at);
        Charge { tier, unaccounted, cache_unknown: self.cache_unknown, ..charge }
    }
}

impl ExtraUsage {
    pub(crate) fn charge(&self, at: Option<Timestamp>) -> Charge<'_> {
        let (tier, unaccounted) = (self.tier.as_deref(), self.unaccounted.as_deref());
        let charge = Charge::new(&self.model, Some(self.usage), at);
        Charge { tier, unaccounted, is_broken_stream: self.is_broken_stream, ..charge }
    }
}

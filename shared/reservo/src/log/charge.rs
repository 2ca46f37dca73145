//! The two kinds of event that cost money, seen as one.

use super::{ExtraUsage, ModelCall};
use crate::clock::Timestamp;
use crate::values::Usage;

/// What a [`ModelCall`] or an [`ExtraUsage`] is billed by.
#[derive(Clone, Copy)]
pub(crate) struct Charge<'a> {
    pub model: &'a str,
    pub usage: Option<Usage>,
    pub tier: Option<&'a str>,
    pub unaccounted: Option<&'a str>,
    pub at: Option<Timestamp>,
}

impl ModelCall {
    pub(crate) fn charge(&self, at: Option<Timestamp>) -> Charge<'_> {
        let (tier, unaccounted) = (self.tier.as_deref(), self.unaccounted.as_deref());
        Charge { model: &self.model, usage: self.usage, tier, unaccounted, at }
    }
}

impl ExtraUsage {
    pub(crate) fn charge(&self, at: Option<Timestamp>) -> Charge<'_> {
        let (tier, unaccounted) = (self.tier.as_deref(), self.unaccounted.as_deref());
        Charge { model: &self.model, usage: Some(self.usage), tier, unaccounted, at }
    }
}

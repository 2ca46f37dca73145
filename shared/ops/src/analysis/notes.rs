//! What a reader must know before trusting the figures.

use std::collections::BTreeMap;

use reservo::cost::{Cost, Usage};
use reservo::signals::Signals;

use super::Report;
use crate::words::{self, count};
use reservo::text::clip;

impl Report<'_> {
    /// A sentence each.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let (unanswered @ 1.., Some(_)) = (self.tool_calls_without_result, self.tool_errors) {
            notes.push(format!("No result is on record for {}.", count(unanswered, "tool call")));
        }
        if let absent @ 1.. = self.signals.judged_absent_runs() {
            let runs = count(absent, "run");
            notes
                .push(format!("Left out the verdicts on {runs} with no other event in the input."));
        }
        notes.extend(cost_gaps(self.signals));
        if self.cost.is_some_and(Cost::may_be_less) {
            let note = "Some spans do not say which tokens came from the cache, so each of those \
                        calls cost at most what is counted.";
            notes.push(note.to_owned());
        }
        if self.usage.is_some_and(|usage| usage.estimated) {
            notes.push("Tokens are estimated from characters, and so is the cost.".to_owned());
        }
        notes.extend(self.coverage.notes());
        notes
    }
}

/// Each reason why the cost of `signals` is only "at least", as a sentence.
pub fn cost_gaps(signals: &Signals) -> Vec<String> {
    let mut unpriced = Vec::new();
    let mut left_out = BTreeMap::<String, Vec<_>>::new();
    for (id, model) in signals.models() {
        let has_price = signals.prices().cost(id, Some(&Usage::new(1, 1))).exact().is_some();
        if model.unpriced && (!has_price || model.unpriced_tiers.is_empty()) {
            unpriced.push(words::name(id));
        }
        let tiers = model.unpriced_tiers.iter();
        let tiers = tiers
            .map(|tier| format!("tokens at the tier `{}`, which has no price", words::name(tier)));
        for what in tiers.chain(model.unaccounted.iter().map(|what| clip(what, 300))) {
            left_out.entry(what).or_default().push(words::name(id));
        }
    }

    let mut notes = Vec::new();
    if !unpriced.is_empty() {
        notes.push(format!(
            "No price for tokens of {}. Add --prices built-in --prices FILE, where FILE is JSON that \
             gives each id its input_cost_per_token and output_cost_per_token: see docs/prices.md.",
            words::list(unpriced, 3)
        ));
    }
    for (what, models) in left_out {
        notes.push(format!("The cost leaves out {what} ({}).", words::list(models, 3)));
    }
    let uncounted = signals.models().values().map(|model| model.calls_without_usage).sum();
    if uncounted > 0 && signals.usage().is_some() {
        let calls = count(uncounted, "model call");
        notes.push(format!("The tokens and cost of {calls} are not on record."));
    }
    notes
}

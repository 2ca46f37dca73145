//! What a reader must know before trusting the figures.

use super::Report;
use crate::words::{self, count};

impl Report<'_> {
    /// A sentence each.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let skipped @ 1.. = self.coverage.skipped_lines {
            notes.push(format!("Skipped {}.", count(skipped, "damaged line")));
        }
        if let repeated @ 1.. = self.runs.repeated_ids {
            let ids = count(repeated, "run id");
            notes
                .push(format!("{ids} started more than once. Runs that share an id count as one."));
        }
        if let (unanswered @ 1.., Some(_)) = (self.tool_calls_without_result, self.tool_errors) {
            notes.push(format!("No result is on record for {}.", count(unanswered, "tool call")));
        }
        let unpriced = words::list(self.unpriced_models.iter().map(words::name), 3);
        if !unpriced.is_empty() {
            notes.push(format!("No price for tokens of {unpriced}: see --prices."));
        }
        if let Some(usage) = self.usage {
            if let uncounted @ 1.. = self.model_calls_without_usage {
                let calls = count(uncounted, "model call");
                notes.push(format!("The tokens and cost of {calls} are not on record."));
            }
            if usage.estimated {
                notes.push("Tokens are estimated from characters, and so is the cost.".to_owned());
            }
        }
        notes.extend(self.coverage.notes.iter().cloned());
        notes
    }
}

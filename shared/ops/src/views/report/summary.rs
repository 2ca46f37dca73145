//! The sentences that the text and the page have in common.

use reservo::log::{Circuit, ErrorKind};
use reservo::signals::{Latencies, ToolSignals};

use super::Report;
use crate::views::words::{self, count, number};

impl Report<'_> {
    /// How many runs there were, when, and in what format.
    pub(super) fn scope(&self) -> String {
        let runs = count(self.signals.run_count(), "run");
        let period = self.runs.period.map(|(from, to)| format!(", {}", words::period(from, to)));
        format!("{runs}{} ({})", period.unwrap_or_default(), self.folded.formats.join(", "))
    }

    /// How many runs got how far, leaving out the stages that are not on record.
    pub(super) fn funnel(&self) -> Vec<(&'static str, u64)> {
        let checked = self.outcomes.checked() > 0;
        let stages = [
            ("started", Some(self.signals.run_count())),
            ("completed", self.runs.endings.as_ref().map(|endings| endings.completed)),
            ("valid", self.runs.valid.filter(|_| checked)),
            ("verified", checked.then_some(self.outcomes.succeeded)),
        ];
        stages.into_iter().filter_map(|(stage, runs)| Some((stage, runs?))).collect()
    }

    /// The runs that are neither a success nor a failure yet.
    pub(super) fn unsettled(&self) -> Option<String> {
        let runs = [(self.outcomes.in_review, "in review"), (self.outcomes.unchecked, "unchecked")];
        let some = runs.into_iter().filter(|&(runs, _)| runs > 0);
        let parts: Vec<_> = some.map(|(runs, state)| format!("{} {state}", number(runs))).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    /// pass^k for the first few k, which tell the most.
    pub(super) fn pass_hat_k(&self) -> Vec<(u64, f64)> {
        let max_k = self.trials.max_k();
        let shown = if max_k <= 4 { [1, 2, 3, 4] } else { [1, 2, 4, max_k.min(8)] };
        shown.into_iter().filter_map(|k| Some((k, self.trials.pass_hat_k(k)?))).collect()
    }

    /// What retries and breakers did, if they did anything.
    pub(super) fn resilience(&self) -> Option<String> {
        let sum = |of: &dyn Fn(&ToolSignals) -> u64| {
            self.signals.tools().values().map(of).fold(0, u64::saturating_add)
        };
        let entered = |state| sum(&|tool| tool.breaker_changes.get(&state).map_or(0, |&n| n));
        let refused =
            sum(&|tool| tool.errors_by_kind.get(&ErrorKind::CircuitOpen).map_or(0, |&n| n));
        let mut parts = Vec::new();
        for (of, retries, wait_ms) in [
            ("tool retry", sum(&|tool| tool.retries), sum(&|tool| tool.retry_wait_ms)),
            ("model retry", self.signals.model_retries(), self.signals.model_retry_wait_ms()),
        ] {
            if retries > 0 {
                parts.push(format!("{} waited {}", count(retries, of), words::duration(wait_ms)));
            }
        }
        let changes = [("opened", entered(Circuit::Open)), ("closed", entered(Circuit::Closed))];
        let changes = changes.into_iter().filter(|&(_, how_often)| how_often > 0);
        let changes: Vec<_> =
            changes.map(|(did, how_often)| format!("{did} {}", times(how_often))).collect();
        if !changes.is_empty() {
            parts.push(format!("breakers {}", changes.join(", ")));
        }
        if refused > 0 {
            parts.push(format!("{} refused", count(refused, "call")));
        }
        (!parts.is_empty()).then(|| parts.join("; "))
    }

    /// What a reader must know before trusting the figures.
    pub(super) fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        if self.folded.skipped_lines > 0 {
            let lines = count(self.folded.skipped_lines, "damaged line");
            caveats.push(format!("Skipped {lines}."));
        }
        if self.runs.repeated_ids > 0 {
            caveats.push(format!(
                "{} started more than once. Runs that share an id count as one.",
                count(self.runs.repeated_ids, "run id")
            ));
        }
        if let unanswered @ 1.. = self.calls_without_result()
            && self.sees_results()
        {
            let calls = count(unanswered, "tool call");
            caveats.push(format!("No result is on record for {calls}."));
        }
        let unpriced = words::list(self.unpriced_models().map(words::name), 3);
        if !unpriced.is_empty() {
            caveats.push(format!("No price for tokens of {unpriced}: see --prices."));
        }
        if let Some(usage) = self.signals.usage() {
            if let uncounted @ 1.. = self.calls_without_usage() {
                let calls = count(uncounted, "model call");
                caveats.push(format!("The tokens and cost of {calls} are not on record."));
            }
            if usage.estimated {
                caveats
                    .push("Tokens are estimated from characters, and so is the cost.".to_owned());
            }
        }
        caveats.extend(self.folded.notes.iter().cloned());
        caveats
    }

    pub(super) fn unpriced_models(&self) -> impl Iterator<Item = &str> {
        let models = self.signals.models().iter();
        models.filter(|(_, model)| model.unpriced).map(|(id, _)| id.as_str())
    }

    pub(super) fn calls_without_result(&self) -> u64 {
        self.signals.tools().values().map(|tool| tool.calls.saturating_sub(tool.results)).sum()
    }

    pub(super) fn calls_without_usage(&self) -> u64 {
        self.signals.models().values().map(|model| model.calls_without_usage).sum()
    }
}

/// p50, p95 and p99.
pub fn percentiles(latencies: &Latencies) -> [Option<u64>; 3] {
    [50, 95, 99].map(|percent| latencies.percentile(percent))
}

fn times(how_often: u64) -> String {
    if how_often == 1 { "once".to_owned() } else { count(how_often, "time") }
}

//! What the input can and cannot say, whichever of its runs are looked at.

use reservo::cost::Cost;
use reservo::signals::{Gaps, Rate, RateRange, Scope};

use crate::input::{Folded, Format};
use crate::words::count;

pub struct Coverage {
    pub formats: Vec<&'static str>,
    pub skipped_lines: u64,
    /// How many ids were used by several runs, which were told apart.
    pub reused_ids: u64,
    /// The readers' caveats, a sentence each.
    caveats: Vec<String>,
    pub(super) gaps: Gaps,
    /// Response bodies and streams hold calls and never their results, so they cannot say that none failed.
    has_results: bool,
    /// A conversation holds the turns that came, and no request that failed.
    has_requests: bool,
}

impl Coverage {
    pub fn of(folded: &Folded) -> Self {
        let conversations =
            [Format::Conversations, Format::TauBench, Format::Tau2].map(Format::name);
        let replies = [Format::Responses, Format::Stream].map(Format::name);
        Self {
            formats: folded.formats.clone(),
            skipped_lines: folded.skipped_lines,
            reused_ids: folded.reused_ids,
            caveats: folded.notes.clone(),
            gaps: folded.signals.gaps().clone(),
            has_requests: !folded.formats.iter().all(|it| conversations.contains(it)),
            has_results: !folded.formats.iter().all(|it| replies.contains(it)),
        }
    }

    /// What the readers left out, and then their caveats, a sentence each.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let effect = if self.has_lost_events() {
            " Each could have been a failure or a bill: for exact rates and costs, repair or remove it."
        } else {
            ""
        };
        let skipped = (self.skipped_lines > 0)
            .then(|| format!("Skipped {}.{effect}", count(self.skipped_lines, "damaged line")));
        skipped
            .into_iter()
            .chain(self.gaps.reasons().map(str::to_owned))
            .chain(self.caveats.clone())
    }

    /// Whether damaged lines widen the rates.
    pub fn has_lost_events(&self) -> bool {
        self.gaps.lost_events() > 0
    }

    /// A cost that was `seen`, as far as it is known. `None` if no part of it is.
    pub(super) fn cost(&self, seen: Cost) -> Option<Cost> {
        Some(self.gaps.cost(seen)).filter(|&cost| cost != Cost::UNKNOWN)
    }

    /// So many failed requests to a model, if the input could have shown one.
    pub(super) fn model_failures(&self, failures: u64) -> Option<u64> {
        (self.has_requests || failures > 0).then_some(failures)
    }

    /// So many failed tool calls out of so many, if the input could have shown a failure.
    pub(super) fn tool_errors(&self, errors: u64, calls: u64) -> Option<Rate> {
        self.has_results.then_some(Rate::new(errors, calls))
    }

    /// The [tool errors](Self::tool_errors), and how far the gaps could move them.
    pub(super) fn tool_error_range(&self, errors: u64, calls: u64) -> Option<RateRange> {
        self.tool_errors(errors, calls).map(|seen| self.gaps.range(Scope::Tools, seen))
    }
}

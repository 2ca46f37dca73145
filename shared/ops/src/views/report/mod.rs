//! The report: worked out once, then written as text, JSON or HTML.

mod findings;
pub mod json;
mod outage;
mod runs;
mod summary;
pub mod text;
mod timeline;

use std::cmp::Reverse;

use reservo::log::ErrorKind;
use reservo::outcome::{Tally, Trials};
use reservo::signals::{Latencies, Signals, ToolSignals};

use self::outage::Outage;
use self::runs::Runs;
use crate::input::Folded;

/// What every format shows. It goes over the runs a fixed number of times, and copies none.
pub struct Report<'a> {
    folded: &'a Folded,
    signals: &'a Signals,
    runs: Runs<'a>,
    run_latencies: Latencies,
    outcomes: Tally,
    trials: Trials,
    /// The worst first.
    outages: Vec<Outage<'a>>,
}

impl<'a> Report<'a> {
    pub fn new(folded: &'a Folded) -> Self {
        let signals = &folded.signals;
        let ((runs, outages), (run_latencies, outcomes, trials)) = rayon::join(
            || {
                let runs = Runs::of(signals);
                let outages = outage::find(signals, runs.endings.is_some());
                (runs, outages)
            },
            || (signals.run_latencies(), signals.outcomes(), signals.trials()),
        );
        Self { folded, signals, runs, run_latencies, outcomes, trials, outages }
    }

    /// The tools: those that were down first, then by errors, then by calls.
    fn tools(&self) -> Vec<(&'a str, &'a ToolSignals)> {
        let mut tools: Vec<_> = self.signals.tools().iter().map(|(n, t)| (n.as_str(), t)).collect();
        tools.sort_by_cached_key(|&(name, tool)| {
            Reverse((self.was_down(name), tool.errors, tool.calls))
        });
        tools
    }

    fn was_down(&self, tool: &str) -> bool {
        self.outages.iter().any(|outage| outage.tool == tool)
    }
}

/// A tool's errors by kind, unless none of them names one.
fn named_errors(tool: &ToolSignals) -> Option<impl Iterator<Item = (ErrorKind, u64)>> {
    let kinds = &tool.errors_by_kind;
    let any_named = kinds.keys().any(|&kind| kind != ErrorKind::Other);
    any_named.then(|| kinds.iter().map(|(&kind, &count)| (kind, count)))
}

/// Whether a tool's retries are on record. With no `retry` event, only its attempts can show that
/// there were none.
fn retries_are_known(tool: &ToolSignals) -> bool {
    tool.retries > 0 || tool.attempts.is_some_and(|attempts| attempts <= tool.latencies.count())
}

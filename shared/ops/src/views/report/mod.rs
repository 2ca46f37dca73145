//! The report: worked out once, then written as text, JSON or HTML.

mod findings;
pub mod html;
pub mod json;
mod outage;
mod runs;
mod summary;
pub mod text;
mod timeline;

use std::cmp::Reverse;

use reservo::log::ErrorKind;
use reservo::outcome::{Tally, Trials};
use reservo::signals::{Latencies, ModelSignals, Signals, ToolSignals};

use self::outage::Outage;
use self::runs::Runs;
use super::words;
use crate::input::{Folded, Format};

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
                let mut runs = Runs::of(signals);
                let outages = outage::find(signals, runs.endings.is_some());
                if let Some(worst) = outages.first() {
                    runs.name_victims(signals, worst);
                }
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

    /// The models, the costliest first.
    fn models(&self) -> Vec<(&'a String, &'a ModelSignals)> {
        let mut models: Vec<_> = self.signals.models().iter().collect();
        models.sort_by_key(|(_, model)| Reverse((model.cost.at_least(), model.calls)));
        models
    }

    /// Response bodies hold calls and never their results, so they cannot say that none failed.
    fn sees_results(&self) -> bool {
        self.folded.formats != [Format::Responses.name()]
    }

    /// A tool's errors and their rate, for a table.
    fn error_cells(&self, tool: &ToolSignals) -> [String; 2] {
        let cells = [words::number(tool.errors), tool.failure_rate().percent()];
        cells.map(|cell| if self.sees_results() { cell } else { words::UNKNOWN.to_owned() })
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

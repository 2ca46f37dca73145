//! How far a figure would move if the same agent were given another batch.

use crate::outcome::Outcome;
use crate::signals::{Rate, RunSignals, Signals};

use super::Figure;

/// A share gets this many made-up observations of each kind before its variance is taken, after
/// Agresti and Coull. Otherwise ten successes in ten would look like certainty.
const PADDING: usize = 2;

/// A figure that is one sum over another, with each independent observation's part of both.
pub(super) struct Sample {
    parts: Vec<(f64, f64)>,
    is_share: bool,
    /// Whether the variance is at least what it would be if each call were independent. One tool
    /// may have few runs behind it, and clustering must not make it look surer than its calls do.
    has_floor: bool,
}

impl Sample {
    /// The observations behind `figure`. Calls are clustered by run: the ten failed calls of one
    /// loop are one piece of bad luck, not ten.
    pub(super) fn behind(figure: &Figure, signals: &Signals) -> Self {
        let by_run = |part: fn(&RunSignals) -> (f64, f64)| {
            signals.runs().map(|(_, run)| part(run)).collect::<Vec<_>>()
        };
        match figure {
            Figure::RunErrorRate => Self::of_rate(signals.run_error_rate()),
            Figure::SuccessRate => Self::of_rate(signals.outcomes().success_rate()),
            Figure::FailureRateOf(tool) => {
                let rates = signals.runs().map(|(_, run)| run.failure_rate_of(tool));
                let parts = rates.map(|rate| (rate.count as f64, rate.total as f64)).collect();
                Self { has_floor: true, ..Self::new(parts, true) }
            }
            Figure::ToolFailureRate => {
                Self::new(by_run(|run| (run.tool_errors as f64, run.tool_calls as f64)), true)
            }
            Figure::PassHatK(k) => {
                let chances = signals.trials().with_at_least(*k).chances(*k).unwrap_or_default();
                Self::new(chances.into_iter().map(|chance| (chance, 1.0)).collect(), true)
            }
            Figure::CostPerRun => Self::new(by_run(|run| (cost(run), 1.0)), false),
            Figure::CostPerSuccess => Self::new(by_run(|run| (cost(run), success(run))), false),
            Figure::Runs | Figure::P95 | Figure::Canary => Self::new(Vec::new(), false),
        }
    }

    pub(super) fn of_rate(rate: Rate) -> Self {
        Self::new((0..rate.total).map(|nth| (f64::from(nth < rate.count), 1.0)).collect(), true)
    }

    fn new(mut parts: Vec<(f64, f64)>, is_share: bool) -> Self {
        // Runs come in no particular order, and a sum of floats depends on its order.
        parts.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        Self { parts, is_share, has_floor: false }
    }

    /// The most calls that failed in one run, and the sample without that run, if it looped: its
    /// failures are several, and alone are over `share` of all calls.
    pub(super) fn without_loop(&self, share: f64) -> Option<(f64, Self)> {
        let (&(failed, _), rest) = self.parts.split_last()?;
        let is_loop = failed > 1.0 && failed > share * self.total();
        is_loop.then(|| (failed, Self { parts: rest.to_vec(), ..*self }))
    }

    /// The figure itself.
    pub(super) fn ratio(&self) -> f64 {
        self.parts.iter().map(|(above, _)| above).sum::<f64>() / self.total()
    }

    /// The lower sum.
    pub(super) fn total(&self) -> f64 {
        self.parts.iter().map(|(_, below)| below).sum()
    }

    /// Whether the figure is a share from 0 to 1, and not an amount.
    pub(super) fn is_share(&self) -> bool {
        self.is_share
    }

    /// How many observations add to the lower sum.
    pub(super) fn size(&self) -> usize {
        self.parts.iter().filter(|(_, below)| *below > 0.0).count()
    }

    /// The square of the figure's standard error. For a plain rate this is p(1 − p) / n.
    pub(super) fn variance(&self) -> f64 {
        let padding = [(0.0, 1.0), (1.0, 1.0)].repeat(if self.is_share { PADDING } else { 0 });
        let parts = || self.parts.iter().chain(&padding);
        let total: f64 = parts().map(|(_, below)| below).sum();
        let ratio = parts().map(|(above, _)| above).sum::<f64>() / total;
        let misses = parts().map(|(above, below)| above - ratio * below);
        let clustered = misses.map(|miss| miss * miss).sum::<f64>() / (total * total);
        if self.has_floor { clustered.max(ratio * (1.0 - ratio) / total) } else { clustered }
    }
}

fn cost(run: &RunSignals) -> f64 {
    run.cost.at_least().picodollars() as f64
}

fn success(run: &RunSignals) -> f64 {
    f64::from(run.outcome() == Some(Outcome::TaskSucceeded))
}

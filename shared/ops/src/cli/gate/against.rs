//! The runs that a gate compares with.

use std::path::PathBuf;

use anyhow::ensure;
use reservo::gate::{Figure, Gate, Tolerance};
use reservo::signals::Signals;

use super::values;
use crate::input::{Input, Moment, Options, parse_label};

const A_BASELINE: &str = "a_baseline";

#[derive(clap::Args)]
#[command(next_help_heading = "Against a baseline")]
#[command(group = clap::ArgGroup::new(A_BASELINE).multiple(true))]
pub struct Against {
    /// Runs to be no worse than, beyond sampling noise. Repeat it for several files.
    /// --since and --until do not apply to them
    #[arg(long, value_name = "PATH", group = A_BASELINE)]
    pub baseline: Vec<PathBuf>,

    /// The baseline is the runs with this label, in the same files unless --baseline names others.
    /// A --where of another label holds for both sides
    #[arg(long, value_name = "K=V", group = A_BASELINE, value_parser = parse_label)]
    baseline_where: Vec<(String, String)>,

    /// The baseline is the runs that started at or after this
    #[arg(long, value_name = "TIME", group = A_BASELINE)]
    baseline_since: Option<Moment>,

    /// The baseline is the runs that started before this
    #[arg(long, value_name = "TIME", group = A_BASELINE)]
    baseline_until: Option<Moment>,

    /// Compare only these, not every figure on record: success-rate, run-error-rate,
    /// tool-failure-rate[=TOOL], p95, cost-per-run, cost-per-success, pass-k=K, runs
    #[arg(long, value_name = "FIGURE", value_delimiter = ',', requires = A_BASELINE)]
    #[arg(value_parser = values::figure)]
    compare: Vec<Figure>,

    /// How many percentage points worse a rate may be, beyond the noise [default: 1]
    #[arg(long, value_name = "N", requires = A_BASELINE, value_parser = values::hundredths)]
    tolerance_points: Option<f64>,

    /// How many percent higher cost and p95 may be, beyond the noise [default: 10]
    #[arg(long, value_name = "N", requires = A_BASELINE, value_parser = values::hundredths)]
    tolerance_percent: Option<f64>,
}

impl Against {
    pub fn is_given(&self) -> bool {
        !self.baseline.is_empty() || self.selects()
    }

    /// Whether the baseline is only some of the runs in its files.
    pub fn selects(&self) -> bool {
        !self.baseline_where.is_empty() || self.baseline_since.or(self.baseline_until).is_some()
    }

    /// The baseline of the runs that `options` select from `input`.
    pub fn input(&self, input: &Input, options: &Options) -> anyhow::Result<Input> {
        let (since, until) = (self.baseline_since, self.baseline_until);
        ensure!(
            since.zip(until).is_none_or(|(since, until)| since.at < until.at),
            "--baseline-since must be earlier than --baseline-until"
        );
        let mut labels = options.labels.clone();
        labels.retain(|(name, _)| self.baseline_where.iter().all(|(own, _)| own != name));
        labels.extend(self.baseline_where.clone());
        // A baseline is mostly older than the runs, so their window would leave nothing of it.
        let options = Options { since, until, labels, ..options.clone() };
        match &self.baseline[..] {
            [] => Ok(input.with_options(options)),
            paths => Input::open(paths, &options),
        }
    }

    pub fn add_to<'a>(&self, gate: Gate<'a>, baseline: &'a Signals) -> Gate<'a> {
        let gate = gate.tolerance(Tolerance {
            absolute: self.tolerance_points.unwrap_or(Tolerance::default().absolute),
            relative: self.tolerance_percent.unwrap_or(Tolerance::default().relative),
        });
        if self.compare.is_empty() {
            return gate.no_worse_than(baseline);
        }
        self.compare.iter().cloned().fold(gate, |gate, figure| gate.no_worse_in(figure, baseline))
    }
}

//! The options that compare a canary with the runs beside it.

use anyhow::ensure;
use reservo::canary::{Comparison, Finding, Share};
use reservo::signals::Signals;

use crate::cli::values::rate;
use crate::input::parse_label;

/// The labels that name a customer, unless `--canary-unit` gives another.
const CUSTOMER_LABELS: [&str; 2] = ["customer", "user.id"];
/// The value of `--canary-unit` that counts every run.
const EACH_RUN: &str = "run";

#[derive(clap::Args)]
#[command(next_help_heading = "A canary")]
#[group(id = "canary_options")]
pub struct Canary {
    /// Stop on evidence that the runs with this label fail more than all the others. Look as often
    /// as you like
    #[arg(id = "canary", long, value_name = "K=V", value_parser = parse_label, requires = "canary_share")]
    label: Option<(String, String)>,

    /// The share of customers that is sent to it, such as 10%
    #[arg(long, value_name = "RATE", value_parser = share, requires = "canary")]
    canary_share: Option<Share>,

    /// The label that names the customer, so that each counts once, or `run` to count every run
    /// [default: customer or user.id, if the runs have either]
    #[arg(long, value_name = "LABEL", requires = "canary")]
    canary_unit: Option<String>,
}

impl Canary {
    pub fn is_given(&self) -> bool {
        self.label.is_some()
    }

    /// The comparison, and the label whose values it counts once each.
    pub fn compare(&self, signals: &Signals) -> anyhow::Result<Option<(Comparison, Option<&str>)>> {
        let Some(((name, value), share)) = self.label.as_ref().zip(self.canary_share) else {
            return Ok(None);
        };
        let is_used = |label: &&str| signals.runs().any(|(_, run)| run.labels.get(label).is_some());
        let asked = self.canary_unit.as_deref();
        let unit = asked
            .or_else(|| CUSTOMER_LABELS.into_iter().find(is_used))
            .filter(|&unit| unit != EACH_RUN);
        let comparison = Comparison::of(signals, (name, value), share, unit);
        if let (None, Some(unit)) = (asked, unit) {
            ensure!(
                comparison.finding() != Finding::BadUnits,
                "the canary counts each {unit} once, but {comparison}. If versions are chosen for each run, give --canary-unit {EACH_RUN}"
            );
        }
        Ok(Some((comparison, unit)))
    }
}

fn share(text: &str) -> anyhow::Result<Share> {
    Ok(Share::new(rate(text).map_err(anyhow::Error::msg)?)?)
}

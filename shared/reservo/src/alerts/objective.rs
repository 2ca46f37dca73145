//! How many runs may fail.

use std::fmt;

use crate::values::Rate;

const MILLION: u32 = 1_000_000;

/// The share of runs that should not fail. The rest is the error budget.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Objective {
    /// A whole number, so that a rate that is exactly at a threshold is not over it by rounding.
    budget_ppm: u32,
}

/// An objective with no budget, or nothing but budget.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "an objective is above 0% and at most 99.9999%, such as 99%: at 100% there is no budget to burn"
)]
pub struct ObjectiveError;

impl Objective {
    /// The objective `share`, from 0 to 1, to the nearest millionth.
    ///
    /// # Errors
    ///
    /// If that is not strictly between them.
    pub fn new(share: f64) -> Result<Self, ObjectiveError> {
        let budget_ppm = ((1.0 - share) * f64::from(MILLION)).round() as u32;
        (1..MILLION).contains(&budget_ppm).then_some(Self { budget_ppm }).ok_or(ObjectiveError)
    }

    /// The share of runs that may fail, from 0 to 1.
    pub fn budget(self) -> f64 {
        f64::from(self.budget_ppm) / f64::from(MILLION)
    }

    /// How many times as fast as the budget allows these runs failed. Over a whole period, that is
    /// the part of its budget that is spent. `None` with no runs.
    pub fn burn_rate(self, failures: Rate) -> Option<f64> {
        Some(failures.value()? / self.budget())
    }

    /// Whether they burn faster than `burn`, which is taken to a thousandth. With no runs, nothing burns.
    pub fn burns_faster(self, failures: Rate, burn: f64) -> bool {
        let billionths = u128::from(self.budget_ppm) * u128::from((burn * 1000.0).round() as u32);
        u128::from(failures.count) * 1_000_000_000 > billionths * u128::from(failures.total)
    }
}

impl fmt::Display for Objective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}%", f64::from(MILLION - self.budget_ppm) / 10_000.0))
    }
}

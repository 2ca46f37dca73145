//! Runs, counted as a canary and an objective count them.

use super::{Ending, Rate, RunSignals};
use crate::outcome::Outcome;

/// How many runs were [failures](RunSignals::is_failure), and of how many others nobody can say
/// that they did their task.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Failures {
    /// The failures, out of all runs.
    pub rate: Rate,
    /// The others that wait for a review.
    pub in_review: u64,
    /// The others that nobody checked.
    pub unchecked: u64,
    /// Those of the unchecked whose format records no end either, so that they could not be failures.
    pub unobserved: u64,
}

impl Failures {
    /// Counts one more run.
    pub fn add(&mut self, run: &RunSignals) {
        let is_failure = run.is_failure();
        self.rate += Rate::new(is_failure.into(), 1);
        match run.outcome() {
            _ if is_failure => {}
            Some(Outcome::SemanticReviewRequired) => self.in_review += 1,
            Some(_) => {}
            None => {
                self.unchecked += 1;
                self.unobserved += u64::from(run.ending() == Ending::Unrecorded);
            }
        }
    }

    /// Whether there are runs, and none could have shown a failure. A rate of 0% then means nothing.
    pub fn is_unobserved(self) -> bool {
        self.unobserved > 0 && self.unobserved == self.rate.total
    }
}

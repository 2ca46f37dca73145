//! Counting verdicts and outcomes.

use super::{Outcome, Verdict};
use crate::values::Rate;

/// How many tasks got how far. No count is higher than the one before it.
///
/// ```
/// use reservo::outcome::{Funnel, Verdict};
///
/// let funnel: Funnel = [Verdict::ModelNotCompleted, Verdict::EvidenceMissing].iter().collect();
/// assert_eq!((funnel.total, funnel.completed, funnel.valid, funnel.verified), (2, 1, 1, 0));
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Funnel {
    /// Every task.
    pub total: u64,
    /// Those in which the model finished.
    pub completed: u64,
    /// Those with a valid candidate: past gates 1 to 3.
    pub valid: u64,
    /// Those that evidence confirms.
    pub verified: u64,
}

impl Funnel {
    /// One of its counts, out of every task. Tasks in review stay in the denominator.
    pub fn rate(&self, count: u64) -> Rate {
        Rate::new(count, self.total)
    }
}

impl<'a> FromIterator<&'a Verdict> for Funnel {
    fn from_iter<I: IntoIterator<Item = &'a Verdict>>(verdicts: I) -> Self {
        let mut funnel = Self::default();
        for passed in verdicts.into_iter().map(Verdict::gates_passed) {
            funnel.total += 1;
            funnel.completed += u64::from(passed >= 1);
            funnel.valid += u64::from(passed >= 3);
            funnel.verified += u64::from(passed >= 4);
        }
        funnel
    }
}

/// How many runs had each outcome.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    /// Verified.
    pub succeeded: u64,
    /// Waiting for a reviewer.
    pub in_review: u64,
    /// Failed a gate.
    pub not_succeeded: u64,
    /// Never checked.
    pub unchecked: u64,
}

impl Tally {
    /// The runs that have an outcome.
    pub fn checked(&self) -> u64 {
        self.succeeded + self.in_review + self.not_succeeded
    }

    /// Verified successes out of all runs. If no run was checked there is no data, not 0%.
    pub fn success_rate(&self) -> Rate {
        match self.checked() {
            0 => Rate::default(),
            checked => Rate::new(self.succeeded, checked + self.unchecked),
        }
    }
}

impl FromIterator<Option<Outcome>> for Tally {
    fn from_iter<I: IntoIterator<Item = Option<Outcome>>>(outcomes: I) -> Self {
        let mut tally = Self::default();
        for outcome in outcomes {
            match outcome {
                Some(Outcome::TaskSucceeded) => tally.succeeded += 1,
                Some(Outcome::SemanticReviewRequired) => tally.in_review += 1,
                Some(Outcome::TaskNotSucceeded) => tally.not_succeeded += 1,
                None => tally.unchecked += 1,
            }
        }
        tally
    }
}

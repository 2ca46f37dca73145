//! When things happened.

use super::tuned::Seconds;
use crate::clock::Timestamp;

/// How many things happened in each second. Its size follows the time covered, not the count.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PerSecond(Seconds);

impl PerSecond {
    /// Each Unix second in which something happened, with its count, the earliest first.
    pub fn counts(&self) -> Vec<(i64, u64)> {
        self.0.sorted()
    }

    /// Counts one thing, if its time is known.
    pub(super) fn add(&mut self, at: Option<Timestamp>) {
        if let Some(at) = at {
            self.0.add(at.as_second(), 1);
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }
}

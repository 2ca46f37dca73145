//! What a guard makes of a run, before the customer sees its answer.

use super::Verdict;

/// A verdict, and what to tell the customer if the model's words will not do.
/// [`Task::guard`](crate::Task::guard) has an example.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checked {
    /// Whether the task was done. A correction does not change that.
    pub verdict: Verdict,
    /// What is sent in the place of the model's answer.
    pub correction: Option<String>,
}

impl Checked {
    /// The model's answer goes out as it is.
    pub fn unchanged(verdict: Verdict) -> Self {
        Self { verdict, correction: None }
    }

    /// `reply` goes out in its place.
    pub fn corrected(verdict: Verdict, reply: impl Into<String>) -> Self {
        Self { verdict, correction: Some(reply.into()) }
    }
}

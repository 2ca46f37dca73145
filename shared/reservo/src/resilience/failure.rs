//! Which failures may be tried again.

use std::time::Duration;

use crate::agent::{ModelError, ToolError};
use crate::log::ErrorKind;

/// How one attempt failed, for a [`RetryPolicy`](super::RetryPolicy).
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure<E> {
    /// Another attempt would fail too, or is not safe.
    Permanent(E),
    /// Another attempt may work.
    Retryable {
        /// What is returned if there is no other attempt.
        error: E,
        /// How the run log files it.
        kind: ErrorKind,
        /// How long the service asked us to wait.
        retry_after: Option<Duration>,
    },
}

impl<E> Failure<E> {
    /// This failure, with another error.
    pub fn map<F>(self, change: impl FnOnce(E) -> F) -> Failure<F> {
        match self {
            Self::Permanent(error) => Failure::Permanent(change(error)),
            Self::Retryable { error, kind, retry_after } => {
                Failure::Retryable { error: change(error), kind, retry_after }
            }
        }
    }
}

impl Failure<ToolError> {
    /// A transient error may always be retried, and an unknown outcome only if the call
    /// `is_safe_to_repeat`: it is a read, or carries a key that its service honours.
    pub fn of_tool(error: ToolError, is_safe_to_repeat: bool) -> Self {
        let retry_after = match error {
            ToolError::Transient { retry_after, .. } => retry_after,
            _ if error.may_have_run() && is_safe_to_repeat => None,
            _ => return Self::Permanent(error),
        };
        Self::Retryable { kind: error.kind(), error, retry_after }
    }
}

/// A request to a model changes nothing, so any transient error may be retried.
impl From<ModelError> for Failure<ModelError> {
    fn from(error: ModelError) -> Self {
        if !error.handling().retry {
            return Self::Permanent(error);
        }
        Self::Retryable { retry_after: error.retry_after(), kind: ErrorKind::Transient, error }
    }
}

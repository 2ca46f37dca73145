//! What the agent needs from a model.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Block, Context, Message, ToolSpec};
use crate::log::ErrorKind;
use crate::values::{Money, Usage};

/// Anything that can take the next turn: a script, a simulation, a provider's API.
pub trait Model {
    /// Reads the conversation so far and takes one turn.
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError>;
}

impl<M: Model + ?Sized> Model for &mut M {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        (**self).reply(request, context)
    }
}

impl<M: Model + ?Sized> Model for Box<M> {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        (**self).reply(request, context)
    }
}

/// Everything that a model reads for one turn. It remembers nothing between turns.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// The system prompt; empty if there is none.
    pub system: &'a str,
    /// The whole history.
    pub messages: &'a [Message],
    /// The tools that it may ask for.
    pub tools: &'a [&'a ToolSpec],
}

/// One turn of a model.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Reply {
    /// The exact id of the model that answered, which decides the price.
    pub model: String,
    /// What it said and asked for.
    pub content: Vec<Block>,
    /// Why it stopped.
    pub stop_reason: StopReason,
    /// The tokens that the turn used, if the provider said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
}

/// Why a model stopped writing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopReason {
    /// It finished.
    EndTurn,
    /// It reached a sequence that the caller set as its end.
    StopSequence,
    /// It wants tools run.
    ToolUse,
    /// It was cut off at the output limit.
    MaxTokens,
    /// It was cut off because the conversation no longer fits.
    ModelContextWindowExceeded,
    /// It declined.
    Refusal,
    /// Providers keep adding reasons. One that we do not know is never a success.
    #[serde(untagged)]
    Other(String),
}

impl StopReason {
    /// Whether the model finished by itself.
    pub fn is_complete(&self) -> bool {
        matches!(self, Self::EndTurn | Self::StopSequence)
    }

    /// Whether the turn stops in the middle.
    pub fn is_cut_off(&self) -> bool {
        matches!(self, Self::MaxTokens | Self::ModelContextWindowExceeded)
    }
}

display_as_serialized!(StopReason);

/// Why a model took no turn.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The provider is busy or out of reach. The same request may work later.
    #[error("{message}")]
    Transient {
        /// What happened.
        message: String,
        /// How long the provider asked us to wait.
        retry_after: Option<Duration>,
    },
    /// The same request would fail again: a bad key, an unknown model, an unreadable reply.
    #[error("{0}")]
    Permanent(String),
    /// A script has no turn left.
    #[error("the script has no turn {}: add a last turn whose stop_reason is end_turn", turns + 1)]
    ScriptEnded {
        /// The turns that it had.
        turns: usize,
    },
    /// The run has spent its budget.
    #[error("the run has spent {spent} of a budget of {limit}: raise the budget to let it go on")]
    OverBudget {
        /// The cost so far.
        spent: Money,
        /// What it was allowed.
        limit: Money,
    },
    /// A budget cannot be kept, because a call's cost is unknown.
    #[error(
        "the budget cannot be kept, as the cost of a call to {model:?} is unknown: give the model a price, and see that its usage counts all that is billed"
    )]
    CostUnknown {
        /// The model that answered.
        model: String,
    },
}

impl ModelError {
    /// How the run log files this error. `None` if no request failed, as when a budget refused it.
    pub(super) fn kind(&self) -> Option<ErrorKind> {
        match self {
            Self::Transient { .. } => Some(ErrorKind::Transient),
            Self::Permanent(_) => Some(ErrorKind::Other),
            Self::ScriptEnded { .. } | Self::OverBudget { .. } | Self::CostUnknown { .. } => None,
        }
    }
}

//! A call that needs somebody's yes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::agent::{Context, Tool, ToolError, ToolSpec};

/// Exactly what an approval is for. The order of the input's fields does not count.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Action {
    /// Whom the run acts for, if anyone.
    pub principal: Option<String>,
    /// The tool's name.
    pub tool: String,
    /// Its arguments. Show these to the person, and never the model's account of them.
    pub input: Value,
}

/// Whoever says yes or no: a queue such as [`Approvals`](super::Approvals), or a person at a prompt.
pub trait Approver: Send + Sync {
    /// Lets `action` run once.
    ///
    /// # Errors
    ///
    /// [`ToolError::Denied`] for a no, and [`ToolError::AwaitingApproval`] while nobody has said.
    fn authorize(&self, action: &Action) -> Result<(), ToolError>;
}

/// Runs a call only with an [`Approver`]'s yes. [`Approvals`](super::Approvals) has an example.
///
/// The yes is used up before the tool runs, so a crash cannot leave it to be used again. A call
/// that then fails needs another. For a call that must survive a crash, see
/// [`Approvals::claim`](super::Approvals::claim).
pub struct Approved<T> {
    tool: T,
    approver: Arc<dyn Approver>,
}

impl<T: Tool> Approved<T> {
    /// Puts `tool` behind `approver`.
    pub fn new(tool: T, approver: Arc<dyn Approver>) -> Self {
        Self { tool, approver }
    }
}

impl<T: Tool> Tool for Approved<T> {
    fn spec(&self) -> &ToolSpec {
        self.tool.spec()
    }

    fn call(&self, input: &Value, context: &Context) -> Result<Value, ToolError> {
        let principal = context.principal().map(str::to_owned);
        let action = Action { principal, tool: self.spec().name.clone(), input: input.clone() };
        self.approver.authorize(&action)?;
        self.tool.call(input, context)
    }
}

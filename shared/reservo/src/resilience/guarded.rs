//! A tool behind a circuit breaker, and which of its results count against it.

use std::sync::Arc;

use serde_json::Value;

use super::Breaker;
use crate::agent::{Context, Tool, ToolError, ToolSpec};

/// Asks a [`Breaker`] before each call, and tells it afterwards how the call went.
pub struct Guarded<T> {
    tool: T,
    breaker: Arc<Breaker>,
}

impl<T: Tool> Guarded<T> {
    /// Puts `tool` behind `breaker`. Build it once: a breaker made for each run remembers nothing.
    pub fn new(tool: T, breaker: impl Into<Arc<Breaker>>) -> Self {
        Self { tool, breaker: breaker.into() }
    }
}

impl<T: Tool> Tool for Guarded<T> {
    fn spec(&self) -> &ToolSpec {
        self.tool.spec()
    }

    fn call(&self, input: &Value, context: &Context) -> Result<Value, ToolError> {
        let permit = self.breaker.admit(context)?;
        let result = ToolError::catch_panic(|| self.tool.call(input, context));
        match result {
            // A refusal shows that the tool is up.
            Ok(_) | Err(ToolError::Business(_)) => {
                permit.answered();
                result
            }
            // The tool was not reached, so this says nothing of its health.
            Err(error) if !error.reached_tool() => Err(error),
            Err(error) => Err(match permit.failed() {
                Some(wait) => ToolError::Tripped { cause: Box::new(error), wait },
                None => error,
            }),
        }
    }
}

//! One tool, as its server describes it.

use serde_json::Value;

use super::result;
use crate::agent::{Context, FnTool, Idempotency, Schema, Tool, ToolError, ToolSpec};

/// Whether a server's annotations are believed. Only the user can say, and never the server.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    /// Every tool may write, and none may be repeated.
    Untrusted,
    /// Its tools are what it says that they are.
    Trusted,
}

/// A tool of a [`Listing`](super::Listing). Its description is a stranger's text that the model will read.
#[derive(Debug, Clone)]
pub struct Definition {
    json: Value,
    spec: ToolSpec,
    /// `None` if there is none, or none that can be checked here.
    output: Option<Schema>,
}

/// Makes a [`Schema`] of some JSON, or says why it cannot.
pub(super) type ReadSchema<'f> = &'f dyn Fn(&Value) -> Result<Schema, String>;

impl Definition {
    /// The tool `name`, or why it cannot be offered to a model.
    pub(super) fn read(name: &str, json: &Value, schema: ReadSchema<'_>) -> Result<Self, String> {
        // A name is shown to people. A client gives each provider one that it accepts.
        let is_plain = |letter: char| letter.is_alphanumeric() || (' '..='~').contains(&letter);
        if !(1..=128).contains(&name.chars().count()) || !name.chars().all(is_plain) {
            return Err("a name has 1 to 128 letters, digits and ASCII signs".into());
        }
        let input = &json["inputSchema"];
        if !input.is_object() || input.get("type").is_some_and(|kind| kind != "object") {
            return Err("its `inputSchema` is not of the type object".into());
        }
        let description = json["description"].as_str().unwrap_or_default();
        let input = schema(input).map_err(|why| format!("its schema cannot be enforced: {why}"))?;
        let spec = ToolSpec::with_schema(name, description, input);
        let output = json.get("outputSchema").and_then(|output| schema(output).ok());
        Ok(Self { json: json.clone(), spec, output })
    }

    /// The tool's name.
    pub fn name(&self) -> &str {
        &self.spec.name
    }

    /// The definition as the server gave it.
    pub fn as_json(&self) -> &Value {
        &self.json
    }

    /// What the model is offered. A call may be repeated only if a trusted server says so.
    pub fn spec(&self, trust: Trust) -> ToolSpec {
        let may_repeat = self.hint("readOnlyHint", trust) || self.hint("idempotentHint", trust);
        self.spec.clone().idempotency(if may_repeat {
            Idempotency::Always
        } else {
            Idempotency::Undeclared
        })
    }

    /// Whether a call needs a person's yes. Only a read of a trusted server does not.
    pub fn needs_approval(&self, trust: Trust) -> bool {
        !self.hint("readOnlyHint", trust)
    }

    fn hint(&self, name: &str, trust: Trust) -> bool {
        trust == Trust::Trusted && self.json["annotations"][name] == true
    }

    /// The output in the result of a `tools/call`: its structured content, after any text that says
    /// more. Past
    /// [`RESULT_LIMIT`](super::RESULT_LIMIT) it is cut, and says so.
    ///
    /// # Errors
    ///
    /// [`ToolError::Business`] for `isError`, which is the tool's own no. [`ToolError::OutcomeUnknown`]
    /// for a result that makes no sense, or breaks its `outputSchema`: the tool may have run.
    pub fn read_result(&self, result: &Value) -> Result<Value, ToolError> {
        result::read(result, self.output.as_ref())
    }

    /// The tool itself. `send` makes a `tools/call` with a name and arguments, and gives its `result`,
    /// or a [`protocol_error`](super::protocol_error), or what became of the connection.
    pub fn tool<F>(&self, trust: Trust, send: F) -> impl Tool + use<F>
    where
        F: Fn(&str, &Value, &Context) -> Result<Value, ToolError> + Send + Sync,
    {
        let definition = self.clone();
        FnTool::new(self.spec(trust), move |input, context| {
            definition.read_result(&send(definition.name(), input, context)?)
        })
    }
}

//! A tool call, in any provider's shape.

use reservo::log::ToolUse;
use serde_json::Value;

use super::{Raw, UNKNOWN};

/// A tool call that the client is asked to make. Those that the provider runs are not among them.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub id: Raw<'a>,
    pub name: Raw<'a>,
    pub input: Raw<'a>,
    /// The name of a tool that the provider defines.
    pub built_in: Option<&'static str>,
}

impl Call<'_> {
    pub fn to_event(self, with_content: bool) -> ToolUse {
        let tool = self.name.id().unwrap_or_else(|| self.built_in.unwrap_or(UNKNOWN).to_owned());
        let input = if with_content { self.input() } else { None };
        ToolUse::new(self.id.id().unwrap_or_default(), tool).input(input)
    }

    /// OpenAI's arguments are a string that should hold JSON. One that does not is kept as it is.
    pub fn input(self) -> Option<Value> {
        self.input.json_in_string().or_else(|| self.input.exists().then(|| self.input.to_value()))
    }
}

//! The parts of a message, in Anthropic's shape or OpenAI's.

use reservo::log::ToolUse;
use serde_json::Value;

use super::{Json, UNKNOWN};

/// A tool call that the client is asked to make. Those that the provider runs are not among them.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    id: Json<'a>,
    name: Json<'a>,
    input: Json<'a>,
}

impl<'a> Call<'a> {
    /// The calls in an assistant's message.
    pub fn all_in(message: Json<'a>) -> impl Iterator<Item = Self> {
        let anthropic = blocks(message, "tool_use").map(|block| Self::new(block.get("id"), block));
        let openai = message.get("tool_calls").items().map(|call| {
            Self::new(call.get("id"), call.get("function").or(call.get("custom")).or(call))
        });
        // Before calls had ids, the result named the function instead.
        let legacy = Some(message.get("function_call"))
            .filter(|call| call.is_object())
            .map(|call| Self::new(call.get("name"), call));
        anthropic.chain(openai).chain(legacy)
    }

    /// The call with this id, whose name and input are in `body`.
    pub fn new(id: Json<'a>, body: Json<'a>) -> Self {
        Self { id, name: body.get("name"), input: body.get("input").or(body.get("arguments")) }
    }

    pub fn to_event(self, with_content: bool) -> ToolUse {
        let tool = self.name.id().unwrap_or_else(|| UNKNOWN.to_owned());
        let input = if with_content { self.input() } else { None };
        ToolUse::new(self.id.id().unwrap_or_default(), tool).input(input)
    }

    /// OpenAI's arguments are a string that should hold JSON. One that does not is kept as it is.
    pub fn input(self) -> Option<Value> {
        let parsed = self.input.str().and_then(|text| serde_json::from_str(&text).ok());
        parsed.or_else(|| self.input.exists().then(|| self.input.to_value()))
    }
}

/// A message's content blocks of one type.
pub(super) fn blocks<'a>(message: Json<'a>, kind: &'static str) -> impl Iterator<Item = Json<'a>> {
    message.get("content").items().filter(move |block| block.get("type").is(kind))
}

/// The text in a `content`: a string, or a list of blocks. Any other JSON stands for itself.
pub(super) fn text(content: Json) -> Option<String> {
    if content.is_array() {
        let parts: Vec<_> =
            content.items().filter_map(|block| block.get("text").or(block).str()).collect();
        return (!parts.is_empty()).then(|| parts.join("\n"));
    }
    let other = || content.exists().then(|| content.to_value().to_string());
    content.str().map(String::from).or_else(other)
}

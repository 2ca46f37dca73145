//! One entry of a history: a message of either provider, or an item of OpenAI's Responses API.

use std::collections::BTreeMap;

use reservo::log::ToolUse;
use serde::Deserialize;
use serde_json::Value;

use super::anthropic::Block;
use super::usage::Usage;
use super::{Loose, Raw, UNKNOWN};

/// A message or an item. A chat stream's `delta` has this shape too.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Message<'a> {
    pub role: Raw<'a>,
    pub content: Raw<'a>,
    pub refusal: Raw<'a>,
    pub tool_calls: Loose<ToolCall<'a>>,
    pub function_call: Loose<ToolCall<'a>>,
    // A result's.
    pub tool_call_id: Raw<'a>,
    pub name: Raw<'a>,
    pub is_error: Raw<'a>,
    // Some programs keep each response whole in their history.
    pub model: Raw<'a>,
    pub stop_reason: Raw<'a>,
    pub usage: Loose<Usage<'a>>,
    pub service_tier: Raw<'a>,
    // An item's.
    pub r#type: Raw<'a>,
    pub call_id: Raw<'a>,
    pub input: Raw<'a>,
    pub arguments: Raw<'a>,
    pub id: Raw<'a>,
    pub action: Raw<'a>,
    pub operation: Raw<'a>,
    pub execution: Raw<'a>,
    pub output: Raw<'a>,
    pub status: Raw<'a>,
    // tau2's.
    pub error: Raw<'a>,
    pub requestor: Raw<'a>,
    pub timestamp: Raw<'a>,
    pub tool_messages: Raw<'a>,
}

/// A chat completion's tool call, or the function inside one.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct ToolCall<'a> {
    id: Raw<'a>,
    function: Loose<ToolCall<'a>>,
    custom: Loose<ToolCall<'a>>,
    name: Raw<'a>,
    input: Raw<'a>,
    arguments: Raw<'a>,
}

impl<'a> ToolCall<'a> {
    pub fn call(&self) -> Call<'a> {
        let inner = self.function.object().or(self.custom.object()).unwrap_or(self);
        Call {
            id: self.id,
            name: inner.name,
            input: inner.input.or(inner.arguments),
            built_in: None,
        }
    }
}

impl<'a> Message<'a> {
    /// Its content, if that is a list.
    pub fn blocks(&self) -> Loose<Block<'a>> {
        self.content.is_list().then(|| self.content.parse()).flatten().unwrap_or_default()
    }

    /// The calls in its `blocks` and beside them.
    pub fn calls(&self, blocks: &Loose<Block<'a>>) -> Vec<Call<'a>> {
        // Before calls had ids, the result named the function instead.
        let legacy = self.function_call.object().map(|old| Call { id: old.name, ..old.call() });
        blocks.calls().chain(self.tool_calls.items().map(ToolCall::call)).chain(legacy).collect()
    }

    /// The types of its `blocks` that are not understood. One with no type goes by its key.
    pub fn unknown_blocks(&self, blocks: &Loose<Block>) -> Vec<String> {
        if blocks.items().all(Block::is_known) {
            return Vec::new();
        }
        let name = |raw: Raw| {
            let block = raw.parse::<Loose<Block>>()?;
            let kind = block.object().filter(|block| !block.is_known())?.r#type.id();
            kind.or_else(|| raw.parse::<BTreeMap<String, Raw>>()?.into_keys().next())
        };
        self.content.parse::<Vec<Raw>>().into_iter().flatten().filter_map(name).collect()
    }

    /// Its words, if it is a refusal.
    pub fn refusal(&self) -> Option<String> {
        self.refusal.str().filter(|why| !why.is_empty()).map(String::from)
    }
}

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
        let parsed = self
            .input
            .str()
            .filter(|text| !super::is_too_wide(text.as_bytes()))
            .and_then(|text| serde_json::from_str(&text).ok());
        parsed.or_else(|| self.input.exists().then(|| self.input.to_value()))
    }
}

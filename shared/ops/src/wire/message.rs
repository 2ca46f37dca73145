//! One entry of a history: a message of either provider, or an item of OpenAI's Responses API.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::anthropic::Block;
use super::call::Call;
use super::usage::Usage;
use super::{Lenient, Raw};

/// A message or an item. A chat stream's `delta` has this shape too.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Message<'a> {
    pub role: Raw<'a>,
    pub content: Raw<'a>,
    pub refusal: Raw<'a>,
    pub tool_calls: Lenient<ToolCall<'a>>,
    pub function_call: Lenient<ToolCall<'a>>,
    // A result's.
    pub tool_call_id: Raw<'a>,
    pub name: Raw<'a>,
    pub is_error: Raw<'a>,
    // Some programs keep each response whole in their history.
    pub model: Raw<'a>,
    pub stop_reason: Raw<'a>,
    pub usage: Lenient<Usage<'a>>,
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
    function: Lenient<ToolCall<'a>>,
    custom: Lenient<ToolCall<'a>>,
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
    pub fn blocks(&self) -> Lenient<Block<'a>> {
        self.content.is_list().then(|| self.content.parse()).flatten().unwrap_or_default()
    }

    /// The calls in its `blocks` and beside them.
    pub fn calls(&self, blocks: &Lenient<Block<'a>>) -> Vec<Call<'a>> {
        // Before calls had ids, the result named the function instead.
        let legacy = self.function_call.object().map(|old| Call { id: old.name, ..old.call() });
        blocks.calls().chain(self.tool_calls.items().map(ToolCall::call)).chain(legacy).collect()
    }

    /// The types of its `blocks` that are not understood. One with no type goes by its key.
    pub fn unknown_blocks(&self, blocks: &Lenient<Block>) -> Vec<String> {
        if blocks.items().all(Block::is_known) {
            return Vec::new();
        }
        let name = |raw: Raw| {
            let block = raw.parse::<Lenient<Block>>()?;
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

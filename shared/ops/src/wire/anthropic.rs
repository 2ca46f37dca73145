//! Anthropic's Messages API.

use serde::Deserialize;

use super::call::Call;
use super::usage::Usage;
use super::{Lenient, Raw};

/// A message of either role, with its blocks read in the same pass.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Message<'a> {
    pub id: Raw<'a>,
    pub model: Raw<'a>,
    pub content: Lenient<Block<'a>>,
    pub stop_reason: Raw<'a>,
    pub usage: Lenient<Usage<'a>>,
}

/// One part of a message's content. OpenAI's parts fit too.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Block<'a> {
    pub r#type: Raw<'a>,
    pub text: Raw<'a>,
    pub id: Raw<'a>,
    pub name: Raw<'a>,
    pub input: Raw<'a>,
    pub arguments: Raw<'a>,
    pub tool_use_id: Raw<'a>,
    pub content: Raw<'a>,
    pub is_error: Raw<'a>,
}

/// The types of block that are understood: all but the first two hold no step of the client's.
const KNOWN_BLOCKS: &[&str] = &[
    "tool_use",
    "tool_result",
    "text",
    "thinking",
    "redacted_thinking",
    "image",
    "document",
    "search_result",
    "tool_reference",
    "container_upload",
    "compaction",
    "fallback",
    "server_tool_use",
    "web_search_tool_result",
    "web_fetch_tool_result",
    "code_execution_tool_result",
    "bash_code_execution_tool_result",
    "text_editor_code_execution_tool_result",
    "tool_search_tool_result",
    "advisor_tool_result",
    "mcp_tool_use",
    "mcp_tool_result",
    // OpenAI's.
    "input_text",
    "output_text",
    "refusal",
    "reasoning",
    "reasoning_text",
    "summary_text",
    "image_url",
    "input_image",
    "input_audio",
    "input_file",
    "file",
];

impl Block<'_> {
    pub(super) fn is_known(&self) -> bool {
        KNOWN_BLOCKS.contains(&self.r#type.word()) || !self.r#type.exists() && self.text.exists()
    }
}

impl<'a> Lenient<Block<'a>> {
    /// The types of the blocks that are not understood.
    pub fn unknown(&self) -> impl Iterator<Item = String> {
        let unknown = self.items().filter(|block| !block.is_known());
        unknown.map(|block| block.r#type.id().unwrap_or_else(|| "(no type)".to_owned()))
    }

    pub fn of_type(&self, kind: &str) -> impl Iterator<Item = &Block<'a>> {
        self.items().filter(move |block| block.r#type.word() == kind)
    }

    pub fn calls(&self) -> impl Iterator<Item = Call<'a>> {
        let call = |b: &Block<'a>| Call {
            id: b.id,
            name: b.name,
            input: b.input.or(b.arguments),
            built_in: None,
        };
        // What comes before a `fallback` block is from a model that then declined.
        let mut calls = Vec::new();
        for block in self.items() {
            match block.r#type.word() {
                "tool_use" => calls.push(call(block)),
                "fallback" => calls.clear(),
                _ => {}
            }
        }
        calls.into_iter()
    }

    pub fn text(&self) -> Option<String> {
        if let Self::Text(text) = self {
            return Some(text.clone());
        }
        let text = |part: &Self| match part {
            Self::Object(block) => block.text.str().map(String::from),
            other => other.text(),
        };
        let parts: Vec<_> = self.elements().iter().filter_map(text).collect();
        (!parts.is_empty()).then(|| parts.join("\n"))
    }
}

//! A conversation, in the shape of Anthropic's Messages API.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// Who speaks. A tool's result is the user's side of the conversation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The question, and the tools' results.
    User,
    /// The model.
    Assistant,
}

/// One step of a conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// Who speaks.
    pub role: Role,
    /// What they say.
    pub content: Vec<Block>,
}

impl Message {
    /// A message from the user's side.
    pub fn user(content: Vec<Block>) -> Self {
        Self { role: Role::User, content }
    }

    /// A message from the model.
    pub fn assistant(content: Vec<Block>) -> Self {
        Self { role: Role::Assistant, content }
    }

    /// Its text blocks, joined.
    pub fn text(&self) -> String {
        Block::text_of(&self.content)
    }

    /// The tool calls that it asks for, in order.
    pub fn tool_uses(&self) -> impl Iterator<Item = &ToolUse> {
        self.content.iter().filter_map(|block| match block {
            Block::ToolUse(tool_use) => Some(tool_use),
            _ => None,
        })
    }

    /// The tool results that it carries, in order.
    pub fn tool_results(&self) -> impl Iterator<Item = &ToolResult> {
        self.content.iter().filter_map(|block| match block {
            Block::ToolResult(result) => Some(result),
            _ => None,
        })
    }
}

/// What one tool has answered, oldest first. As in an agent's history, every call must have its
/// result, in the same order.
pub fn results_of<'a>(tool: &str, history: &'a [Message]) -> Vec<&'a ToolResult> {
    let requests = history.iter().flat_map(Message::tool_uses);
    let calls = requests.zip(history.iter().flat_map(Message::tool_results));
    calls.filter(|(request, _)| request.name == tool).map(|(_, result)| result).collect()
}

/// One part of a message.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    /// Words.
    Text {
        /// The words.
        text: String,
    },
    /// The model asks for a tool.
    ToolUse(ToolUse),
    /// What the tool answered.
    ToolResult(ToolResult),
    /// A block that is not ours to read, such as `thinking`. It goes back to the model unchanged.
    #[serde(untagged)]
    Other(Value),
}

impl Block {
    /// A text block.
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into() }
    }

    pub(crate) fn text_of(blocks: &[Self]) -> String {
        let texts = blocks.iter().filter_map(|block| match block {
            Self::Text { text } => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }
}

// Written by hand because a derived fallback would let a broken `tool_use` pass as `Other`.
impl<'de> Deserialize<'de> for Block {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let block = Value::deserialize(deserializer)?;
        match block["type"].as_str() {
            Some("text") => match block["text"].as_str() {
                Some(text) => Ok(Self::text(text)),
                None => Err(D::Error::custom("a text block needs a string in `text`")),
            },
            Some("tool_use") => {
                ToolUse::deserialize(block).map(Self::ToolUse).map_err(D::Error::custom)
            }
            Some("tool_result") => {
                ToolResult::deserialize(block).map(Self::ToolResult).map_err(D::Error::custom)
            }
            Some(_) => Ok(Self::Other(block)),
            None => Err(D::Error::custom("a block needs a string in `type`")),
        }
    }
}

/// A model's request to run a tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolUse {
    /// Pairs the request with its result. A later turn may use the same id again.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// The arguments as the model wrote them, not yet validated.
    pub input: Value,
}

/// The answer to one [`ToolUse`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolResult {
    /// The id of the request.
    pub tool_use_id: String,
    /// What the model reads: the tool's output, or what went wrong.
    pub content: String,
    /// Whether the call failed.
    #[serde(default)]
    pub is_error: bool,
}

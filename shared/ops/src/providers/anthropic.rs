//! Anthropic's Messages API, whose shape the agent's own messages have.

use reservo::agent::{Block, Message, Request};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Settings, turn};
use crate::wire::Lenient;
use crate::wire::body::Body;

pub(super) const VERSION: &str = "2023-06-01";

pub(super) fn request(settings: &Settings, request: &Request<'_>) -> Value {
    let messages: Vec<_> = request.messages.iter().map(message).collect();
    let mut body =
        json!({"model": settings.model, "max_tokens": settings.max_tokens, "messages": messages});
    if !request.system.is_empty() {
        body["system"] = request.system.into();
    }
    if !request.tools.is_empty() {
        let tools = request.tools.iter().map(|tool| {
            json!({"name": tool.name, "description": tool.description, "input_schema": tool.schema.as_json()})
        });
        body["tools"] = tools.collect();
    }
    body
}

fn message(message: &Message) -> Value {
    // A model may write an empty text block, and the API refuses to be sent one.
    let is_empty = |block: &Block| matches!(block, Block::Text { text } if text.is_empty());
    let content: Vec<_> = message.content.iter().filter(|block| !is_empty(block)).collect();
    json!({"role": message.role, "content": content})
}

/// The blocks of a reply. `json` is the same reply, for those that are sent back unread.
pub(super) fn content(body: &Body, json: &Value) -> Result<Vec<Block>, String> {
    if let Lenient::Text(text) = &body.content {
        return Ok(vec![Block::text(text)]);
    }
    let blocks = json["content"].as_array().ok_or("`content` is not a list")?;
    let mut calls = body.content.calls();
    let block = |(index, block): (usize, &Value)| {
        let read = match (block["type"] == "tool_use").then(|| calls.next()).flatten() {
            Some(call) => turn::tool_use(call),
            None => Block::deserialize(block).map_err(|error| error.to_string()),
        };
        read.map_err(|why| format!("`content[{index}]`: {why}"))
    };
    blocks.iter().enumerate().map(block).collect()
}

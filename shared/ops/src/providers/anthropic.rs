//! Anthropic's Messages API, whose shape the agent's own messages have.

use reservo::agent::Block;
use serde::Deserialize;
use serde_json::{Value, json};

use super::adapt::Adapted;
use super::{Settings, turn};
use crate::wire::Lenient;
use crate::wire::body::Body;

pub(super) const VERSION: &str = "2023-06-01";

/// No model caches a shorter prefix, at four characters to a token.
const SHORTEST_CACHED: usize = 4 * 1024;

/// What a model that declined wrote, and the API does not take back.
const DECLINED: [&str; 4] = ["tool_use", "thinking", "redacted_thinking", "connector_text"];

pub(super) fn request(settings: &Settings, request: &Adapted<'_>) -> Value {
    // The API caches nothing unless it is asked. At the top, this stores the whole request for the
    // run's next turn.
    let cache = json!({"type": "ephemeral"});
    let mut body = json!({
        "model": settings.model,
        "max_tokens": settings.max_tokens,
        "messages": request.messages,
        "cache_control": cache,
    });
    if !request.tools.is_empty() {
        let tools = request.tools.iter().map(|tool| {
            json!({"name": tool.name, "description": tool.description, "input_schema": tool.schema})
        });
        body["tools"] = tools.collect();
    }
    if !request.system.is_empty() {
        // A second mark stores the tools and the system prompt for other runs.
        let shared = request.system.len() + body["tools"].to_string().len();
        body["system"] =
            if shared < SHORTEST_CACHED || settings.params.contains_key("cache_control") {
                request.system.into()
            } else {
                json!([{"type": "text", "text": request.system, "cache_control": cache}])
            };
    }
    body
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
    let handover = blocks.iter().rposition(|block| block["type"] == "fallback").unwrap_or(0);
    let is_declined = |&(index, block): &(usize, &Value)| {
        index < handover && DECLINED.iter().any(|kind| block["type"] == *kind)
    };
    blocks.iter().enumerate().filter(|it| !is_declined(it)).map(block).collect()
}

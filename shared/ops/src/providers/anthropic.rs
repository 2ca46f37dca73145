//! Anthropic's Messages API, whose shape the agent's own messages have.

use reservo::agent::{Block, Context, Message, Reply, Request, StopReason};
use reservo::cost::Usage;
use reservo::log::ExtraUsage;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Settings;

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
    if let Some(temperature) = settings.temperature {
        body["temperature"] = temperature.into();
    }
    body
}

fn message(message: &Message) -> Value {
    // A model may write an empty text block, and the API refuses to be sent one.
    let is_empty = |block: &Block| matches!(block, Block::Text { text } if text.is_empty());
    let content: Vec<_> = message.content.iter().filter(|block| !is_empty(block)).collect();
    json!({"role": message.role, "content": content})
}

#[derive(Deserialize)]
struct Body {
    model: Option<String>,
    content: Vec<Block>,
    stop_reason: StopReason,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
struct Tokens {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_creation: Option<CacheCreation>,
    iterations: Option<Vec<Iteration>>,
}

#[derive(Deserialize)]
struct CacheCreation {
    ephemeral_1h_input_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct Iteration {
    r#type: String,
    model: Option<String>,
    #[serde(flatten)]
    tokens: Tokens,
}

impl Tokens {
    fn usage(&self) -> Option<Usage> {
        let written = self.cache_creation_input_tokens.unwrap_or(0);
        let split = self.cache_creation.as_ref();
        let for_an_hour = split.and_then(|split| split.ephemeral_1h_input_tokens).unwrap_or(0);
        Some(Usage {
            cache_read: self.cache_read_input_tokens.unwrap_or(0),
            cache_write_5m: written.saturating_sub(for_an_hour),
            cache_write_1h: for_an_hour,
            ..Usage::new(self.input_tokens?, self.output_tokens?)
        })
    }
}

pub(super) fn reply(
    settings: &Settings,
    body: &Value,
    context: &Context,
) -> serde_json::Result<Reply> {
    let Body { model, content, stop_reason, usage } = Body::deserialize(body)?;
    let model = model.unwrap_or_else(|| settings.model.clone());
    // These are billed, and are no part of the reply's own figures.
    for iteration in usage.iter().flat_map(|tokens| tokens.iterations.iter().flatten()) {
        if matches!(iteration.r#type.as_str(), "compaction" | "advisor_message")
            && let Some(usage) = iteration.tokens.usage()
        {
            let model = iteration.model.as_ref().unwrap_or(&model).clone();
            context.record(ExtraUsage { model, usage });
        }
    }
    Ok(Reply { model, content, stop_reason, usage: usage.and_then(|tokens| tokens.usage()) })
}

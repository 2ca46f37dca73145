//! Things for a model's server to say.

use std::fs;

use serde_json::{Value, json};

use super::Answer;

/// An exchange with llama.cpp 9222 and SmolLM2-Instruct: `path`, `request`, `status`, `response`.
pub fn recording(name: &str) -> Value {
    let path = format!("{}/tests/live/llama-server/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// What the server answered in that [`recording`].
pub fn recorded(name: &str) -> Answer {
    let exchange = recording(name);
    Answer::json(exchange["status"].as_u64().unwrap().try_into().unwrap(), &exchange["response"])
}

/// A turn that costs $0.00045.
pub fn anthropic(stop_reason: &str, content: &[Value]) -> Answer {
    let usage = json!({"input_tokens": 100, "output_tokens": 10});
    let body = json!({
        "model": "claude-sonnet-4-6", "stop_reason": stop_reason, "content": content, "usage": usage,
    });
    Answer::json(200, &body)
}

/// A turn with no usage.
pub fn openai(finish_reason: &str, message: Value) -> Answer {
    let choice = json!({"finish_reason": finish_reason, "message": message});
    Answer::json(200, &json!({"model": "gpt-4o", "choices": [choice]}))
}

pub fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

pub fn tool_use(member: &str) -> Value {
    let input = json!({"room": "Focus", "tier": "pro", "hours": 3, "member": member});
    json!({"type": "tool_use", "id": "toolu_01", "name": "book_room", "input": input})
}

/// The turn that books Ana's room.
pub fn booking() -> Answer {
    anthropic("tool_use", &[tool_use("Ana")])
}

/// The turn that ends a run.
pub fn hecho() -> Answer {
    anthropic("end_turn", &[text("Hecho.")])
}

pub fn failure(status: u16, message: &str) -> Answer {
    Answer::json(
        status,
        &json!({"type": "error", "error": {"type": "some_error", "message": message}}),
    )
}

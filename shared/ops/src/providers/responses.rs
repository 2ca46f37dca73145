//! OpenAI's Responses API, translated to and from the agent's messages.

use reservo::agent::{Block, Message, Role};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::adapt::Adapted;
use super::{Settings, openai, turn};
use crate::wire::body::{Api, Body};

/// The block in which the history carries a turn as it came. The API wants each reasoning item
/// back unchanged, and with the item that followed it.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Kept {
    OpenaiItems { items: Vec<Value> },
}

pub(super) fn request(settings: &Settings, request: &Adapted<'_>) -> Value {
    let is_stored = settings.params.get("store").is_some_and(|store| store != false);
    let input = request.messages.iter().flat_map(|message| match message.role {
        Role::User => user_items(message),
        Role::Assistant => assistant_items(message, is_stored),
    });
    let mut body = json!({
        "model": settings.model,
        "input": Value::from_iter(input),
        "max_output_tokens": settings.max_tokens,
        // Otherwise OpenAI keeps the conversation. Reasoning then has to travel in the history.
        "store": false,
        "include": ["reasoning.encrypted_content"],
    });
    if !request.system.is_empty() {
        body["instructions"] = request.system.into();
    }
    if !request.tools.is_empty() {
        // Here a schema is strict unless it says otherwise, which makes every field required.
        let tools = request.tools.iter().map(|tool| {
            json!({
                "type": "function",
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.schema,
                "strict": false,
            })
        });
        body["tools"] = tools.collect();
    }
    body
}

fn user_items(message: &Message) -> Vec<Value> {
    let results = message.tool_results().map(|result| {
        let output = openai::result_text(result);
        json!({"type": "function_call_output", "call_id": result.tool_use_id, "output": output})
    });
    results.chain(text_item(message)).collect()
}

fn assistant_items(message: &Message, is_stored: bool) -> Vec<Value> {
    let kept = message.content.iter().find_map(|block| match block {
        Block::Other(other) => Kept::deserialize(other).ok(),
        _ => None,
    });
    let mut items = match kept {
        Some(Kept::OpenaiItems { items }) => items,
        None => {
            let calls = message.tool_uses().map(|_| json!({"type": "function_call"}));
            text_item(message).into_iter().chain(calls).collect()
        }
    };
    // Reasoning that came as an id alone is a reference to nothing, and so are the ids beside it.
    let is_lost = |item: &Value| {
        let is_empty = item["content"].as_array().is_none_or(Vec::is_empty);
        !is_stored && item["type"] == "reasoning" && item["encrypted_content"].is_null() && is_empty
    };
    if items.iter().any(is_lost) {
        items.retain(|item| !is_lost(item));
        items
            .iter_mut()
            .filter_map(Value::as_object_mut)
            .for_each(|it| drop(it.shift_remove("id")));
    }
    // A call may have been given its id since, and its arguments may be broken.
    let calls = items.iter_mut().filter(|item| item["type"] == "function_call");
    for (item, call) in calls.zip(message.tool_uses()) {
        item["name"] = call.name.as_str().into();
        item["call_id"] = call.id.as_str().into();
        let written =
            item["arguments"].as_str().and_then(|it| serde_json::from_str::<Value>(it).ok());
        if written.as_ref() != Some(&call.input) {
            item["arguments"] = call.input.to_string().into();
        }
    }
    items
}

fn text_item(message: &Message) -> Option<Value> {
    let text = message.text();
    (!text.is_empty()).then(|| json!({"role": message.role, "content": text}))
}

/// The blocks of a reply, and why it says that it stopped. `json` is the same reply.
pub(super) fn content(body: &Body, json: &Value) -> Result<(Vec<Block>, Option<String>), String> {
    let items = json["output"].as_array().ok_or("`output` is not a list")?.clone();
    let (said, calls) = body.turn(Api::Responses);
    let mut content = Vec::from_iter(body.text().filter(|text| !text.is_empty()).map(Block::text));
    for call in calls {
        content.push(turn::tool_use(call).map_err(|why| format!("a call in `output`: {why}"))?);
    }
    if !items.is_empty() {
        content.push(Block::Other(json!(Kept::OpenaiItems { items })));
    }
    Ok((content, said))
}

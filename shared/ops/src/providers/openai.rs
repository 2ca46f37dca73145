//! Chat completions, translated to and from the agent's messages.

use reservo::agent::{Block, Message, Role, ToolResult};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::adapt::Adapted;
use super::{Settings, turn};
use crate::wire::body::Body;

pub(super) fn request(settings: &Settings, request: &Adapted<'_>, host: &str) -> Value {
    let mut messages = Vec::new();
    if !request.system.is_empty() {
        messages.push(json!({"role": "system", "content": request.system}));
    }
    for message in &request.messages {
        match message.role {
            Role::User => messages.extend(user_messages(message)),
            Role::Assistant => messages.push(assistant_message(message)),
        }
    }

    let mut body = json!({"model": settings.model, "messages": messages});
    body[output_limit_field(host)] = settings.max_tokens.into();
    if !request.tools.is_empty() {
        let tools = request.tools.iter().map(|tool| {
            let function =
                json!({"name": tool.name, "description": tool.description, "parameters": tool.schema});
            json!({"type": "function", "function": function})
        });
        body["tools"] = tools.collect();
    }
    body
}

/// OpenAI's reasoning models refuse the old name, which is the one that every other server knows.
fn output_limit_field(host: &str) -> &'static str {
    let is_openai = [".openai.com", ".openai.azure.com"].iter().any(|end| host.ends_with(end));
    if is_openai { "max_completion_tokens" } else { "max_tokens" }
}

/// There is no error flag, so a failure says so in words.
pub(super) fn result_text(result: &ToolResult) -> String {
    format!("{}{}", if result.is_error { "Error: " } else { "" }, result.content)
}

/// Each result is a message of its own.
fn user_messages(message: &Message) -> impl Iterator<Item = Value> {
    let results = message.tool_results().map(|result| {
        json!({"role": "tool", "tool_call_id": result.tool_use_id, "content": result_text(result)})
    });
    let text = Some(message.text()).filter(|text| !text.is_empty());
    results.chain(text.map(|text| json!({"role": "user", "content": text})))
}

fn assistant_message(message: &Message) -> Value {
    let unread = message.content.iter().find_map(|block| match block {
        Block::Other(other) => Kept::deserialize(other).ok(),
        _ => None,
    });
    let Kept::OpenaiFields(unread) = unread.unwrap_or(Kept::OpenaiFields(Unread::default()));

    let mut unread_of_calls = unread.tool_calls.into_iter();
    let calls = message.tool_uses().map(|call| {
        let mut wire = Value::from(unread_of_calls.next().unwrap_or_default());
        wire["id"] = call.id.as_str().into();
        wire["type"] = "function".into();
        wire["function"] = json!({"name": call.name, "arguments": call.input.to_string()});
        wire
    });
    let calls: Vec<_> = calls.collect();

    let mut wire = Value::from(unread.message);
    let text = message.text();
    wire["role"] = "assistant".into();
    wire["content"] = if text.is_empty() && !calls.is_empty() { Value::Null } else { text.into() };
    if !calls.is_empty() {
        wire["tool_calls"] = calls.into();
    }
    wire
}

/// The block in which the history carries [`Unread`].
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Kept {
    OpenaiFields(Unread),
}

/// A turn's fields that are not ours to read, such as `reasoning_content` or the signature of a
/// thought. Servers that send them expect them back.
#[derive(Default, Serialize, Deserialize)]
struct Unread {
    message: Fields,
    /// Those of each call, in order.
    tool_calls: Vec<Fields>,
}

type Fields = Map<String, Value>;

/// The blocks of a reply. `json` is the same reply, for the fields that are sent back unread.
pub(super) fn content(body: &Body, json: &Value) -> Result<Vec<Block>, String> {
    let fault =
        if body.choices.is_list() { "`choices` is empty" } else { "`choices` is not a list" };
    let choice = body.choices.items().next().ok_or(fault)?;
    let message = choice.message.object().ok_or("`choices[0].message` is not an object")?;
    if message.tool_calls.exists() && !message.tool_calls.is_list() {
        return Err("`choices[0].message.tool_calls` is not a list".to_owned());
    }
    let text = message.refusal().or_else(|| message.content.text()).filter(|text| !text.is_empty());
    let mut content: Vec<_> = text.map(Block::text).into_iter().collect();
    let json = &json["choices"][0]["message"];
    let mut unread = Unread { message: unread_fields(json), tool_calls: Vec::new() };
    for (index, call) in message.calls(&message.blocks()).into_iter().enumerate() {
        content.push(turn::tool_use(call).map_err(|why| format!("`tool_calls[{index}]`: {why}"))?);
        unread.tool_calls.push(unread_fields(&json["tool_calls"][index]));
    }
    if !unread.message.is_empty() || unread.tool_calls.iter().any(|fields| !fields.is_empty()) {
        content.push(Block::Other(json!(Kept::OpenaiFields(unread))));
    }
    Ok(content)
}

fn unread_fields(object: &Value) -> Fields {
    const READ: [&str; 9] = [
        "role",
        "type",
        "index",
        "content",
        "refusal",
        "tool_calls",
        "id",
        "function",
        "function_call",
    ];
    let mut fields = object.as_object().cloned().unwrap_or_default();
    fields.retain(|name, value| {
        let is_blank = value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        !is_blank && !READ.contains(&name.as_str())
    });
    fields
}

#[cfg(test)]
mod tests {
    use super::output_limit_field;

    #[test]
    fn only_openai_itself_gets_the_new_name_of_the_output_limit() {
        assert_eq!(output_limit_field("api.openai.com"), "max_completion_tokens");
        assert_eq!(output_limit_field("acme.openai.azure.com"), "max_completion_tokens");
        assert_eq!(output_limit_field("127.0.0.1"), "max_tokens");
    }
}

//! What was said, in spans that keep it, as attributes or as events.

use serde_json::Value;

use crate::wire::otel::{AnyValue, Attributes, Field, Role, Span};

/// The event that the conventions give a call's content, where it is not on the span.
const DETAILS: &str = "gen_ai.client.inference.operation.details";

/// The last thing that the user wrote in a span's input.
pub fn question(span: &Span, attributes: &Attributes, role: Role) -> Option<String> {
    let listed = |field| last_question(&anywhere(span, attributes, field).to_json());
    let flattened = || {
        // `llm.input_messages.1.message.role` goes with `llm.input_messages.1.message.content`.
        let mut roles = attributes.unknown().filter(|(_, value)| value.word() == "user");
        let stem = roles.by_ref().filter_map(|(key, _)| key.strip_suffix(".role")).last()?;
        attributes.named(&format!("{stem}.content")).text().map(String::from)
    };
    listed(Field::InputMessages)
        .or_else(flattened)
        .or_else(|| text_of(&in_event(span, "gen_ai.user.message", "content").to_json()))
        .or_else(|| (role != Role::Tool).then(|| listed(Field::Input))?)
}

/// What a model wrote.
pub fn answer(span: &Span, attributes: &Attributes) -> Option<String> {
    attributes
        .text(Field::OutputText)
        .or_else(|| text_of(&anywhere(span, attributes, Field::OutputMessages).to_json()[0]))
        .or_else(|| text_of(&in_event(span, "gen_ai.choice", "message").to_json()))
        .or_else(|| text_of(&attributes.get(Field::Output).to_json()))
}

/// What a tool was given.
pub fn arguments(span: &Span, attributes: &Attributes) -> Option<Value> {
    let input = attributes.get(Field::Input);
    let input = input.or_else(|| in_event(span, "gen_ai.tool.message", "content"));
    input.exists().then(|| input.to_json())
}

/// What a tool returned.
pub fn result(span: &Span, attributes: &Attributes) -> Option<String> {
    let output = attributes.get(Field::Output);
    output.or_else(|| in_event(span, "gen_ai.choice", "message")).text().map(String::from)
}

/// What a span says of its failure in words. A status that only repeats `error.type` says nothing.
pub fn error_text(span: &Span) -> Option<String> {
    let raised = span.event("exception").and_then(|exception| {
        let parts = [Field::ExceptionType, Field::ExceptionMessage].map(|it| exception.text(it));
        parts.into_iter().flatten().reduce(|class, message| format!("{class}: {message}"))
    });
    raised.or_else(|| span.status.as_ref()?.message.id().filter(|text| text.contains(' ')))
}

fn anywhere<'a>(span: &Span<'a>, attributes: &Attributes<'_, 'a>, field: Field) -> AnyValue<'a> {
    attributes
        .get(field)
        .or_else(|| span.event(DETAILS).map(|it| it.get(field)).unwrap_or_default())
}

fn in_event<'a>(span: &Span<'a>, event: &str, key: &str) -> AnyValue<'a> {
    span.event(event).map(|attributes| attributes.named(key)).unwrap_or_default()
}

/// From a list of messages, or a request that holds one or a prompt.
fn last_question(input: &Value) -> Option<String> {
    let messages = input.as_array().or(input["messages"].as_array()).into_iter().flatten();
    let mut from_user = messages.filter(|it| it["role"] == "user" || it["type"] == "human");
    from_user.by_ref().rev().find_map(text_of).or_else(|| text_of(&input["prompt"]))
}

/// The text of a message, of a list of its parts, or of one part.
fn text_of(value: &Value) -> Option<String> {
    let is_text = value["role"].is_string()
        || [None, Some("text"), Some("human")].contains(&value["type"].as_str());
    match value {
        Value::String(text) => Some(text.clone()).filter(|text| !text.is_empty()),
        Value::Array(parts) => parts.iter().filter_map(text_of).reduce(|all, it| all + "\n" + &it),
        Value::Object(_) if is_text => {
            ["parts", "content", "text"].into_iter().find_map(|key| text_of(&value[key]))
        }
        _ => None,
    }
}

//! What was said, in spans that keep it.

use serde_json::Value;

use crate::wire::otel::{Attributes, Field};

/// The last thing that the user wrote in a span's input.
pub fn question(attributes: &Attributes) -> Option<String> {
    let listed = attributes.get(Field::InputMessages).to_json();
    let mut from_user = listed.as_array().into_iter().flatten().filter(|it| it["role"] == "user");
    let flattened = || {
        // `llm.input_messages.1.message.role` goes with `llm.input_messages.1.message.content`.
        let mut roles = attributes.all.iter().rev().filter(|it| it.value().word() == "user");
        roles.find_map(|role| {
            let content = format!("{}.content", role.key().strip_suffix(".role")?);
            attributes.named(&content).text().map(String::from)
        })
    };
    from_user.by_ref().rev().find_map(text_of).or_else(flattened)
}

/// What a model wrote.
pub fn answer(attributes: &Attributes) -> Option<String> {
    let listed = || text_of(&attributes.get(Field::OutputMessages).to_json()[0]);
    attributes.text(Field::OutputText).or_else(listed)
}

fn text_of(message: &Value) -> Option<String> {
    let parts = message["parts"].as_array()?.iter().filter(|part| part["type"] == "text");
    let texts: Vec<_> = parts.filter_map(|part| part["content"].as_str()).collect();
    (!texts.is_empty()).then(|| texts.join("\n"))
}

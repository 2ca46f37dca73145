//! The chunks of chat completions.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::calls::{Calls, Piece};
use super::{Fields, Step, StreamBreak, append, fields, take, text};

/// The fields that come in pieces. Any other is whole each time, as `role` is.
const IN_PIECES: [&str; 8] = [
    "content",
    "refusal",
    "reasoning",
    "reasoning_content",
    "arguments",
    "input",
    "text",
    "summary",
];

#[derive(Default, Serialize)]
pub(super) struct Assembly {
    body: Fields,
    choices: BTreeMap<u64, Choice>,
    /// The last chunk had the usage, and was not in the middle of the turn.
    has_final_usage: bool,
}

#[derive(Default, Serialize)]
struct Choice {
    message: Fields,
    calls: Calls,
    finish_reason: Value,
}

/// Finds where a stream begins. No event says so, and one that broke off has no `[DONE]`.
#[derive(Default)]
pub(super) struct Boundary {
    id: Value,
    /// The last two chunks had the same id. Some servers give each chunk its own.
    is_steady: bool,
}

#[derive(PartialEq)]
pub(super) enum Begins {
    No,
    Yes,
    /// If the next chunk has its id.
    Perhaps,
}

impl Boundary {
    /// Whether `chunk` names a role under a new id. A stream's totals may do that too, and are its own.
    pub fn at(&mut self, chunk: &Value) -> Begins {
        if !chunk["choices"].is_array() || is_blank(&chunk["id"]) {
            return Begins::No;
        }
        let is_new = chunk["id"] != self.id;
        if is_new {
            self.id = chunk["id"].clone();
        }
        let was_steady = std::mem::replace(&mut self.is_steady, !is_new);
        let has_role = !is_blank(&chunk["choices"][0]["delta"]["role"]);
        match is_new && has_role && chunk["usage"].is_null() {
            true if was_steady => Begins::Yes,
            true => Begins::Perhaps,
            false => Begins::No,
        }
    }
}

impl Assembly {
    pub fn add(&mut self, chunk: &mut Value) -> Step {
        let mut step = Step::Nothing;
        let pieces = elements(take(chunk, "choices"));
        let has_choices = !pieces.is_empty();
        for mut piece in pieces {
            let index = piece["index"].as_u64().unwrap_or(0);
            let choice = self.choices.entry(index).or_default();
            if !is_blank(&piece["finish_reason"]) {
                choice.finish_reason = take(&mut piece, "finish_reason");
            }
            let of_choice = choice.add(take(&mut piece, "delta"));
            if index == 0 {
                step = of_choice;
            }
        }
        // Some servers count in every chunk.
        let has_usage = chunk["usage"].is_object() && (!has_choices || self.has_finished());
        self.has_final_usage = has_usage || self.has_final_usage && step == Step::Nothing;
        // A later `usage` replaces an earlier one.
        self.body.extend(fields(chunk.take()).filter(|(_, value)| !is_blank(value)));
        step
    }

    /// What is wrong with the stream, if it ends here. It is whole with two of these three: a
    /// finish reason, the final usage, and `[DONE]`. Servers leave out any one of them, and a
    /// gateway adds `[DONE]` to a stream that was cut.
    pub fn fault(&self, has_done: bool) -> Option<StreamBreak> {
        let signs = [self.has_finished(), self.has_final_usage, has_done];
        let is_garbled =
            |choice: &Choice| choice.finish_reason != "length" && choice.calls.is_garbled();
        if signs.into_iter().filter(|&sign| sign).count() < 2 {
            Some(StreamBreak::NoEnd)
        } else {
            self.choices.values().any(is_garbled).then_some(StreamBreak::Garbled)
        }
    }

    fn has_finished(&self) -> bool {
        !self.choices.is_empty() && self.choices.values().all(|it| !it.finish_reason.is_null())
    }

    pub fn into_body(self) -> Value {
        let choices =
            self.choices.into_values().map(|Choice { mut message, calls, finish_reason }| {
                let calls = Vec::from_iter(calls.into_vec().into_iter().map(|mut call| {
                    if !call.rest.contains_key("custom") {
                        let function = json!({"name": call.name, "arguments": call.arguments()});
                        call.rest.insert("function".to_owned(), function);
                    }
                    call.rest.insert("id".to_owned(), call.id.into());
                    call.rest
                }));
                if !calls.is_empty() {
                    message.insert("tool_calls".to_owned(), calls.into());
                }
                json!({"message": message, "finish_reason": finish_reason})
            });
        let mut body = Value::from(self.body);
        body["choices"] = choices.collect();
        body
    }
}

impl Choice {
    fn add(&mut self, mut delta: Value) -> Step {
        let wrote = |(name, value): (&String, &Value)| name != "role" && !is_blank(value);
        let has_token = delta.as_object().is_some_and(|delta| delta.iter().any(wrote));
        if let Some(parts) = delta["content"].as_array() {
            delta["content"] =
                String::from_iter(parts.iter().filter_map(|it| it["text"].as_str())).into();
        }
        let text: String =
            ["content", "refusal"].iter().filter_map(|it| delta[it].as_str()).collect();
        elements(take(&mut delta, "tool_calls")).into_iter().for_each(|call| self.add_call(call));
        merge(&mut self.message, delta);
        match text {
            text if !text.is_empty() => Step::Text(text),
            _ if has_token => Step::Token,
            _ => Step::Nothing,
        }
    }

    fn add_call(&mut self, mut json: Value) {
        let (index, id) = (json["index"].as_u64(), text(take(&mut json, "id")));
        let mut function = take(&mut json, "function");
        let name =
            json["custom"].get("name").cloned().unwrap_or_else(|| take(&mut function, "name"));
        let arguments = text(take(&mut function, "arguments"));
        let piece = Piece { index, id, name: text(name), arguments };
        merge(&mut self.calls.add(piece).rest, json);
    }
}

fn merge(object: &mut Fields, delta: Value) {
    for (name, more) in fields(delta).filter(|(_, value)| !is_blank(value)) {
        match (object.get_mut(&name), more) {
            (_, Value::String(more)) if IN_PIECES.contains(&&*name) => append(object, &name, &more),
            (Some(Value::Object(inner)), more @ Value::Object(_)) => merge(inner, more),
            (Some(Value::Array(items)), Value::Array(more)) => extend(items, more),
            (_, more) => drop(object.insert(name, more)),
        }
    }
}

/// In a list such as `reasoning_details`, an item with the last one's index and type continues it.
fn extend(items: &mut Vec<Value>, more: Vec<Value>) {
    for item in more {
        let continues = |last: &Fields| {
            ["index", "type"].iter().all(|&key| last.get(key).is_some_and(|it| *it == item[key]))
        };
        match items.last_mut() {
            Some(Value::Object(last)) if continues(last) => merge(last, item),
            _ => items.push(item),
        }
    }
}

fn elements(json: Value) -> Vec<Value> {
    if let Value::Array(items) = json { items } else { Vec::new() }
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
}

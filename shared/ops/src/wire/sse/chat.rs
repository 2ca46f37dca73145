//! The chunks of chat completions. The last is `[DONE]`, which the reader sees to.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use serde_json::{Value, json};

use super::{Fields, Step, append, fields, take};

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
}

#[derive(Default, Serialize)]
struct Choice {
    message: Fields,
    calls: Vec<Fields>,
    /// Where the latest call with each `index` is among the calls.
    #[serde(skip)]
    places: HashMap<Option<u64>, usize>,
    finish_reason: Value,
}

/// Finds where a stream begins. No event says so, and one that broke off has no `[DONE]`.
#[derive(Default)]
pub(super) struct Boundary {
    id: Value,
    /// The last two chunks had the same id. Some servers give each chunk its own.
    is_steady: bool,
}

impl Boundary {
    /// Whether `chunk` names a role under a new id. A stream's totals may do that too, and are its own.
    pub fn is_before(&mut self, chunk: &Value) -> bool {
        if !chunk["choices"].is_array() || is_blank(&chunk["id"]) {
            return false;
        }
        let is_new = chunk["id"] != self.id;
        if is_new {
            self.id = chunk["id"].clone();
        }
        let was_steady = std::mem::replace(&mut self.is_steady, !is_new);
        let has_role = !is_blank(&chunk["choices"][0]["delta"]["role"]);
        is_new && was_steady && has_role && chunk["usage"].is_null()
    }
}

impl Assembly {
    pub fn add(&mut self, chunk: &mut Value) -> Step {
        let mut step = Step::Nothing;
        for mut piece in elements(take(chunk, "choices")) {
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
        // A later `usage` replaces an earlier one.
        self.body.extend(fields(chunk.take()).filter(|(_, value)| !is_blank(value)));
        step
    }

    pub fn into_body(self) -> Value {
        let choices = self.choices.into_values().map(
            |Choice { mut message, calls, finish_reason, .. }| {
                if !calls.is_empty() {
                    message.insert("tool_calls".to_owned(), calls.into());
                }
                json!({"message": message, "finish_reason": finish_reason})
            },
        );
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

    /// Some servers give every call the same index, or none, so a new id begins a call too.
    fn add_call(&mut self, piece: Value) {
        let index = piece["index"].as_u64();
        let is_same = |&place: &usize| {
            is_blank(&piece["id"])
                || self.calls[place].get("id").is_none_or(|id| *id == piece["id"])
        };
        let place = self.places.get(&index).copied().filter(is_same).unwrap_or(self.calls.len());
        if place == self.calls.len() {
            self.calls.push(Fields::new());
            self.places.insert(index, place);
        }
        merge(&mut self.calls[place], piece);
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

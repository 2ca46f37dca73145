//! The events of OpenAI's Responses API. The last holds the whole response, and the only usage.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value, json};

use super::calls::{Calls, Piece, is_json};
use super::{Fields, Step, StreamBreak, fields, take, text};

#[derive(Default, Serialize)]
pub(super) struct Assembly {
    response: Fields,
    // Some servers leave the items, or only the calls, out of the last event.
    done_items: Vec<Value>,
    calls: Calls,
    announces_calls: bool,
}

impl Assembly {
    pub fn add(&mut self, kind: &str, event: &mut Value) -> Step {
        let has_response = event["response"].is_object();
        if has_response {
            self.response = fields(take(event, "response")).collect();
        }
        let piece = Piece { index: event["output_index"].as_u64(), ..Piece::default() };
        let of_item = |name: &str| text(event["item"][name].clone());
        if event["item"]["type"] == "function_call" {
            let (id, name, arguments) = (of_item("call_id"), of_item("name"), of_item("arguments"));
            // A gateway may change the id, and the item's end must not read as a second call.
            self.announces_calls |= kind.ends_with(".added");
            let name =
                if self.announces_calls && kind.ends_with(".done") { String::new() } else { name };
            self.calls.add(Piece { id, name, arguments, ..piece });
        } else if kind.starts_with("response.function_call_arguments.") {
            let arguments = text(take(event, "delta")) + &text(take(event, "arguments"));
            self.calls.add(Piece { arguments, ..piece });
        }
        match kind {
            "response.completed" | "response.incomplete" if has_response => Step::Last,
            "response.completed" | "response.incomplete" => Step::Failed(StreamBreak::Damaged),
            "response.output_item.done" => {
                self.done_items.push(take(event, "item"));
                Step::Nothing
            }
            "response.output_text.delta" | "response.refusal.delta" => {
                Step::Text(event["delta"].as_str().unwrap_or_default().to_owned())
            }
            _ if kind.ends_with(".delta") => Step::Token,
            // Whatever it was about is in the last event too.
            _ => Step::Nothing,
        }
    }

    pub fn into_body(mut self) -> Value {
        let mut items = match self.response.shift_remove("output") {
            Some(Value::Array(items)) if !items.is_empty() => items,
            _ => self.done_items,
        };
        let listed = Vec::from_iter(items.iter().filter(|item| item["type"] == "function_call"));
        let mut missing = self.calls.into_vec();
        missing.retain(|call| !call.name.is_empty() && is_json(call.arguments()));
        // A gateway may give a call another id in the last event.
        if missing.len() <= listed.len() {
            missing.clear();
        }
        let ids: HashSet<_> = listed.iter().filter_map(|item| item["call_id"].as_str()).collect();
        missing.retain(|call| !ids.contains(&*call.id));
        items.extend(missing.iter().map(|call| {
            json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments()})
        }));
        let mut body = Value::from(self.response);
        body["output"] = items.into();
        body
    }
}

//! The events of OpenAI's Responses API. The last holds the whole response, and the only usage.

use serde::Serialize;
use serde_json::Value;

use super::{Fields, Step, StreamBreak, fields, take};

#[derive(Default, Serialize)]
pub(super) struct Assembly {
    response: Fields,
    /// Some gateways leave the items out of the last event.
    done_items: Vec<Value>,
}

impl Assembly {
    pub fn add(&mut self, kind: &str, event: &mut Value) -> Step {
        let has_response = event["response"].is_object();
        if has_response {
            self.response = fields(take(event, "response")).collect();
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

    pub fn into_body(self) -> Value {
        let mut body = Value::from(self.response);
        if body["output"].as_array().is_none_or(Vec::is_empty) {
            body["output"] = self.done_items.into();
        }
        body
    }
}

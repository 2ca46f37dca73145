//! The events of Anthropic's Messages API. The last is `message_stop`.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::calls::{Call, Calls, Piece};
use super::{Fields, Step, StreamBreak, append, fields, take};

#[derive(Default, Serialize)]
pub(super) struct Assembly {
    has_started: bool,
    message: Fields,
    usage: Fields,
    blocks: BTreeMap<u64, OpenBlock>,
}

#[derive(Serialize)]
struct OpenBlock {
    fields: Fields,
    input: Calls,
}

impl Assembly {
    pub fn add(&mut self, kind: &str, event: &mut Value) -> Step {
        match (kind, event["index"].as_u64()) {
            ("message_start", _) => {
                let mut message = take(event, "message");
                self.usage.extend(fields(take(&mut message, "usage")));
                self.message.extend(fields(message));
                self.has_started = true;
                Step::Nothing
            }
            _ if !self.has_started => Step::Failed(StreamBreak::Damaged),
            ("content_block_start", Some(index)) => self.start(index, take(event, "content_block")),
            ("content_block_delta", Some(index)) => match self.blocks.get_mut(&index) {
                Some(block) => block.add(&event["delta"]),
                None => Step::Failed(StreamBreak::Damaged),
            },
            ("content_block_start" | "content_block_delta", None) => {
                Step::Failed(StreamBreak::Damaged)
            }
            ("message_delta", _) => {
                self.message.extend(fields(take(event, "delta")));
                // Each count is of the whole turn so far, so it replaces the last.
                self.usage.extend(fields(take(event, "usage")));
                Step::Nothing
            }
            ("message_stop", _) if self.message.contains_key("stop_reason") => Step::Last,
            ("message_stop", _) => Step::Failed(StreamBreak::Damaged),
            // It is no part of the turn, and the next block has its index.
            ("content_block_stop", Some(index)) if event["incomplete"] == true => {
                self.blocks.remove(&index);
                Step::Nothing
            }
            ("content_block_stop" | "ping" | "error", _) => Step::Nothing,
            _ => Step::Unknown(kind.to_owned()),
        }
    }

    fn start(&mut self, index: u64, block: Value) -> Step {
        // The provider has handed the turn to another model, whose price applies.
        if block["type"] == "fallback" && block["to"]["model"].is_string() {
            self.message.insert("model".to_owned(), block["to"]["model"].clone());
        }
        let step = match block["text"].as_str() {
            Some("") => Step::Nothing,
            Some(text) => Step::Text(text.to_owned()),
            None => Step::Token,
        };
        let block = OpenBlock { fields: fields(block).collect(), input: Calls::default() };
        match self.blocks.insert(index, block) {
            None => step,
            Some(_) => Step::Failed(StreamBreak::Damaged),
        }
    }

    pub fn into_body(self) -> Value {
        let mut body = Value::from(self.message);
        body["content"] = self.blocks.into_values().map(OpenBlock::close).collect();
        body["usage"] = self.usage.into();
        body
    }
}

impl OpenBlock {
    fn add(&mut self, delta: &Value) -> Step {
        let name = match delta["type"].as_str().unwrap_or("(no type)") {
            "text_delta" => "text",
            "thinking_delta" => "thinking",
            "signature_delta" => "signature",
            "compaction_delta" => {
                // It is the whole block, with fields that must go back as they came.
                self.fields.extend(fields(delta.clone()).filter(|(name, _)| name != "type"));
                return Step::Token;
            }
            "input_json_delta" => "partial_json",
            "citations_delta" => return Step::Nothing,
            unknown => return Step::Unknown(unknown.to_owned()),
        };
        let Some(more) = delta[name].as_str() else { return Step::Failed(StreamBreak::Damaged) };
        match name {
            "partial_json" => {
                _ = self.input.add(Piece { arguments: more.into(), ..Piece::default() })
            }
            _ => append(&mut self.fields, name, more),
        }
        if name == "text" { Step::Text(more.to_owned()) } else { Step::Token }
    }

    /// Arguments that were cut off stay a string.
    fn close(self) -> Value {
        let (mut block, calls) = (Value::from(self.fields), self.input.into_vec());
        if let Some(input) = calls.first().map(Call::arguments).filter(|it| !it.trim().is_empty()) {
            block["input"] = serde_json::from_str(input).unwrap_or(json!(input));
        }
        block
    }
}

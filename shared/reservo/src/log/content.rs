//! What the log may keep of what people said.

use std::borrow::Cow;
use std::fmt;

use serde_json::Value;

use super::{Event, EventKind, RunStarted, ToolResult, ToolUse};

/// What stands in the log in the place of a redacted value.
pub const REDACTED: &str = "[redacted]";

/// The most characters that are kept of a question, a result, or a string in an input.
pub const CONTENT_LIMIT: usize = 4000;

/// The rules for `question`, `input` and `content`, the fields that may hold personal data.
///
/// ```
/// use reservo::clock::FakeClock;
/// use reservo::log::{Content, Event, ToolUse, to_line};
///
/// let input = Some(serde_json::json!({"room": "Focus", "member": "Ana"}));
/// let event = Event::new(FakeClock::START, "run-1", ToolUse::new("1", "book_room").input(input));
///
/// assert!(!to_line(&Content::omitted().filter(&event)).contains("input"));
/// let line = to_line(&Content::kept().redact("member").filter(&event));
/// assert!(line.contains(r#""input":{"room":"Focus","member":"[redacted]"}"#));
/// ```
#[derive(Clone, Default)]
pub struct Content {
    keep: bool,
    fields: Vec<String>,
    secrets: Vec<String>,
}

impl Content {
    /// Structure and numbers only. This is the default.
    pub fn omitted() -> Self {
        Self::default()
    }

    /// Questions, inputs and results too, each cut at [`CONTENT_LIMIT`] characters.
    pub fn kept() -> Self {
        Self { keep: true, ..Self::default() }
    }

    /// Hides every field of this name, at any depth of an input or of a result that is JSON.
    ///
    /// Free text has no fields: a name in the question, or quoted by an error, stays. Redact
    /// `question` or `content` to hide those whole.
    pub fn redact(mut self, field: impl Into<String>) -> Self {
        self.fields.push(field.into());
        self
    }

    /// Hides this exact text, such as an API key, wherever content holds it.
    pub fn hide_secret(mut self, secret: &str) -> Self {
        if !secret.is_empty() {
            self.secrets.push(secret.to_owned());
        }
        self
    }

    /// `event` as these rules allow it to be stored.
    pub fn filter<'a>(&self, event: &'a Event) -> Cow<'a, Event> {
        let mut event = event.clone();
        match &mut event.kind {
            EventKind::RunStarted(RunStarted { question, .. }) => {
                *question = question.take().and_then(|text| self.text("question", &text));
            }
            EventKind::ToolUse(ToolUse { input, .. }) => {
                *input = input.take().filter(|_| self.keep).map(|json| self.field("input", json));
            }
            EventKind::ToolResult(ToolResult { content, .. }) => {
                *content = content.take().and_then(|text| self.text("content", &text));
            }
            _ => {}
        }
        Cow::Owned(event)
    }

    fn text(&self, name: &str, text: &str) -> Option<String> {
        let mut text = self.keep.then(|| text.to_owned())?;
        if self.redacts(name) {
            return Some(REDACTED.to_owned());
        }
        if !self.fields.is_empty()
            && let Ok(json) = serde_json::from_str::<Value>(&text)
        {
            let clean = self.json(json.clone());
            if clean != json {
                text = clean.to_string();
            }
        }
        Some(self.clean(text))
    }

    fn field(&self, name: &str, value: Value) -> Value {
        if self.redacts(name) { REDACTED.into() } else { self.json(value) }
    }

    fn json(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.clean(text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.json(item)).collect(),
            Value::Object(fields) => {
                let clean = |(name, value): (String, Value)| {
                    let value = self.field(&name, value);
                    (self.clean(name), value)
                };
                fields.into_iter().map(clean).collect()
            }
            scalar => scalar,
        }
    }

    fn redacts(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field.eq_ignore_ascii_case(name))
    }

    /// Secrets go before the cut, which could otherwise leave the first half of one.
    fn clean(&self, mut text: String) -> String {
        for secret in &self.secrets {
            text = text.replace(secret, REDACTED);
        }
        if let Some((end, _)) = text.char_indices().nth(CONTENT_LIMIT) {
            let cut = text.split_off(end).chars().count();
            text += &format!("… [{cut} more characters]");
        }
        text
    }
}

// By hand, so that printing a log's settings does not print its secrets.
impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Content")
            .field("keep", &self.keep)
            .field("fields", &self.fields)
            .finish_non_exhaustive()
    }
}

//! What the log may keep of what people said.

use std::borrow::Cow;
use std::fmt;

use serde_json::Value;

use super::redact::{is_named, redact};
use super::{Event, EventKind, ModelCall, RunStarted, ToolResult, ToolUse, UserMessage, clip};

/// What stands in the log in the place of a redacted value.
pub const REDACTED: &str = "[redacted]";

/// The most characters that are kept of a question, a result, or a string in an input.
pub const CONTENT_LIMIT: usize = 4000;

/// The rules for `question`, `text`, `input` and `content`, the fields that may hold personal data.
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

    /// Hides every field of this name, at any depth of JSON, and its value wherever the same event
    /// repeats it. Text that has the name as a key and is not JSON, as when it was clipped or is in
    /// Python's notation, is hidden whole.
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
            EventKind::RunStarted(RunStarted { question, labels, .. }) => {
                let label = |(name, value)| (name, self.label(name, value));
                *labels = labels.iter().map(label).collect();
                *question = question.take().and_then(|text| self.text("question", text));
            }
            EventKind::ModelCall(ModelCall { text, .. })
            | EventKind::UserMessage(UserMessage { text }) => {
                // Whoever hides the question means what was said after it too.
                let name = if is_named(&self.fields, "question") { "question" } else { "text" };
                *text = text.take().and_then(|text| self.text(name, text));
            }
            EventKind::ToolUse(ToolUse { input, .. }) => {
                *input = input.take().and_then(|json| self.value("input", json));
            }
            EventKind::ToolResult(ToolResult { content, .. }) => {
                *content = content.take().and_then(|text| self.text("content", text));
            }
            _ => {}
        }
        Cow::Owned(event)
    }

    /// Text that is no content, such as a name or a status, with the same fields hidden in it.
    /// Another writer may have put anything there.
    pub fn filter_name(&self, name: &str) -> String {
        let hidden = self.clean_strings(redact(name.into(), &self.fields));
        hidden.as_str().unwrap_or(REDACTED).to_owned()
    }

    fn label(&self, name: &str, value: &str) -> String {
        if is_named(&self.fields, name) { REDACTED.to_owned() } else { self.filter_name(value) }
    }

    fn text(&self, name: &str, text: String) -> Option<String> {
        self.value(name, text.into())?.as_str().map(str::to_owned)
    }

    fn value(&self, name: &str, value: Value) -> Option<Value> {
        if !self.keep {
            None
        } else if is_named(&self.fields, name) {
            Some(REDACTED.into())
        } else {
            Some(self.clean_strings(redact(value, &self.fields)))
        }
    }

    fn clean_strings(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.clean(text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.clean_strings(item)).collect(),
            Value::Object(fields) => {
                let clean = |(name, value)| (self.clean(name), self.clean_strings(value));
                fields.into_iter().map(clean).collect()
            }
            scalar => scalar,
        }
    }

    /// Secrets go before the cut, which could otherwise leave the first half of one.
    fn clean(&self, mut text: String) -> String {
        for secret in &self.secrets {
            text = text.replace(secret, REDACTED);
        }
        clip(text, CONTENT_LIMIT)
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

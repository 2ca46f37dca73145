//! A batch without its content: only ids, times, single numbers and booleans, and short names.
//!
//! The structs name the fields of OTLP that are kept, so any other is left out.

use std::borrow::Cow;
use std::collections::BTreeMap;

use reservo::log::REDACTED;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::wire::Raw;
use crate::wire::otel::guess::{Key, looks_like_error};
use crate::wire::otel::{AnyValue, Field, Meaning, RESOURCE_LABELS, numbers_in, pause_in};

/// The events of a span that say something without their content.
const EVENTS_READ: [&str; 6] =
    ["exception", "retry", "breaker_changed", "model_breaker_changed", "paced", "history_trimmed"];

/// The most words in a value that is no prose. A span's name may have two more, for its operation.
const MOST_WORDS: usize = 3;

/// The JSON of these `resources`, without content.
pub fn of(resources: &str) -> serde_json::Result<String> {
    let mut resources: Vec<Node> = serde_json::from_str(resources)?;
    resources.iter_mut().for_each(Node::remove_content);
    serde_json::to_string(&resources)
}

/// Any of OTLP's messages, from a resource's spans down to an event.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, bound(deserialize = "'de: 'a"), rename_all = "camelCase")]
struct Node<'a> {
    #[serde(alias = "trace_id", skip_serializing_if = "is_not_kept")]
    trace_id: Raw<'a>,
    #[serde(alias = "span_id", skip_serializing_if = "is_not_kept")]
    span_id: Raw<'a>,
    #[serde(alias = "parent_span_id", skip_serializing_if = "is_not_kept")]
    parent_span_id: Raw<'a>,
    #[serde(skip_serializing_if = "is_not_kept")]
    flags: Raw<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "is_not_kept")]
    version: Raw<'a>,
    #[serde(skip_serializing_if = "is_not_kept")]
    kind: Raw<'a>,
    #[serde(skip_serializing_if = "is_not_kept")]
    code: Raw<'a>,
    /// Of a status.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Cow<'a, str>>,
    #[serde(alias = "start_time_unix_nano", skip_serializing_if = "is_not_kept")]
    start_time_unix_nano: Raw<'a>,
    #[serde(alias = "end_time_unix_nano", skip_serializing_if = "is_not_kept")]
    end_time_unix_nano: Raw<'a>,
    #[serde(alias = "time_unix_nano", skip_serializing_if = "is_not_kept")]
    time_unix_nano: Raw<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attributes: Option<Vec<Attribute<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resource: Option<Box<Self>>,
    #[serde(alias = "instrumentationLibrary", skip_serializing_if = "Option::is_none")]
    scope: Option<Box<Self>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Box<Self>>,
    #[serde(
        alias = "scope_spans",
        alias = "instrumentationLibrarySpans",
        skip_serializing_if = "Option::is_none"
    )]
    scope_spans: Option<Vec<Self>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spans: Option<Vec<Self>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    events: Option<Vec<Self>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    links: Option<Vec<Self>>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Attribute<'a> {
    key: Raw<'a>,
    #[serde(skip_serializing)]
    value: Raw<'a>,
    #[serde(skip_deserializing, rename(serialize = "value"))]
    kept: Value,
}

/// A field that should hold an id or a number is no place for prose.
fn is_not_kept(field: &Raw) -> bool {
    !field.exists() || field.json().starts_with(['[', '{']) || !is_short(field.json(), 1)
}

impl Node<'_> {
    fn remove_content(&mut self) {
        if let Some(name) = self.name.as_mut().filter(|name| !is_short(name, MOST_WORDS + 2)) {
            *name = REDACTED.to_owned();
        }
        self.message = self.message.as_deref().and_then(pause_in).map(Cow::from);
        if let Some(attributes) = &mut self.attributes {
            attributes.retain_mut(|it| it.without_content().map(|kept| it.kept = kept).is_some());
        }
        if let Some(events) = &mut self.events {
            events.retain(|event| {
                event.name.as_deref().is_some_and(|name| EVENTS_READ.contains(&name))
            });
        }
        let single = [&mut self.resource, &mut self.scope, &mut self.status].into_iter().flatten();
        let lists = [&mut self.scope_spans, &mut self.spans, &mut self.events, &mut self.links];
        single
            .map(Box::as_mut)
            .chain(lists.into_iter().flatten().flatten())
            .for_each(Self::remove_content);
    }
}

impl Attribute<'_> {
    /// What may be kept of its value.
    fn without_content(&self) -> Option<Value> {
        let (key, value) = (self.key.word(), self.value.parse::<AnyValue>()?);
        let string = |text: &str| json!({"stringValue": text});
        let most_words = match Meaning::of(key) {
            Meaning::Field(Field::Metadata) => return labels(&value.text()?).map(|it| string(&it)),
            Meaning::Field(Field::ExceptionMessage) => return pause_in(&value.text()?).map(string),
            Meaning::Field(Field::Parameters) => {
                let parameters = value.to_json();
                let model = parameters["model"].as_str().filter(|model| is_short(model, 1))?;
                return Some(string(&json!({"model": model}).to_string()));
            }
            Meaning::Field(Field::UsageObject) => {
                let numbers = numbers_in(&value.text()?).into_iter();
                let numbers = numbers.filter(|(path, _)| is_short(path, 1));
                return Some(string(&Value::from_iter(numbers).to_string()));
            }
            Meaning::Field(Field::FinishReason) => {
                let reasons = value.strings().into_iter().filter(|it| is_short(it, 1));
                let reasons = Value::from_iter(reasons.map(|it| string(&it)));
                return Some(json!({"arrayValue": {"values": reasons}}));
            }
            Meaning::Field(field) if field.is_content() => return None,
            Meaning::Label(name) if !is_label(name) => return None,
            Meaning::Label(_) => MOST_WORDS,
            // `export` writes its own sentence here, on what a cost leaves out.
            Meaning::Own("unaccounted") => usize::MAX,
            Meaning::Unknown if !RESOURCE_LABELS.contains(&key) => return self.if_harmless(value),
            _ => MOST_WORDS + 2,
        };
        is_short(&value.text()?, most_words).then(|| self.scalar(value))?
    }

    /// Of an attribute that no convention has, a single number or boolean, or a name.
    fn if_harmless(&self, value: AnyValue) -> Option<Value> {
        let name = Some(self.key.word()).filter(|name| is_short(name, 1))?;
        let (key, text) = (Key::new(name), value.text()?);
        let is_harmless = |kept: &Value| {
            let is_string = kept.get("stringValue").or(kept.get("string_value")).is_some();
            // Some frameworks write every value as a string.
            let is_number = is_scalar(&text) && (!is_string || key.is_about_tokens());
            !key.is_content() && (is_number || key.is_name() && is_short(&text, 1))
        };
        // Of an error in words, only that there was one is kept.
        let error = || looks_like_error(name, value).then(|| json!({"boolValue": true}));
        self.scalar(value).filter(is_harmless).or_else(error)
    }

    /// Its value with nothing beside it, unless that is a list.
    fn scalar(&self, value: AnyValue) -> Option<Value> {
        let kinds = self.value.parse::<BTreeMap<Cow<str>, Raw>>()?;
        let (kind, _) = kinds.into_iter().find(|it| it.1.exists() && !value.is_list())?;
        Some(Map::from_iter([(kind.into_owned(), value.scalar())]).into())
    }
}

/// Of a `metadata` object, the entries that can be labels.
fn labels(metadata: &str) -> Option<String> {
    let mut entries: BTreeMap<String, Raw> = serde_json::from_str(metadata).ok()?;
    entries.retain(|key, value| {
        is_label(key)
            && value.str().map_or_else(|| is_scalar(value.json()), |it| is_short(&it, MOST_WORDS))
    });
    serde_json::to_string(&entries).ok()
}

fn is_label(name: &str) -> bool {
    is_short(name, MOST_WORDS) && !Key::new(name).is_content()
}

fn is_scalar(text: &str) -> bool {
    matches!(text, "true" | "false") || text.len() <= 32 && text.parse::<f64>().is_ok()
}

/// Whether it is a name, and not a sentence or a list. An id is longer than a word, but is ASCII.
fn is_short(text: &str, words: usize) -> bool {
    let is_id = text.len() <= 256 && text.bytes().all(|byte| byte.is_ascii_graphic());
    (is_id || text.len() <= words.saturating_mul(24) && text.split_whitespace().count() <= words)
        && !text.starts_with(['[', '{'])
        || text == REDACTED
}

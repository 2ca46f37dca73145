//! A batch without its content: only ids, times, single numbers and booleans, and short names.
//!
//! The structs name the fields of OTLP that are kept, so any other is left out.

use std::borrow::Cow;
use std::collections::BTreeMap;

use reservo::log::REDACTED;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::wire::Raw;
use crate::wire::otel::{AnyValue, Field, OWN_PREFIX, is_structure};

/// The events of a span that say something without their content.
const EVENTS_READ: [&str; 6] =
    ["exception", "retry", "breaker_changed", "model_breaker_changed", "paced", "history_trimmed"];

/// A key with a part that ends in one of these, or its plural, holds what someone said or did.
const CONTENT: [&str; 25] = [
    "answer",
    "arg",
    "argument",
    "body",
    "chunk",
    "comment",
    "completion",
    "content",
    "description",
    "document",
    "embedding",
    "input",
    "instruction",
    "message",
    "note",
    "output",
    "param",
    "parameter",
    "prompt",
    "query",
    "question",
    "result",
    "summary",
    "text",
    "vector",
];

/// A string under a key that no convention has is kept if the key ends in one of these.
const NAMES: [&str; 16] = [
    "code",
    "id",
    "kind",
    "level",
    "model",
    "name",
    "operation",
    "outcome",
    "provider",
    "reason",
    "state",
    "status",
    "system",
    "tier",
    "type",
    "version",
];

/// And not if the key has one of these, since it then names a person.
const PEOPLE: [&str; 9] =
    ["author", "customer", "enduser", "first", "full", "last", "member", "person", "user"];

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
        let (key, field) = (self.key.word(), Field::of(self.key.word()));
        let is_known = is_structure(key);
        let words = if is_known { Vec::new() } else { words_of(key) };
        if !is_known && (field.is_some() || is_content(&words) || !is_short(key, 1)) {
            return None;
        }
        let value: AnyValue = self.value.parse()?;
        let text = match field {
            Some(Field::Metadata) => {
                return labels(&value.text()?).map(|it| json!({"stringValue": it}));
            }
            Some(Field::FinishReason) if value.is_list() => {
                let reasons = value.to_json();
                let is_word = |it: &Value| it.as_str().is_some_and(|it| is_short(it, 1));
                let reasons = reasons.as_array()?.iter().filter(|it| is_word(it));
                return Some(
                    json!({"arrayValue": {"values": Value::from_iter(reasons.map(|it| json!({"stringValue": it})))}}),
                );
            }
            _ if value.is_list() => return None,
            _ => value.text()?,
        };
        let (kind, _) =
            self.value.parse::<BTreeMap<Cow<str>, Raw>>()?.into_iter().find(|it| it.1.exists())?;
        let is_kept = match is_scalar(&text) {
            true if !kind.starts_with("string") => true,
            // `export` writes its own sentence here, on what a cost leaves out.
            _ if key.strip_prefix(OWN_PREFIX) == Some("unaccounted") => true,
            _ if is_known => is_short(&text, MOST_WORDS + 2),
            // Some frameworks write every value as a string.
            true if words.iter().any(|part| part.iter().any(|it| it.starts_with("token"))) => true,
            _ => is_name(&words) && is_short(&text, 1),
        };
        is_kept.then(|| Map::from_iter([(kind.into_owned(), value.scalar())]).into())
    }
}

/// Of a `metadata` object, the entries that can be labels.
fn labels(metadata: &str) -> Option<String> {
    let mut entries: BTreeMap<String, Raw> = serde_json::from_str(metadata).ok()?;
    entries.retain(|key, value| {
        let is_label =
            value.str().map_or_else(|| is_scalar(value.json()), |text| is_short(&text, MOST_WORDS));
        is_label && is_short(key, MOST_WORDS) && !is_content(&words_of(key))
    });
    serde_json::to_string(&entries).ok()
}

fn is_scalar(text: &str) -> bool {
    matches!(text, "true" | "false") || text.len() <= 32 && text.parse::<f64>().is_ok()
}

/// Whether it is a name, and not a sentence or a list. An id is longer than a word, but is ASCII.
fn is_short(text: &str, words: usize) -> bool {
    let is_id = text.len() <= 256 && text.bytes().all(|byte| byte.is_ascii_graphic());
    (is_id || text.len() <= 24 * words && text.split_whitespace().count() <= words)
        && !text.starts_with(['[', '{'])
        || text == REDACTED
}

/// The words of each part of a key, in lower case: `ai.toolCall.args` has three parts and four words.
fn words_of(key: &str) -> Vec<Vec<String>> {
    let words = |part: &str| {
        let mut spaced = String::new();
        for (letter, before) in part.chars().zip([' '].into_iter().chain(part.chars())) {
            if letter.is_uppercase() && before.is_lowercase() {
                spaced.push(' ');
            }
            spaced.extend(letter.to_lowercase());
        }
        spaced.split(['_', '-', ' ']).map(str::to_owned).collect()
    };
    key.split('.').map(words).collect()
}

/// `llm.prompt.0.role` is content, and `ai.usage.promptTokens` and `usage.input` count it.
fn is_content(parts: &[Vec<String>]) -> bool {
    let counts = |word: &String| word == "usage" || word.starts_with("token");
    let mut before_counts = parts.iter().take_while(|part| !part.iter().any(counts));
    before_counts.any(|part| {
        let last = part.last().map_or("", |word| word.strip_suffix('s').unwrap_or(word));
        // `gen_ai.response.id` is about a response, and `tool_response.0` is a part of one.
        CONTENT.contains(&last)
            || last == "response" && (part.len() > 1 || std::ptr::eq(part, &parts[parts.len() - 1]))
    })
}

fn is_name(parts: &[Vec<String>]) -> bool {
    let mut words = parts.iter().flatten().map(String::as_str);
    match words.next_back() {
        Some("id") => true,
        last => last.is_some_and(|it| NAMES.contains(&it)) && !words.any(|it| PEOPLE.contains(&it)),
    }
}

//! OpenTelemetry's traces in OTLP/JSON.

mod names;

use std::borrow::Cow;

use serde::Deserialize;

pub use self::names::{Field, OWN_PREFIX, RESOURCE_LABELS, is_structure, is_usage};
use super::Raw;

/// Where OTLP/HTTP takes traces.
pub const TRACES_PATH: &str = "/v1/traces";
pub const PROTOBUF: &str = "application/x-protobuf";

/// The body of a refusal: the one field of `google.rpc.Status` that is meant for people.
#[derive(prost::Message)]
pub struct RpcStatus {
    #[prost(string, tag = "2")]
    pub message: String,
}

/// One request of an exporter, which is one line of a file.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a", rename_all = "camelCase")]
pub struct Batch<'a> {
    #[serde(alias = "resource_spans")]
    pub resource_spans: Option<Vec<ResourceSpans<'a>>>,
    // The Collector writes every signal to one file.
    resource_metrics: Raw<'a>,
    resource_logs: Raw<'a>,
}

impl Batch<'_> {
    pub fn is_other_signal(&self) -> bool {
        self.resource_metrics.or(self.resource_logs).exists()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a", rename_all = "camelCase")]
pub struct ResourceSpans<'a> {
    pub resource: Option<Named<'a>>,
    #[serde(alias = "scope_spans", alias = "instrumentationLibrarySpans")]
    pub scope_spans: Vec<ScopeSpans<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct ScopeSpans<'a> {
    #[serde(alias = "instrumentationLibrary")]
    pub scope: Option<Named<'a>>,
    pub spans: Vec<Span<'a>>,
}

/// A resource, a scope, or an event of a span.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a", rename_all = "camelCase")]
pub struct Named<'a> {
    pub name: Raw<'a>,
    #[serde(alias = "time_unix_nano")]
    pub time_unix_nano: Raw<'a>,
    pub attributes: Option<Vec<Attribute<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a", rename_all = "camelCase")]
pub struct Span<'a> {
    #[serde(alias = "trace_id")]
    pub trace_id: Raw<'a>,
    #[serde(alias = "span_id")]
    pub span_id: Raw<'a>,
    #[serde(alias = "parent_span_id")]
    pub parent_span_id: Raw<'a>,
    flags: Raw<'a>,
    pub name: Raw<'a>,
    #[serde(alias = "start_time_unix_nano")]
    pub start_time_unix_nano: Raw<'a>,
    #[serde(alias = "end_time_unix_nano")]
    pub end_time_unix_nano: Raw<'a>,
    pub attributes: Option<Vec<Attribute<'a>>>,
    pub events: Option<Vec<Named<'a>>>,
    pub status: Option<Status<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Status<'a> {
    code: Raw<'a>,
    pub message: Raw<'a>,
}

impl Span<'_> {
    pub fn has_ids(&self) -> bool {
        !self.trace_id.word().is_empty() && !self.span_id.word().is_empty()
    }

    pub fn has_failed(&self) -> bool {
        let is_error = |code: Raw| whole(code) == Some(2) || code.word() == "STATUS_CODE_ERROR";
        self.status.as_ref().is_some_and(|status| is_error(status.code))
    }

    /// Whether its parent is in another process.
    pub fn has_remote_parent(&self) -> bool {
        const IS_REMOTE: u64 = 0x300;
        whole(self.flags).is_some_and(|flags| flags & IS_REMOTE == IS_REMOTE)
    }
}

/// A 64-bit number, which the format writes as a string or as it is.
pub fn whole(number: Raw) -> Option<u64> {
    number.word().parse().ok().or_else(|| number.u64())
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Attribute<'a> {
    key: Raw<'a>,
    value: Option<AnyValue<'a>>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, bound = "'de: 'a", rename_all = "camelCase")]
pub struct AnyValue<'a> {
    #[serde(
        alias = "intValue",
        alias = "doubleValue",
        alias = "boolValue",
        alias = "string_value"
    )]
    #[serde(alias = "int_value", alias = "double_value", alias = "bool_value")]
    string_value: Raw<'a>,
    #[serde(alias = "kvlistValue", alias = "array_value", alias = "kvlist_value")]
    array_value: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Values<'a> {
    values: Vec<Raw<'a>>,
}

impl<'a> Attribute<'a> {
    pub fn key(&self) -> &'a str {
        self.key.word()
    }

    pub fn value(&self) -> AnyValue<'a> {
        self.value.unwrap_or_default()
    }
}

impl<'a> AnyValue<'a> {
    pub fn exists(self) -> bool {
        self.string_value.or(self.array_value).exists()
    }

    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    /// Whether it holds an array or a map.
    pub fn is_list(self) -> bool {
        self.array_value.exists()
    }

    /// Its string, number or boolean, as it is written.
    pub fn scalar(self) -> serde_json::Value {
        self.string_value.to_value()
    }

    pub fn word(self) -> &'a str {
        self.string_value.word()
    }

    pub fn whole(self) -> Option<u64> {
        whole(self.string_value)
    }

    pub fn f64(self) -> Option<f64> {
        self.string_value.f64()
    }

    pub fn is_true(self) -> bool {
        self.string_value.is_true()
    }

    /// A string's text, or any other value's JSON.
    pub fn text(self) -> Option<Cow<'a, str>> {
        self.string_value
            .str()
            .or_else(|| self.exists().then(|| self.to_value().to_string().into()))
    }

    /// What it holds. A string of JSON stands for that JSON, as most SDKs can send no other.
    pub fn to_json(self) -> serde_json::Value {
        self.string_value.json_in_string().unwrap_or_else(|| self.to_value())
    }

    fn to_value(self) -> serde_json::Value {
        let Some(Values { values }) = self.array_value.parse() else {
            return self.string_value.to_value();
        };
        let fields = values.iter().map(|it| it.parse::<Attribute>().filter(|it| it.key.exists()));
        match fields.collect::<Option<Vec<_>>>() {
            Some(fields) => fields.iter().map(|it| (it.key(), it.value().to_value())).collect(),
            None => values.iter().filter_map(|it| it.parse().map(Self::to_value)).collect(),
        }
    }
}

/// The attributes of a span or an event, by what they mean.
pub struct Attributes<'s, 'a> {
    pub all: &'s [Attribute<'a>],
    known: Vec<(Field, AnyValue<'a>)>,
}

impl<'s, 'a> Attributes<'s, 'a> {
    pub fn new(all: &'s Option<Vec<Attribute<'a>>>) -> Self {
        let all = all.as_deref().unwrap_or_default();
        let known = all.iter().filter_map(|it| Some((Field::of(it.key())?, it.value())));
        Self { all, known: known.collect() }
    }

    /// The value under any of the field's names.
    pub fn get(&self, field: Field) -> AnyValue<'a> {
        let found = self.known.iter().find(|(known, value)| *known == field && value.exists());
        found.map(|(_, value)| *value).unwrap_or_default()
    }

    pub fn text(&self, field: Field) -> Option<String> {
        self.get(field).text().filter(|text| !text.is_empty()).map(Cow::into_owned)
    }

    pub fn named(&self, key: &str) -> AnyValue<'a> {
        self.all.iter().find(|it| it.key() == key).map(Attribute::value).unwrap_or_default()
    }

    /// One of those that `reservo export` adds, by its name without their prefix.
    pub fn own(&self, name: &str) -> AnyValue<'a> {
        let is_it = |it: &&Attribute| it.key().strip_prefix(OWN_PREFIX) == Some(name);
        self.all.iter().find(is_it).map(Attribute::value).unwrap_or_default()
    }
}

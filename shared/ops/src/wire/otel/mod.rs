//! OpenTelemetry's traces in OTLP/JSON.

mod attributes;
mod conventions;
mod counts;
pub mod guess;
mod names;

use serde::Deserialize;

pub use self::attributes::{AnyValue, Attribute, Attributes};
pub use self::counts::{Count, numbers_in};
pub use self::names::{Field, Meaning, RESOURCE_LABELS, Role, is_answer_tool, pause_in};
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
    /// Tempo's download calls them `batches`.
    #[serde(alias = "resource_spans", alias = "batches")]
    resource_spans: Option<Vec<ResourceSpans<'a>>>,
    /// Tempo's API, from version 2, wraps them.
    trace: Option<Box<Self>>,
    // The Collector writes every signal to one file.
    resource_metrics: Raw<'a>,
    resource_logs: Raw<'a>,
}

impl<'a> Batch<'a> {
    pub fn resources(&self) -> Option<&[ResourceSpans<'a>]> {
        self.trace.as_deref().unwrap_or(self).resource_spans.as_deref()
    }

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

#[derive(Clone, Copy, PartialEq)]
pub enum Code {
    Unset,
    Ok,
    Error,
}

impl<'a> Span<'a> {
    pub fn has_ids(&self) -> bool {
        !self.trace_id.word().is_empty() && !self.span_id.word().is_empty()
    }

    pub fn code(&self) -> Code {
        let code = self.status.as_ref().map(|status| status.code).unwrap_or_default();
        match (whole(code), code.word()) {
            (Some(1), _) | (_, "STATUS_CODE_OK") => Code::Ok,
            (Some(2), _) | (_, "STATUS_CODE_ERROR") => Code::Error,
            _ => Code::Unset,
        }
    }

    /// The attributes of its last event of this name.
    pub fn event(&self, name: &str) -> Option<Attributes<'_, 'a>> {
        let last = self.events.as_ref()?.iter().rfind(|event| event.name.word() == name);
        last.map(|event| Attributes::new(&event.attributes))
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

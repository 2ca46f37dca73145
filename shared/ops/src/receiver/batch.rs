//! From the body of a request to one line of OTLP/JSON.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use flate2::read::MultiGzDecoder;
use hyper::StatusCode;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use prost::Message;
use serde::de::IgnoredAny;

use super::{BODY_LIMIT, Encoding, Refusal, protobuf, structure};
use crate::input::RECORD_LIMIT;
use crate::wire::json::is_too_deep;
use crate::wire::otel::Batch;
use crate::wire::{Raw, VALUE_LIMIT, count_values};

/// A value takes hundreds of bytes while it is decoded, so batches with more than this take turns.
const MANY_VALUES: usize = VALUE_LIMIT / 8;
static TURN: Mutex<()> = Mutex::new(());

pub fn unzip(body: &[u8]) -> Result<Vec<u8>, Refusal> {
    let mut unzipped = Vec::new();
    let read = MultiGzDecoder::new(body).take(BODY_LIMIT as u64 + 1).read_to_end(&mut unzipped);
    read.map_err(|error| malformed("gzip", error))?;
    if unzipped.len() > BODY_LIMIT { Err(Refusal::too_large()) } else { Ok(unzipped) }
}

/// `None` if the batch has no span. A line that is given has its line end, and is one that the
/// readers take whole.
pub fn line(
    body: &[u8],
    encoding: Encoding,
    keeps_content: bool,
) -> Result<Option<String>, Refusal> {
    let from_protobuf;
    let json = match encoding {
        Encoding::Json => body,
        Encoding::Protobuf => {
            from_protobuf = to_json(body)?;
            &from_protobuf
        }
    };
    let json = str::from_utf8(json).map_err(|error| malformed("JSON", error))?;
    let _turn = admit(count_values(json))?;
    if is_too_deep(json.trim_start().as_bytes()) {
        return Err(malformed("OTLP", "an attribute is nested too deeply"));
    }
    let Some(resources) = resource_spans(json)? else { return Ok(None) };
    // The parser's own message would quote the body, and so perhaps a prompt.
    let wrong_type = |_| malformed("OTLP", "a field of it has the wrong type");
    let resources = if keeps_content {
        // JSON has line ends only between its values.
        resources.replace(['\n', '\r'], " ")
    } else {
        structure::of(resources).map_err(wrong_type)?
    };
    let line = format!("{{\"resourceSpans\":{resources}}}\n");
    if line.len() > RECORD_LIMIT {
        return Err(Refusal::too_large());
    }
    let batch: Batch = serde_json::from_str(&line).map_err(wrong_type)?;
    let scopes = batch.resources().into_iter().flatten().flat_map(|it| &it.scope_spans);
    let spans: Vec<_> = scopes.flat_map(|scope| &scope.spans).collect();
    if !spans.iter().all(|span| span.has_ids()) {
        return Err(malformed("OTLP", "a span has no traceId or no spanId"));
    }
    Ok((!spans.is_empty()).then_some(line))
}

/// Lets a batch of this many values be decoded, for as long as the result lives.
fn admit(values: usize) -> Result<Option<MutexGuard<'static, ()>>, Refusal> {
    if values > VALUE_LIMIT {
        return Err(Refusal::too_large());
    }
    Ok((values > MANY_VALUES).then(|| TURN.lock().unwrap_or_else(PoisonError::into_inner)))
}

fn to_json(body: &[u8]) -> Result<Vec<u8>, Refusal> {
    let _turn = admit(protobuf::count_values(body))?;
    let request = ExportTraceServiceRequest::decode(body)
        .map_err(|error| malformed("OTLP in protobuf", error))?;
    // JSON spells out every field, so two bytes of protobuf can become hundreds.
    let mut json = Bounded(Vec::new());
    serde_json::to_writer(&mut json, &request).map_err(|_| Refusal::too_large())?;
    Ok(json.0)
}

/// Takes no more than a line may hold.
struct Bounded(Vec<u8>);

impl Write for Bounded {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > RECORD_LIMIT {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The JSON of a request's resources. `None` if it is an empty request.
fn resource_spans(json: &str) -> Result<Option<&str>, Refusal> {
    let Ok(fields) = serde_json::from_str::<BTreeMap<String, Raw>>(json) else {
        serde_json::from_str::<IgnoredAny>(json).map_err(|error| malformed("JSON", error))?;
        return Err(malformed("OTLP", "it is not an object"));
    };
    match fields.get("resourceSpans").or(fields.get("resource_spans")) {
        Some(resources) => Ok(resources.exists().then(|| resources.json())),
        None if fields.is_empty() => Ok(None),
        None => Err(malformed("OTLP", "it has no resourceSpans")),
    }
}

fn malformed(format: &str, why: impl std::fmt::Display) -> Refusal {
    Refusal(StatusCode::BAD_REQUEST, format!("the body is not {format}: {why}"))
}

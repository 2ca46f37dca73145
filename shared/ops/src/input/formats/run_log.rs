//! The run log, for the lines that [`FastLine`](super::fast_line::FastLine) leaves.

use std::collections::BTreeMap;

use jiff::Timestamp;
use reservo::log::{self, Event, EventKind, FORMAT_VERSION, LineError};
use serde::Deserialize;
use serde_json::Value;

use super::{Caveat, Collect, Json, Output, Raw, Read, Reader, Rejection, parse, time};
use crate::input::findings::{Extent, Unknown};
use crate::wire::is_too_wide;

type Fields<'a> = BTreeMap<String, Raw<'a>>;

#[derive(Default)]
pub(super) struct RunLog;

impl Reader for RunLog {
    const PARALLEL: bool = true;
    const EXTENT: Extent = Extent::Events(1);

    /// Loose enough that a log with a fault in every line is told of that fault, and one in a later
    /// format is refused by name.
    fn recognises(json: &str) -> bool {
        let Ok(fields) = parse::<Fields>(json) else { return false };
        let has = |name: &&str| fields.get(*name).is_some_and(|field| field.exists());
        fields.get("v").and_then(|v| v.u64()).is_some() && ["ts", "run_id", "event"].iter().any(has)
            || ["run_id", "event"].iter().all(has)
    }

    fn time_of(json: &str) -> Option<Timestamp> {
        parse::<Fields>(json).ok()?.get("ts")?.word().parse().ok()
    }

    fn read<C: Collect>(&mut self, line: Json, output: &mut Output<C>) -> Read {
        // No dialect writes a bare control code. A crash does: it leaves zeros in the file.
        if line.original.iter().any(|byte| *byte < b' ' && !byte.is_ascii_whitespace()) {
            return Err("a control code garbles the line".into());
        }
        let narrowed = is_too_wide(line.text).then(|| by_field(line.text)).transpose()?;
        let narrowed = narrowed.map(|value| value.to_string());
        let text = narrowed.as_deref().unwrap_or(line.text);
        let event = match log::parse_line(text.as_bytes()) {
            Ok(event) => event,
            Err(LineError::NewerFormat(version)) => return Err(Rejection::NewerFormat(version)),
            Err(LineError::Damaged(reason)) => read_by_field(text, reason)?,
        };
        if str::from_utf8(line.original).is_err() {
            output.note(Caveat::NotUtf8);
        }
        if let Some(Event { ts, run_id, agent, kind, .. }) = event {
            if let EventKind::RunFinished(run) = &kind
                && let Some(value) = run
                    .outcome_code
                    .as_ref()
                    .and_then(|code| code.strip_prefix(log::UNKNOWN_OUTCOME)?.strip_prefix(": "))
                && output.wants(&run_id)
            {
                output.findings.unknown(Unknown::Outcome, value);
            }
            output.agent = agent.map(Into::into);
            output.emit(ts, &run_id, kind);
            output.agent = None;
        }
        Ok(())
    }
}

/// The line as a value, made a field at a time.
fn by_field(json: &str) -> Result<Value, Rejection> {
    let fields = parse::<Fields>(json)?;
    // A time with no offset is the commonest slip.
    time(fields.get("ts").copied().unwrap_or_default(), "ts")?;
    Ok(fields.into_iter().map(|(name, field)| (name, field.to_value())).collect())
}

/// An event that is whole, but has counts such as `12.0`, or is nested to the very limit.
fn read_by_field(json: &str, reason: String) -> Result<Option<Event>, Rejection> {
    let value = by_field(json)?;
    let event = Some(value).filter(|value| value["v"] == FORMAT_VERSION).map(Event::deserialize);
    let event = event.and_then(Result::ok).ok_or(reason)?;
    Ok(Some(event).filter(|event| event.kind != EventKind::Unknown))
}

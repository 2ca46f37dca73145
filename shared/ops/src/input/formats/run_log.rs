//! The run log, for the lines that [`FastLine`](super::FastLine) leaves.

use reservo::log::{self, Event, EventKind, FORMAT_VERSION, LineError};
use serde::Deserialize;

use super::{Caveat, Collect, Json, Output, Rejection, time};

/// Loose enough that a log with a fault in every line is told of that fault, and one in a later
/// format is refused by name.
pub(super) fn recognises(json: Json) -> bool {
    let has = |name: &&str| json.get(name).exists();
    json.get("v").u64().is_some() && ["ts", "run_id", "event"].iter().any(has)
        || ["run_id", "event"].iter().all(has)
}

pub(super) fn read<C: Collect>(json: Json, output: &mut Output<C>) -> Result<(), Rejection> {
    let event = match log::parse_line(json.raw()) {
        Ok(event) => event,
        Err(LineError::NewerFormat(version)) => return Err(Rejection::NewerFormat(version)),
        Err(LineError::Damaged(reason)) => {
            // A time with no offset is the commonest slip, and the parser does not name the field.
            let unreadable = || time(json, "ts").err().unwrap_or(Rejection::Damaged(reason));
            let event = read_leniently(json).ok_or_else(unreadable)?;
            if str::from_utf8(json.raw()).is_err() {
                output.note(Caveat::NotUtf8);
            }
            Some(event).filter(|event| event.kind != EventKind::Unknown)
        }
    };
    if let Some(Event { ts, run_id, kind, .. }) = event {
        output.emit(ts, &run_id, kind);
    }
    Ok(())
}

/// An event that is whole, but that another language wrote in its own dialect of JSON.
fn read_leniently(json: Json) -> Option<Event> {
    // No dialect writes a bare control code. A crash does: it leaves zeros in the file.
    let garbled = json.raw().iter().any(|byte| *byte < b' ' && !byte.is_ascii_whitespace());
    if garbled || json.get("v").u64() != Some(FORMAT_VERSION) {
        return None;
    }
    Event::deserialize(json.to_value()).ok()
}

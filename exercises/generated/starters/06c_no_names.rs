//! # 06c · No names
//!
//! To debug Reservo you want to see which room and how many hours, and never for whom. A list of
//! fields to hide cannot promise that, so keep only what is known to be harmless.
//!
//! Rules for JSON, at any depth:
//! - A string stays if it is exactly one of `HARMLESS`. Any other becomes `REDACTED`.
//! - Numbers, booleans, nulls and the names of fields stay.
//!
//! Here those are harmless. They would not be if a tool took a phone number.
//!
//! Rules for `scrub`, which changes an event's `kind` in place:
//! - `EventKind::RunStarted(started)`: `started.question`, an `Option<String>`, becomes `None`.
//! - `EventKind::ToolUse(request)`: `request.input`, an `Option<Value>`, follows the rules for JSON.
//! - `EventKind::ToolResult(result)`: `result.content` is an `Option<String>`. If
//!   `serde_json::from_str::<Value>` can read it, it follows the rules for JSON and is written back
//!   as JSON. If not, it is free text, and becomes `REDACTED` whole.
//! - A `None` stays `None`, and nothing else changes.
//!
//! A `Value` is `Null`, `Bool(_)`, `Number(_)`, `String(text)`, `Array(items)` or `Object(fields)`,
//! and `fields.values_mut()` goes through an object's values.
//!
//! Check it with `cargo xtask grade 06c`.

use reservo::log::{EventKind, REDACTED};
use serde_json::Value;

const HARMLESS: [&str; 5] = ["Focus", "Studio", "Boardroom", "basic", "pro"];

pub fn scrub(kind: &mut EventKind) {
    todo!("match on the kind, and scrub its content")
}

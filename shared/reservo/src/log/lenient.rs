//! Fields that writers in other languages spell in more than one way.

use serde::de::{Error as _, IntoDeserializer};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{ErrorKind, Status};
use crate::values::Outcome;

const NOT_MS: &str = "milliseconds must be a number, 0 or more";

/// An id, as a string or a number.
pub(super) fn id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(id) => Ok(id),
        Value::Number(id) => Ok(id.to_string()),
        _ => Err(D::Error::custom("an id must be a string or a number")),
    }
}

/// Text, or any other JSON as its text.
pub(super) fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    })
}

/// Milliseconds, with any fraction rounded to the nearest.
pub(super) fn ms<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let rounded = value.as_f64().filter(|&ms| ms >= 0.0).map(|ms| ms.round() as u64);
    match value.as_u64().or(rounded) {
        None if !value.is_null() => Err(D::Error::custom(NOT_MS)),
        ms => Ok(ms),
    }
}

/// The same, where they cannot be left out.
pub(super) fn required_ms<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    ms(deserializer)?.ok_or_else(|| D::Error::custom(NOT_MS))
}

/// A status. It is read as a string first, for an error that says what was expected.
pub(super) fn word<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Status, D::Error> {
    Status::deserialize(String::deserialize(deserializer)?.into_deserializer())
}

/// A kind of error, which may be `null`.
pub(super) fn error_kind<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<ErrorKind, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_else(other_kind))
}

pub(super) fn other_kind() -> ErrorKind {
    ErrorKind::Other
}

/// An outcome, if it is one that we know. The rest of its event counts either way.
pub(super) fn known<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Outcome>, D::Error> {
    Ok(Outcome::deserialize(Value::deserialize(deserializer)?).ok())
}

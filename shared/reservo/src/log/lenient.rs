//! Fields that writers in other languages spell in more than one way.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::values::Outcome;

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
        None if !value.is_null() => Err(D::Error::custom("a latency must be a number, 0 or more")),
        ms => Ok(ms),
    }
}

/// An outcome. One that a later version added reads as none, and the rest of its event counts.
pub(super) fn outcome<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Outcome>, D::Error> {
    Ok(Outcome::deserialize(Value::deserialize(deserializer)?).ok())
}

//! One field of a line, and the ways in which writers in other languages spell each type.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;

use serde::de::DeserializeOwned;
use serde::de::value::{Error as WordError, StrDeserializer};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::LineError;
use crate::clock::Timestamp;
use crate::text::clip;
use crate::values::Usage;

/// The most characters that are quoted of a key.
const QUOTE_LIMIT: usize = 80;

/// A field of a [`Line`](super::Line). serde gives its JSON, and a reader of your own may give a
/// value that it has already decoded.
#[derive(Debug, Clone, Copy, Default)]
pub enum Field<'a> {
    /// It is not there, or is `null`.
    #[default]
    Absent,
    /// Any other JSON, as it is written.
    Json(&'a str),
    /// A string.
    Text(&'a str),
    /// A whole number.
    Number(u64),
    /// `true` or `false`.
    Flag(bool),
    /// A time.
    Time(Timestamp),
    /// Tokens, with no key that is not known.
    Usage(&'a Usage),
}

impl<'de: 'a, 'a> Deserialize<'de> for Field<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Option::<&RawValue>::deserialize(deserializer)?;
        Ok(json.map_or(Self::Absent, |json| Self::Json(json.get())))
    }
}

// Each of these is inlined, so that a reader which has decoded a value pays nothing to pass it on.
impl<'a> Field<'a> {
    /// An id or a name, which must be there, as a string or a number.
    #[inline(always)]
    pub(super) fn name(self, key: &str) -> Result<Cow<'a, str>, LineError> {
        match self {
            Self::Json(json) if json.starts_with(['{', '[', 't', 'f']) => {
                Err(wrong(key, "it must be a string or a number"))
            }
            _ => required(key, self.text(key)?),
        }
    }

    /// A string, or any other JSON as its text.
    #[inline(always)]
    pub(super) fn text(self, key: &str) -> Result<Option<Cow<'a, str>>, LineError> {
        match self {
            Self::Text(text) => Ok(Some(text.into())),
            Self::Json(json) if !json.starts_with('"') => Ok(Some(json.into())),
            _ => Ok(self.parse::<String>(key)?.map(Cow::Owned)),
        }
    }

    /// A number from 0 up, with any fraction rounded to the nearest.
    #[inline(always)]
    pub(super) fn number<T: TryFrom<u64>>(self, key: &str) -> Result<Option<T>, LineError> {
        let number = match self {
            Self::Absent => return Ok(None),
            Self::Number(number) => Some(number),
            Self::Json(json) => json.parse().ok().or_else(|| Some(float(json)?.round() as u64)),
            _ => None,
        };
        let number = number.and_then(|number| T::try_from(number).ok());
        number.map(Some).ok_or_else(|| wrong(key, "it must be a number, 0 or more"))
    }

    #[inline(always)]
    pub(super) fn flag(self, key: &str) -> Result<Option<bool>, LineError> {
        if let Self::Flag(flag) = self { Ok(Some(flag)) } else { self.parse(key) }
    }

    #[inline(always)]
    pub(super) fn time(self, key: &str) -> Result<Option<Timestamp>, LineError> {
        let hint = |_| wrong(key, "it must be like 2026-12-22T21:00:00Z, with a Z or an offset");
        if let Self::Time(time) = self { Ok(Some(time)) } else { self.parse(key).map_err(hint) }
    }

    /// Tokens. Those under keys that are not known are named in `unaccounted`.
    #[inline(always)]
    pub(super) fn usage(
        self,
        unaccounted: &mut Option<String>,
    ) -> Result<Option<Usage>, LineError> {
        match self {
            Self::Usage(usage) => Ok(Some(*usage)),
            Self::Json(json) => usage(json, unaccounted).map(Some),
            _ => self.parse("usage"),
        }
    }

    /// Any type, as serde reads it.
    #[inline(always)]
    pub(super) fn parse<T: DeserializeOwned>(self, key: &str) -> Result<Option<T>, LineError> {
        match self {
            Self::Absent => Ok(None),
            Self::Json(json) => serde_json::from_str(json).map_err(|error| wrong(key, error)),
            Self::Text(word) => T::deserialize(StrDeserializer::<WordError>::new(word))
                .map(Some)
                .map_err(|error| wrong(key, error)),
            _ => Err(wrong(key, "it is of the wrong type")),
        }
    }
}

fn float(json: &str) -> Option<f64> {
    json.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0)
}

fn usage(json: &str, unaccounted: &mut Option<String>) -> Result<Usage, LineError> {
    let mut fields: BTreeMap<String, Field> =
        serde_json::from_str(json).map_err(|error| wrong("usage", error))?;
    let estimated = fields.remove("estimated").unwrap_or_default().flag("usage.estimated")?;
    let mut count = |key: &str| {
        let (field, key) = (fields.remove(key).unwrap_or_default(), format!("usage.{key}"));
        match field {
            Field::Json(json) if float(json).is_none_or(|count| count.fract() != 0.0) => {
                Err(wrong(&key, "it must be a whole number, 0 or more"))
            }
            _ => field.number(&key),
        }
    };
    let usage = Usage {
        input: required("usage.input", count("input")?)?,
        output: required("usage.output", count("output")?)?,
        cache_read: count("cache_read")?.unwrap_or(0),
        cache_write_5m: count("cache_write_5m")?.unwrap_or(0),
        cache_write_1h: count("cache_write_1h")?.unwrap_or(0),
        estimated: estimated == Some(true),
    };

    let mut unknown = Vec::new();
    for (key, field) in fields {
        let value: Value = field.parse("usage")?.unwrap_or_default();
        let is_their_sum = key.starts_with("total") && value.as_f64() == Some(usage.total() as f64);
        if !is_their_sum && holds_count(&value) {
            unknown.push(format!("`usage.{}`", clip(&key, QUOTE_LIMIT)));
        }
    }
    if !unknown.is_empty() {
        let before = unaccounted.take().map(|what| what + ", and ").unwrap_or_default();
        *unaccounted = Some(format!("{before}the tokens under {}", unknown.join(", ")));
    }
    Ok(usage)
}

/// Whether there is a whole number above zero in `value`. A fraction is no count of tokens.
fn holds_count(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.as_f64().is_some_and(|n| n > 0.0 && n.fract() == 0.0),
        Value::String(text) => text.parse::<u64>().is_ok_and(|n| n > 0),
        Value::Array(items) => items.iter().any(holds_count),
        Value::Object(fields) => fields.values().any(holds_count),
        Value::Null | Value::Bool(_) => false,
    }
}

#[inline(always)]
pub(super) fn required<T>(key: &str, value: Option<T>) -> Result<T, LineError> {
    value.ok_or_else(|| missing(key))
}

#[cold]
fn missing(key: &str) -> LineError {
    LineError::Damaged(format!("missing field `{key}`"))
}

#[cold]
fn wrong(key: &str, why: impl Display) -> LineError {
    LineError::Damaged(format!("`{key}`: {why}"))
}

/// Assigns `text`, and keeps the string's memory.
#[inline(always)]
pub(super) fn set(string: &mut String, text: &str) {
    string.clear();
    string.push_str(text);
}

#[inline(always)]
pub(super) fn set_option(string: &mut Option<String>, text: Option<Cow<'_, str>>) {
    match text {
        Some(text) => set(string.get_or_insert_default(), &text),
        None => *string = None,
    }
}

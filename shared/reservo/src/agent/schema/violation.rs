//! What can be wrong with an input.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A rule that an input breaks. `field` is a path, such as `guests[0].name`.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its fields are")]
pub enum Violation {
    #[error("`{field}` must be of type {expected}, not {found}")]
    WrongType { field: String, expected: JsonType, found: Box<Value> },
    #[error("`{field}` is required")]
    Missing { field: String },
    #[error("`{field}` is not a field of this tool: leave it out")]
    Unexpected { field: String },
    #[error("`{field}` must be one of {}, not {found}", Value::from(allowed.as_slice()))]
    NotInEnum { field: String, allowed: Vec<Value>, found: Box<Value> },
    #[error("`{field}` must be at least {minimum}, not {found}")]
    TooSmall { field: String, minimum: f64, found: Box<Value> },
    #[error("`{field}` must be at most {maximum}, not {found}")]
    TooLarge { field: String, maximum: f64, found: Box<Value> },
    #[error("`{field}` must have at least {min_length} character(s)")]
    TooShort { field: String, min_length: usize },
    #[error("`{field}` must have at most {max_length} character(s)")]
    TooLong { field: String, max_length: usize },
    /// Any other rule, in words that follow "must".
    #[error("`{field}` must {rule}")]
    Other { field: String, rule: String },
}

/// A value of the `type` keyword.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "these are JSON Schema's own names")]
pub enum JsonType {
    Object,
    Array,
    String,
    Integer,
    Number,
    Boolean,
    Null,
}

impl JsonType {
    pub(super) fn includes(self, value: &Value) -> bool {
        match self {
            Self::Object => value.is_object(),
            Self::Array => value.is_array(),
            Self::String => value.is_string(),
            // JSON Schema counts 3.0 as an integer, and models do write it.
            Self::Integer => value.as_f64().is_some_and(|number| number.fract() == 0.0),
            Self::Number => value.is_number(),
            Self::Boolean => value.is_boolean(),
            Self::Null => value.is_null(),
        }
    }
}

display_as_serialized!(JsonType);

//! The part of JSON Schema that tool inputs need.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// A JSON Schema that can check an input.
///
/// It implements `type`, `properties`, `required`, `additionalProperties` (as a boolean),
/// `items`, `enum`, `minimum`, `maximum`, `minLength` and `maxLength`, and allows `title`,
/// `description` and `default`. Any other keyword is refused: to ignore it would let through
/// input that the schema's author meant to stop.
///
/// ```
/// use reservo::agent::Schema;
/// use serde_json::json;
///
/// let schema = Schema::new(json!({"properties": {"n": {"type": "integer"}}}))?;
/// let violation = schema.validate(&json!({"n": 2.5})).unwrap_err();
/// assert_eq!(violation.to_string(), "`n` must be of type integer, not 2.5");
///
/// assert!(Schema::new(json!({"pattern": "^a"})).is_err());
/// # Ok::<(), reservo::agent::SchemaError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Schema {
    json: Value,
    rules: Rules,
}

/// A schema that the validator cannot enforce.
#[derive(Debug, thiserror::Error)]
#[error("the schema cannot be enforced: {0}. Take that part out, and check it in the tool")]
pub struct SchemaError(serde_json::Error);

impl Schema {
    /// Reads a schema.
    pub fn new(json: Value) -> Result<Self, SchemaError> {
        let rules = Rules::deserialize(&json).map_err(SchemaError)?;
        Ok(Self { json, rules })
    }

    /// The schema as it was written, to show to a model.
    pub fn as_json(&self) -> &Value {
        &self.json
    }

    /// Finds the first rule that `input` breaks.
    pub fn validate(&self, input: &Value) -> Result<(), Violation> {
        self.rules.check(WHOLE_INPUT, input)
    }
}

/// What a violation calls the input itself, as opposed to one of its fields.
const WHOLE_INPUT: &str = "input";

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
    fn includes(self, value: &Value) -> bool {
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

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Rules {
    r#type: Option<JsonType>,
    properties: BTreeMap<String, Rules>,
    required: Vec<String>,
    additional_properties: Option<bool>,
    items: Option<Box<Rules>>,
    r#enum: Option<Vec<Value>>,
    minimum: Option<f64>,
    maximum: Option<f64>,
    min_length: Option<usize>,
    max_length: Option<usize>,
    // Notes for the model, which forbid nothing.
    #[serde(rename = "title")]
    _title: IgnoredAny,
    #[serde(rename = "description")]
    _description: IgnoredAny,
    #[serde(rename = "default")]
    _default: IgnoredAny,
}

impl Rules {
    fn check(&self, path: &str, value: &Value) -> Result<(), Violation> {
        let (field, found) = (path.to_owned(), || Box::new(value.clone()));
        if let Some(expected) = self.r#type.filter(|expected| !expected.includes(value)) {
            return Err(Violation::WrongType { field, expected, found: found() });
        }
        if let Some(allowed) = self.r#enum.as_ref().filter(|allowed| !allowed.contains(value)) {
            return Err(Violation::NotInEnum { field, allowed: allowed.clone(), found: found() });
        }
        if let Some(number) = value.as_f64() {
            if let Some(minimum) = self.minimum.filter(|&minimum| number < minimum) {
                return Err(Violation::TooSmall { field, minimum, found: found() });
            }
            if let Some(maximum) = self.maximum.filter(|&maximum| number > maximum) {
                return Err(Violation::TooLarge { field, maximum, found: found() });
            }
        }
        if let Some(length) = value.as_str().map(|text| text.chars().count()) {
            if let Some(min_length) = self.min_length.filter(|&least| length < least) {
                return Err(Violation::TooShort { field, min_length });
            }
            if let Some(max_length) = self.max_length.filter(|&most| length > most) {
                return Err(Violation::TooLong { field, max_length });
            }
        }
        if let (Some(items), Some(rules)) = (value.as_array(), &self.items) {
            for (index, item) in items.iter().enumerate() {
                rules.check(&format!("{path}[{index}]"), item)?;
            }
        }
        value.as_object().map_or(Ok(()), |fields| self.check_fields(path, fields))
    }

    fn check_fields(&self, path: &str, fields: &Map<String, Value>) -> Result<(), Violation> {
        let path_of = |name: &str| match path {
            WHOLE_INPUT => name.to_owned(),
            _ => format!("{path}.{name}"),
        };
        if let Some(name) = self.required.iter().find(|&name| !fields.contains_key(name)) {
            return Err(Violation::Missing { field: path_of(name) });
        }
        for (name, value) in fields {
            match self.properties.get(name) {
                Some(rules) => rules.check(&path_of(name), value)?,
                None if self.additional_properties == Some(false) => {
                    return Err(Violation::Unexpected { field: path_of(name) });
                }
                None => {}
            }
        }
        Ok(())
    }
}

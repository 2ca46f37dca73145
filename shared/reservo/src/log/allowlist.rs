//! Keeping only the fields that are listed.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::REDACTED;

/// The key that stands for the fields that were left out. Their names may be personal data too.
const OTHER_FIELDS: &str = "…";

type Test = Arc<dyn Fn(&Value) -> bool + Send + Sync>;

#[derive(Clone, Default)]
pub(super) struct Allowlist(Vec<(String, Test)>);

impl Allowlist {
    pub fn add(&mut self, field: String, test: Test) {
        self.0.push((field, test));
    }

    /// What may be kept of one piece of content, which is called `name`.
    pub fn filter(&self, name: &str, content: Value) -> Value {
        match content {
            Value::Object(_) => self.filter_objects(content),
            _ if self.passes(name, &content) => self.filter_objects(content),
            Value::Array(items) => items.into_iter().map(|item| self.filter(name, item)).collect(),
            _ => REDACTED.into(),
        }
    }

    fn passes(&self, name: &str, value: &Value) -> bool {
        self.0.iter().any(|(field, test)| field == name && test(value))
    }

    /// A value that has passed its test, with the list applied to each object in it.
    fn filter_objects(&self, value: Value) -> Value {
        match value {
            Value::Array(items) => {
                items.into_iter().map(|item| self.filter_objects(item)).collect()
            }
            Value::Object(fields) => {
                Map::from_iter(fields.into_iter().map(|it| self.filter_field(it))).into()
            }
            scalar => scalar,
        }
    }

    fn filter_field(&self, (name, value): (String, Value)) -> (String, Value) {
        if self.passes(&name, &value) {
            (name, self.filter_objects(value))
        } else if self.0.iter().any(|(field, _)| *field == name) {
            (name, REDACTED.into())
        } else {
            (OTHER_FIELDS.to_owned(), REDACTED.into())
        }
    }
}

//! Idempotency keys.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::Hasher;
use std::sync::Arc;

use fnv::FnvHasher;
use serde_json::Value;

/// Names one intent, so that a tool can tell a repeated request from a new one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IdempotencyKey(Arc<str>);

impl IdempotencyKey {
    /// A key with this text.
    pub fn new(key: &str) -> Self {
        Self(key.into())
    }

    /// The key of one call: `SCOPE:TOOL:HASH`. `scope` names the run or the request, and inputs that
    /// differ only in the order of their fields, or as `3.0` and `3` do, have one hash.
    pub fn for_call(scope: &str, tool: &str, input: &Value) -> Self {
        // Hashed, to keep the key short and customers' names out of it. Keys are stored, so this is
        // a hash that no release of Rust will change.
        let mut hasher = FnvHasher::default();
        hasher.write(canonical(input).to_string().as_bytes());
        Self::new(&format!("{scope}:{tool}:{:016x}", hasher.finish()))
    }

    /// Its text, to store or to send.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for IdempotencyKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// One spelling for arguments that mean the same: fields in order, and `3.0` as `3`.
pub(super) fn canonical(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let sorted: BTreeMap<_, _> = fields.iter().collect();
            sorted.into_iter().map(|(name, value)| (name, canonical(value))).collect()
        }
        Value::Array(items) => items.iter().map(canonical).collect(),
        Value::Number(number) if number.is_f64() => match number.as_f64() {
            Some(float) if float.fract() == 0.0 && float.abs() < i64::MAX as f64 => {
                Value::from(float as i64)
            }
            _ => value.clone(),
        },
        _ => value.clone(),
    }
}

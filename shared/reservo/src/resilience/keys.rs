//! Idempotency keys that name an intent, whoever repeats it and however often.

use std::collections::BTreeMap;
use std::hash::Hasher;

use fnv::FnvHasher;
use serde_json::Value;

use crate::agent::{Context, IdempotencyKey, Tool, ToolError, ToolSpec};

/// Gives each call a key made of its run, its tool and its arguments, as the tool
/// [understands them](ToolSpec::normalizer). Put it outside [`Retry`](super::Retry), which needs to
/// see the key.
///
/// The `tool_use` id is no part of it, so the key is the same when the model itself asks again.
/// The price is that one run cannot make the very same write twice on purpose.
///
/// If the run's context already has a key, that takes the place of the run's id. Two runs that
/// serve one request can so share their keys.
pub struct Keyed<T> {
    tool: T,
}

impl<T: Tool> Keyed<T> {
    /// Wraps `tool`. Keys protect only a tool that [honours them](crate::agent::Idempotency).
    pub fn new(tool: T) -> Self {
        Self { tool }
    }
}

impl<T: Tool> Tool for Keyed<T> {
    fn spec(&self) -> &ToolSpec {
        self.tool.spec()
    }

    fn call(&self, input: &Value, context: &Context) -> Result<Value, ToolError> {
        let scope = context.idempotency_key().map_or(context.run_id(), IdempotencyKey::as_str);
        let key_of = |input: &Value| {
            // Hashed, to keep the key short and customers' names out of it. Keys are stored, so
            // this is a hash that no release of Rust will change.
            let mut arguments = FnvHasher::default();
            arguments.write(canonical(input).to_string().as_bytes());
            IdempotencyKey::new(&format!(
                "{scope}:{}:{:016x}",
                self.spec().name,
                arguments.finish()
            ))
        };
        let as_sent = key_of(input);
        let context = match self.spec().normalizer.map(|normalize| key_of(&normalize(input))) {
            Some(key) if key != as_sent => {
                context.clone().with_idempotency_key(key).with_unnormalized_key(as_sent)
            }
            _ => context.clone().with_idempotency_key(as_sent),
        };
        self.tool.call(input, &context)
    }
}

/// One spelling for arguments that mean the same: fields in order, and `3.0` as `3`.
fn canonical(value: &Value) -> Value {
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

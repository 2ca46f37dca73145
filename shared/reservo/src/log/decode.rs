//! From JSON to an event, with an account of what was not understood.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use super::{Event, EventKind, ExtraUsage, ModelCall, clip, lenient};
use crate::clock::Timestamp;
use crate::values::Usage;

/// Starts the [`outcome_code`](field@super::RunFinished::outcome_code) of a run whose outcome is
/// none of the three. The value that was written follows it, after `: `.
pub const UNKNOWN_OUTCOME: &str = "UNKNOWN_OUTCOME";

const USAGE_KEYS: [&str; 6] =
    ["input", "output", "cache_read", "cache_write_5m", "cache_write_1h", "estimated"];

/// The most characters that are quoted of a key or a value.
const QUOTE_LIMIT: usize = 80;

#[derive(Deserialize)]
struct Fields {
    ts: Option<Timestamp>,
    #[serde(deserialize_with = "lenient::id")]
    run_id: String,
    #[serde(default, deserialize_with = "lenient::text")]
    agent: Option<String>,
    #[serde(flatten)]
    kind: EventKind,
}

impl<'de> Deserialize<'de> for Event {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        event(&Value::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

/// The event in `json`, or what is wrong with which field.
pub(super) fn event(json: &Value) -> Result<Event, String> {
    let Fields { ts, run_id, agent, mut kind } =
        Fields::deserialize(json).map_err(|error| name_field(json, error.to_string()))?;
    match &mut kind {
        EventKind::ModelCall(ModelCall { usage: Some(usage), unaccounted, .. })
        | EventKind::ExtraUsage(ExtraUsage { usage, unaccounted, .. }) => {
            let gaps = unaccounted.take().into_iter().chain(unknown_tokens(&json["usage"], usage));
            *unaccounted = gaps.reduce(|first, second| format!("{first}, and {second}"));
        }
        EventKind::RunFinished(run) if run.outcome.is_none() && !json["outcome"].is_null() => {
            let value = &json["outcome"];
            let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            run.outcome_code = Some(format!("{UNKNOWN_OUTCOME}: {}", clip(value, QUOTE_LIMIT)));
        }
        _ => {}
    }
    Ok(Event { ts, run_id, agent, kind })
}

/// Names the keys of `json` that hold tokens which `usage` does not count.
fn unknown_tokens(json: &Value, usage: &Usage) -> Option<String> {
    let keys: Vec<_> = json
        .as_object()?
        .iter()
        .filter(|(key, value)| {
            let is_their_sum = key.starts_with("total") && value.as_u64() == Some(usage.total());
            !USAGE_KEYS.contains(&key.as_str()) && !is_their_sum && holds_count(value)
        })
        .map(|(key, _)| format!("`usage.{}`", clip(key.clone(), QUOTE_LIMIT)))
        .collect();
    (!keys.is_empty()).then(|| format!("the tokens under {}", keys.join(", ")))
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

/// Puts the name of the field at fault before `error`.
///
/// Serde loses the name inside a tagged enum. But it checks each value before it misses any field,
/// so the one at fault gives the same error when it stands alone.
fn name_field(json: &Value, error: String) -> String {
    let fails_alike = |key: &str, value: &Value| {
        let mut probe = json!({"run_id": "", "event": json["event"]});
        probe[key] = value.clone();
        Fields::deserialize(&probe).is_err_and(|other| other.to_string() == error)
    };
    // Every probe has the event's name, so a fault that is there with that alone is in no other field.
    if fails_alike("event", &json["event"]) {
        return if error.starts_with("missing field") {
            error
        } else {
            format!("`event`: {error}")
        };
    }
    let Some((key, value)) = fields(json).find(|(key, value)| fails_alike(key, value)) else {
        return error;
    };
    let is_bad_count = |(key, count): &(&String, &Value)| {
        let mut usage = json!({"input": 0, "output": 0});
        usage[key] = (*count).clone();
        fails_alike("usage", &usage)
    };
    match fields(value).filter(|_| key == "usage").find(is_bad_count) {
        Some((count, _)) => format!("`usage.{count}`: {error}"),
        None => format!("`{key}`: {error}"),
    }
}

fn fields(json: &Value) -> impl Iterator<Item = (&String, &Value)> {
    json.as_object().into_iter().flatten()
}

//! The shape of `cases.json`.

use reservo::agent::StopReason;
use reservo::cost::Usage;
use reservo::nexo::{Candidate, Email};
use reservo::outcome::{Outcome, Review};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// One email, and all that came of it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub id: String,
    pub email: Email,
    pub response: Response,
    /// What a person made of the model's reading, if anyone has looked.
    pub review: Option<Review<Candidate>>,
    /// Where the case should end up. It is there to mark the gates, which never see it.
    pub expected_route: Outcome,
}

/// What the model's provider sent back.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Response {
    http_status: u16,
    stop_reason: StopReason,
    #[serde(deserialize_with = "string_or_json")]
    pub text: String,
    pub usage: Usage,
    pub latency_ms: u64,
}

impl Response {
    pub fn http_ok(&self) -> bool {
        self.http_status == 200
    }

    /// Why the model stopped. A request that failed has no finished turn, whatever the file says.
    pub fn stop_reason(&self) -> StopReason {
        if self.http_ok() {
            self.stop_reason.clone()
        } else {
            StopReason::Other("http_error".to_owned())
        }
    }
}

/// The cases. They are compiled in, so the demo runs from any folder, and `cargo run` sees an edit.
pub fn load() -> anyhow::Result<Vec<Case>> {
    let json = include_str!("cases.json").trim_start_matches('\u{feff}');
    let problem = match serde_json::from_str::<Vec<Case>>(json) {
        Ok(cases) if cases.is_empty() => "the list has no cases".to_owned(),
        Ok(cases) => return Ok(cases),
        Err(error) => error.to_string(),
    };
    let path = "demos/01-false-success/cases.json";
    anyhow::bail!("{path}: {problem}\nMend it, or undo your edits with `git restore {path}`.")
}

/// A model writes text. The file may give that text as plain JSON, to spare you the escapes.
fn string_or_json<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::String(text) => text,
        json => json.to_string(),
    })
}

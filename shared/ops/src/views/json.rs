//! What the JSON of several commands has in common.

use reservo::clock::Timestamp;
use reservo::cost::Cost;
use reservo::outcome::Outcome;
use serde::Serialize;

use crate::analysis::Run;
use reservo::text;

#[derive(Serialize)]
pub struct RunJson<'a> {
    run_id: &'a str,
    started_at: Option<Timestamp>,
    status: Option<&'a str>,
    outcome: Option<Outcome>,
    tool_errors: Option<u64>,
    cost_usd: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cost_is_at_most: bool,
    latency_ms: Option<u64>,
}

impl<'a> From<&'a Run<'_>> for RunJson<'a> {
    fn from(run: &'a Run<'_>) -> Self {
        Self {
            run_id: run.id,
            started_at: run.started_at,
            status: run.status.as_deref(),
            outcome: run.outcome,
            tool_errors: run.tool_errors.map(|errors| errors.count),
            cost_usd: exact(run.cost),
            cost_is_at_most: run.cost.is_some_and(Cost::may_be_less),
            latency_ms: run.latency_ms,
        }
    }
}

/// The part of a cost that is known, unless the cost may be less than that.
pub fn lower_bound(cost: Option<Cost>) -> Option<Cost> {
    cost.filter(|cost| !cost.may_be_less()).map(|cost| cost.at_least().into())
}

pub fn exact(cost: Option<Cost>) -> Option<String> {
    cost?.exact().map(|amount| amount.decimal())
}

/// JSON lets a string hold some codes that a terminal obeys. Escaped, they mean the same.
pub fn escape(json: String) -> String {
    if json.is_ascii() && !json.contains('\x7f') {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for letter in json.chars() {
        if letter != '\n' && text::is_control(letter) {
            escaped += &format!("\\u{:04x}", u32::from(letter));
        } else {
            escaped.push(letter);
        }
    }
    escaped
}

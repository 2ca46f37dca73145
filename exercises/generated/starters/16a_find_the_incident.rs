//! # 16a · Find the incident
//!
//! You have the night's log and nothing else. Say which tool broke, how, and from when to when.
//!
//! Rules:
//! - A failure is an `EventKind::ToolResult(result)` whose `result.error_kind` is `Some(kind)`, with
//!   `kind.is_outage()`. That leaves out the model's bad inputs, and a tool that says no.
//! - Failures with the same `result.tool` and the same kind are one incident for as long as each
//!   comes at most `gap_seconds` after the one before.
//! - An incident lasts `from` its first failure `to` its last, and `failed_calls` counts them.
//! - Times are whole seconds. Leave out an event that has no time.
//! - Runs overlap, so the lines of a log are not in order of time.
//! - Return the incidents in any order. A failure on its own is one too.
//!
//! `event.ts` is an `Option`, and `ts.as_second()` gives an `i64`. An `ErrorKind` can be copied,
//! compared, sorted, and used as the key of a map.
//!
//! Check it with `cargo xtask grade 16a`.

use reservo::log::{ErrorKind, Event, EventKind};

/// A stretch in which one tool kept failing in one way.
pub struct Incident {
    pub tool: String,
    pub kind: ErrorKind,
    /// The second of its first failure.
    pub from: i64,
    /// The second of its last.
    pub to: i64,
    pub failed_calls: usize,
}

pub fn find_incidents(log: &[Event], gap_seconds: i64) -> Vec<Incident> {
    todo!("pick out the failures, put them in order, and cut at each gap")
}

//! What the events say of one tool.

use std::collections::BTreeMap;

use super::{Latencies, PerSecond, Rate};
use crate::clock::Timestamp;
use crate::log::{Circuit, ErrorKind, ToolResult};

/// One tool, over all runs.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ToolSignals {
    /// Requests, and results whose request is missing. A retried call is one call.
    pub calls: u64,
    /// Calls whose result is on record. Of the others, nobody knows whether they failed.
    pub results: u64,
    /// Calls that failed.
    pub errors: u64,
    /// Those, by kind. An error that names no kind is [`ErrorKind::Other`].
    pub errors_by_kind: BTreeMap<ErrorKind, u64>,
    /// The latencies of the calls that have one, failed or not.
    pub latencies: Latencies,
    /// How often the tool was reached, if any result says.
    pub attempts: Option<u64>,
    /// Attempts that were followed by another.
    pub retries: u64,
    /// The waits before those, added up.
    pub retry_wait_ms: u64,
    /// How often its breaker entered each state.
    pub breaker_changes: BTreeMap<Circuit, u64>,
    /// When calls ended, failed or not. It leaves out those that never reached the tool, unless its
    /// breaker or server refused them.
    pub results_by_second: PerSecond,
    /// When those calls failed, by the kind of error.
    pub errors_by_second: BTreeMap<ErrorKind, PerSecond>,
}

/// Whether a result says anything of its tool's health. A call that had no time left does not, but
/// one that the tool's breaker or server turned away does.
pub(super) fn reflects_on_tool(result: &ToolResult) -> bool {
    result.attempts != Some(0)
        || matches!(result.error_kind, Some(ErrorKind::CircuitOpen | ErrorKind::Protocol))
}

impl ToolSignals {
    /// The calls that failed, out of all.
    pub fn failure_rate(&self) -> Rate {
        Rate::new(self.errors, self.calls)
    }

    /// How many calls have no result on record.
    pub fn unanswered(&self) -> u64 {
        self.calls.saturating_sub(self.results)
    }

    pub(super) fn add_result(&mut self, ts: Option<Timestamp>, result: &ToolResult) {
        self.results += 1;
        if let Some(ms) = result.latency_ms {
            self.latencies.add(ms);
        }
        self.add_attempts(result.attempts.map(u64::from));
        let ts = ts.filter(|_| reflects_on_tool(result));
        self.results_by_second.add(ts);
        if result.is_error {
            let kind = result.error_kind.unwrap_or(ErrorKind::Other);
            self.errors += 1;
            *self.errors_by_kind.entry(kind).or_default() += 1;
            self.errors_by_second.entry(kind).or_default().add(ts);
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.calls += other.calls;
        self.results += other.results;
        self.errors += other.errors;
        self.latencies.merge(&other.latencies);
        self.add_attempts(other.attempts);
        self.retries += other.retries;
        self.retry_wait_ms = self.retry_wait_ms.saturating_add(other.retry_wait_ms);
        self.results_by_second.merge(other.results_by_second);
        for (kind, errors) in other.errors_by_second {
            self.errors_by_second.entry(kind).or_default().merge(errors);
        }
        add_counts(&mut self.errors_by_kind, other.errors_by_kind);
        add_counts(&mut self.breaker_changes, other.breaker_changes);
    }

    fn add_attempts(&mut self, attempts: Option<u64>) {
        if let Some(attempts) = attempts {
            *self.attempts.get_or_insert(0) += attempts;
        }
    }
}

fn add_counts<K: Ord>(counts: &mut BTreeMap<K, u64>, more: BTreeMap<K, u64>) {
    for (key, count) in more {
        *counts.entry(key).or_default() += count;
    }
}

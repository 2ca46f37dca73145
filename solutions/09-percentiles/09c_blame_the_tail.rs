//! # 09c · Blame the tail
//!
//! The p95 says that some customers wait too long. It does not say what they wait for, and the
//! average run is no guide to that. From a log, find the slowest runs and add up where their time
//! went.
//!
//! Rules:
//! - The events of different runs are mixed: each belongs to the run that its `run_id` names.
//! - A run's latency is in its `EventKind::RunFinished(end)`, as `end.latency_ms`. A run counts
//!   whatever its `status`. One with no such latency has no place in the ranking: leave it out.
//! - `from_ms` is the `percent`th percentile of the runs' latencies. The tail is every run that
//!   took that long or longer, and `runs` counts them. If no run has a latency, there is no tail.
//! - `model_ms` adds up the tail's `EventKind::ModelCall(call)`s, by `call.latency_ms`.
//! - `tool_ms` adds up its `EventKind::ToolResult(result)`s, by `result.tool` and
//!   `result.latency_ms`, failed or not. A result with no latency adds nothing, not even its tool.
//!
//! Each `Event` has a `run_id` and a `kind`. Every `latency_ms` is an `Option<u64>`. You may use
//! `Latencies`, as in 09b.
//!
//! Check it with `cargo xtask grade 09c`.

use std::collections::BTreeMap;

use reservo::log::{Event, EventKind};
use reservo::signals::Latencies;

/// The slowest runs.
pub struct Tail {
    pub from_ms: u64,
    pub runs: usize,
    pub model_ms: u64,
    pub tool_ms: BTreeMap<String, u64>,
}

pub fn tail(events: &[Event], percent: u8) -> Option<Tail> {
    // Two passes, because a run's last event is the one that says whether it was slow.
    let mut runs: BTreeMap<&str, u64> = events.iter().filter_map(run_latency).collect();
    let from_ms = runs.values().copied().collect::<Latencies>().percentile(percent)?;
    runs.retain(|_, ms| *ms >= from_ms);

    let mut tail = Tail { from_ms, runs: runs.len(), model_ms: 0, tool_ms: BTreeMap::new() };
    for event in events.iter().filter(|event| runs.contains_key(event.run_id.as_str())) {
        match &event.kind {
            EventKind::ModelCall(call) => tail.model_ms += call.latency_ms.unwrap_or(0),
            EventKind::ToolResult(result) => {
                if let Some(ms) = result.latency_ms {
                    *tail.tool_ms.entry(result.tool.clone()).or_default() += ms;
                }
            }
            _ => {}
        }
    }
    Some(tail)
}

fn run_latency(event: &Event) -> Option<(&str, u64)> {
    match &event.kind {
        EventKind::RunFinished(end) => Some((&event.run_id, end.latency_ms?)),
        _ => None,
    }
}

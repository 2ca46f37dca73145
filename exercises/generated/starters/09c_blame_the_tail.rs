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
    todo!("find the slow runs first, and then go through their events")
}

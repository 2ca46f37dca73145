//! Runs in equal steps of time, each in the step in which it started.

use std::collections::BTreeMap;
use std::ops::RangeBounds;

use reservo::cost::Cost;
use reservo::outcome::Outcome;
use reservo::signals::{Ending, RunSignals, Signals};

use super::runs::has_failed;

/// The runs that started in one step.
#[derive(Default)]
pub struct Bucket {
    pub runs: u64,
    /// Those whose format records how they ended.
    pub ends_recorded: u64,
    /// Those that failed or never finished.
    pub run_errors: u64,
    /// Those that did not fail, and did not do their task either.
    pub not_done: u64,
    pub tool_calls: u64,
    pub tool_errors: u64,
    /// The errors that were the tool's fault.
    pub outage_errors: u64,
    pub cost: Cost,
    pub latencies_ms: Vec<u64>,
}

impl Bucket {
    fn add(&mut self, run: &RunSignals) {
        self.runs += 1;
        self.ends_recorded += u64::from(run.ending() != Ending::Unrecorded);
        if has_failed(run) {
            self.run_errors += 1;
        } else if run.outcome() == Some(Outcome::TaskNotSucceeded) {
            self.not_done += 1;
        }
        self.tool_calls += run.tool_calls;
        self.tool_errors += run.tool_errors;
        self.outage_errors += run.outage_errors;
        self.cost += run.cost;
        self.latencies_ms.extend(run.latency_ms);
    }
}

/// The steps of `step` seconds that have runs `within` some Unix seconds, by their first second.
pub fn buckets(
    signals: &Signals,
    step: i64,
    within: impl RangeBounds<i64>,
) -> BTreeMap<i64, Bucket> {
    let mut buckets = BTreeMap::<_, Bucket>::new();
    for (_, run) in signals.runs() {
        if let Some(second) = run.started_at.map(|at| at.as_second())
            && within.contains(&second)
        {
            buckets.entry(second - second.rem_euclid(step)).or_default().add(run);
        }
    }
    buckets
}

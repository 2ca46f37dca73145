//! A tool that says no to every call.
//!
//! The official MCP SDKs turn any exception into `isError`, so a server whose database is down
//! looks like one that refuses. No breaker opens and no outage shows.

use std::collections::{HashMap, HashSet};

use reservo::clock::Timestamp;
use reservo::log::{ErrorKind, Trail};
use reservo::signals::{Signals, ToolSignals};

use crate::words::at_second;

/// If one call in five is refused, this many come in a row once in ten million calls.
const MANY: u64 = 10;

/// Fewer different inputs may be a model that repeats one mistake.
const DIFFERENT_INPUTS: usize = 3;

/// How many runs are read again to see their inputs.
const SAMPLE: usize = 20;

pub struct Streak<'a> {
    pub tool: &'a str,
    pub calls: u64,
    pub from: Timestamp,
    pub to: Timestamp,
}

impl<'a> Streak<'a> {
    /// The longest one, if it is long and no chance result of the tool's usual refusals.
    pub fn longest(signals: &'a Signals) -> Option<Self> {
        let of_tools = signals.tools().iter().filter_map(|(name, tool)| Self::of(name, tool));
        of_tools.max_by_key(|streak| streak.calls)
    }

    fn of(name: &'a str, tool: &ToolSignals) -> Option<Self> {
        let refused = tool.errors_by_second.get(&ErrorKind::Business)?.counts();
        let all_refused: u64 = refused.iter().map(|&(_, calls)| calls).sum();
        let (refused, results) =
            (HashMap::<_, _>::from_iter(refused), tool.results_by_second.counts());
        let is_refused = |(second, calls): &(i64, u64)| refused.get(second) == Some(calls);
        let stretches = results.chunk_by(|one, next| is_refused(one) && is_refused(next));
        let calls = |stretch: &[(i64, u64)]| stretch.iter().map(|&(_, calls)| calls).sum::<u64>();
        let longest = stretches.filter(|it| is_refused(&it[0])).max_by_key(|it| calls(it))?;
        let (calls, all) = (calls(longest), calls(&results));
        let usual = (all_refused - calls) as f64 / (all - calls).max(1) as f64;
        let chance = all as f64 * usual.powf(calls as f64);
        let [from, to] = [longest.first()?, longest.last()?].map(|&(second, _)| at_second(second));
        (calls >= MANY && chance < 0.01).then_some(Self { tool: name, calls, from, to })
    }

    /// The ids of some runs that it may have hit.
    pub fn sample<'s>(&self, signals: &'s Signals) -> Vec<&'s str> {
        let hit = signals.runs().filter(|(_, run)| {
            let seconds =
                run.started_at.zip(run.ended_at()).map(|(from, to)| (from.as_second(), to));
            run.failure_rate_of(self.tool).count > 0
                && seconds.is_some_and(|(from, to)| from <= self.to.as_second() && to >= self.from)
        });
        let mut ids: Vec<_> = hit.map(|(id, _)| id).collect();
        ids.sort_unstable();
        ids.truncate(SAMPLE);
        ids
    }

    /// Whether its calls in these runs differ. Where the log has no inputs, each run counts as one.
    pub fn has_different_inputs(&self, trails: &[Trail]) -> bool {
        let inputs = trails.iter().flat_map(|trail| {
            let calls = trail.calls().into_iter().filter(|call| call.tool == self.tool);
            calls.filter(|call| call.result.is_some_and(|result| result.is_error)).map(|call| {
                let input = call.request.and_then(|request| request.input.as_ref());
                input.ok_or(&trail.run_id)
            })
        });
        HashSet::<_>::from_iter(inputs).len() >= DIFFERENT_INPUTS
    }
}

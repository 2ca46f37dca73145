//! Shortcuts for speed, which change no result. You need not read this to follow the fold.
//!
//! `reservo report` folds millions of events, and parses each in about the time of a few
//! allocations. So here, and nowhere else in this crate, an allocation or a look-up is worth
//! avoiding. Each item says which plain form it stands for.

use std::collections::BTreeMap;

use fnv::FnvBuildHasher;
use indexmap::IndexMap;

use super::{RunSignals, Signals};
use crate::log::{Event, EventKind};

/// A `HashMap`. Insertion order keeps the runs in progress close in memory.
pub(super) type Runs = IndexMap<String, RunSignals, FnvBuildHasher>;

/// `runs.entry(id.to_owned()).or_default()`, with no hash for the newest run.
pub(super) fn run_mut<'a>(runs: &'a mut Runs, id: &str) -> &'a mut RunSignals {
    let index = match runs.last() {
        Some((newest, _)) if newest == id => Some(runs.len() - 1),
        _ => runs.get_index_of(id),
    };
    match index {
        Some(index) => &mut runs[index],
        None => runs.entry(id.to_owned()).or_default(),
    }
}

/// `change(map.entry(name.to_owned()).or_default())`, with no copy of a name that is known.
pub(super) fn update<V: Default, R>(
    map: &mut BTreeMap<String, V>,
    name: &str,
    change: impl FnOnce(&mut V) -> R,
) -> R {
    match map.get_mut(name) {
        Some(value) => change(value),
        None => change(map.entry(name.to_owned()).or_default()),
    }
}

/// `map.remove(key)`. An emptied map would keep its last node, which is larger than a whole run.
pub(super) fn remove<K: Ord, V>(map: &mut BTreeMap<K, V>, key: &K) -> Option<V> {
    let value = map.remove(key);
    if map.is_empty() {
        *map = BTreeMap::new();
    }
    value
}

impl Signals {
    /// The same as adding one and then the other, but quicker for a request and its own result,
    /// as the request need not be remembered.
    pub fn add_pair(&mut self, first: &Event, second: &Event) {
        if let (EventKind::ToolUse(request), EventKind::ToolResult(result)) =
            (&first.kind, &second.kind)
            && first.run_id == second.run_id
            && request.call_id == result.call_id
            && request.tool == result.tool
        {
            let run = run_mut(&mut self.runs, &first.run_id);
            run.note_time(first.ts);
            run.note_time(second.ts);
            run.add_call();
            run.add_result(result);
            update(&mut self.tools, &result.tool, |tool| {
                tool.calls += 1;
                tool.add_result(second.ts, result);
            });
        } else {
            self.add(first);
            self.add(second);
        }
    }
}

/// A `BTreeMap<u64, u64>` of counts. Neighbouring values share an entry, keyed by the first of
/// them: latencies cluster, so there are few entries to search.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Histogram(BTreeMap<u64, Box<[u64; 32]>>);

impl Histogram {
    pub fn add(&mut self, value: u64, count: u64) {
        let offset = value % 32;
        self.0.entry(value - offset).or_default()[offset as usize] += count;
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, u64)> {
        let all = self.0.iter().flat_map(|(&first, page)| (first..=u64::MAX).zip(**page));
        all.filter(|&(_, count)| count > 0)
    }
}

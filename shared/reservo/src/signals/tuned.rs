//! Shortcuts for speed, which change no result. You need not read this to follow the fold.
//!
//! `reservo report` folds millions of events, and parses each in about the time of a few
//! allocations. So here an allocation or a look-up is worth avoiding. Each item says which plain
//! form it stands for.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use foldhash::quality::FixedState;
use indexmap::IndexMap;

use super::{Rate, RunSignals, Signals};
use crate::log::{Event, EventKind};

/// A `HashMap<String, RunSignals>`. It knows its newest run, and moves no run when it grows.
pub(super) type Runs = IndexMap<String, Box<RunSignals>, RandomState>;

/// `runs.entry(id.to_owned()).or_insert_with(…)`, with no hash for the newest run. A new run starts
/// from what is `known` of it.
pub(super) fn run_mut<'a>(
    runs: &'a mut Runs,
    id: &str,
    known: impl FnOnce() -> Option<RunSignals>,
) -> &'a mut RunSignals {
    let index = match runs.last() {
        Some((newest, _)) if newest == id => Some(runs.len() - 1),
        _ => runs.get_index_of(id),
    };
    match index {
        Some(index) => &mut runs[index],
        None => runs.entry(id.to_owned()).or_insert(Box::new(known().unwrap_or_default())),
    }
}

/// `more`, once `runs` has room for them, so that it does not grow step by step as they are added.
pub(super) fn make_room(runs: &mut Runs, more: Runs) -> Runs {
    runs.reserve(more.len());
    more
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
    /// Adds one event and then the other. It is quicker for a request and its own result,
    /// as the request need not be remembered.
    pub fn add_pair(&mut self, first: &Event, second: &Event) {
        if let (EventKind::ToolUse(request), EventKind::ToolResult(result)) =
            (&first.kind, &second.kind)
            && first.run_id == second.run_id
            && request.call_id == result.call_id
            && request.tool == result.tool
        {
            let run =
                run_mut(&mut self.runs, &first.run_id, || self.absent_runs.remove(&first.run_id));
            run.note_time(first.ts);
            run.note_time(second.ts);
            run.add_call(&result.tool);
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
/// them: latencies cluster, so there are few entries, and they are sorted only when read.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Histogram(HashMap<u64, Box<[u64; 32]>>);

impl Histogram {
    pub fn add(&mut self, value: u64, count: u64) {
        let offset = value % 32;
        self.0.entry(value - offset).or_default()[offset as usize] += count;
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, u64)> {
        let mut pages: Vec<_> = self.0.iter().collect();
        pages.sort_by_key(|&(first, _)| first);
        let all = pages.into_iter().flat_map(|(&first, page)| (first..=u64::MAX).zip(**page));
        all.filter(|&(_, count)| count > 0)
    }
}

/// A `BTreeMap<String, Rate>` by tool. Every run has one, so it is a sorted list of hashes of names.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct RatesByTool(Vec<(u64, Rate)>);

impl RatesByTool {
    pub fn get(&self, tool: &str) -> Rate {
        self.search(hash(tool)).map_or(Rate::default(), |index| self.0[index].1)
    }

    pub fn get_mut(&mut self, tool: &str) -> &mut Rate {
        self.entry(hash(tool))
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(key, rate)| *self.entry(key) += rate);
    }

    fn entry(&mut self, key: u64) -> &mut Rate {
        let index = self.search(key).unwrap_or_else(|index| {
            self.0.insert(index, (key, Rate::default()));
            index
        });
        &mut self.0[index].1
    }

    fn search(&self, key: u64) -> Result<usize, usize> {
        self.0.binary_search_by_key(&key, |&(key, _)| key)
    }
}

fn hash(name: &str) -> u64 {
    FixedState::default().hash_one(name)
}

/// A `BTreeMap<i64, u64>` of counts by second. Neighbouring seconds share an entry, and most events
/// fall in the newest.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Seconds(IndexMap<i64, [u32; 16], RandomState>);

impl Seconds {
    pub fn add(&mut self, second: i64, count: u32) {
        let offset = second.rem_euclid(16);
        let page = match self.0.last_mut() {
            Some((&first, page)) if first == second - offset => page,
            _ => self.0.entry(second - offset).or_default(),
        };
        page[offset as usize] = page[offset as usize].saturating_add(count);
    }

    pub fn merge(&mut self, other: Self) {
        for (first, page) in other.0 {
            (first..).zip(page).for_each(|(second, count)| self.add(second, count));
        }
    }

    pub fn sorted(&self) -> Vec<(i64, u64)> {
        let mut pages: Vec<_> = self.0.iter().collect();
        pages.sort_by_key(|&(first, _)| first);
        let all = pages.into_iter().flat_map(|(&first, page)| (first..).zip(page.map(u64::from)));
        all.filter(|&(_, count)| count > 0).collect()
    }
}

//! When things happened.

use fnv::FnvBuildHasher;
use indexmap::IndexMap;

use crate::clock::Timestamp;

/// How many things happened in each second. Its size follows the time covered, not the count.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PerSecond {
    /// [`PAGE`] neighbouring seconds share an entry, keyed by the first of them.
    pages: IndexMap<i64, [u32; PAGE as usize], FnvBuildHasher>,
}

const PAGE: i64 = 16;

impl PerSecond {
    /// Each Unix second in which something happened, with its count, the earliest first.
    pub fn counts(&self) -> Vec<(i64, u64)> {
        let mut pages: Vec<_> = self.pages.iter().collect();
        pages.sort_by_key(|&(first, _)| first);
        let all = pages.into_iter().flat_map(|(&first, page)| (first..).zip(page.map(u64::from)));
        all.filter(|&(_, count)| count > 0).collect()
    }

    /// Counts one thing, if its time is known.
    pub(super) fn add(&mut self, at: Option<Timestamp>) {
        let Some(second) = at.map(Timestamp::as_second) else { return };
        let offset = second.rem_euclid(PAGE);
        let page = match self.pages.last_mut() {
            Some((&first, page)) if first == second - offset => page,
            _ => self.pages.entry(second - offset).or_default(),
        };
        page[offset as usize] = page[offset as usize].saturating_add(1);
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (first, page) in other.pages {
            for (count, more) in self.pages.entry(first).or_default().iter_mut().zip(page) {
                *count = count.saturating_add(more);
            }
        }
    }
}

//! What is missing from a record, and how far that could move each figure.

use std::collections::BTreeMap;

use super::Rate;
use crate::clock::Timestamp;
use crate::cost::Cost;

/// What was lost from some runs' events. Reports, gates, canaries and alerts all ask here.
///
/// A lost event, such as a damaged line of a log, could have been one failure or one bill. So it
/// widens each rate by one, and makes the cost a lower bound. A gap of unknown size, such as a file
/// that was cut short, leaves the figures in its [`Scope`] unknown.
///
/// ```
/// use reservo::signals::{Gaps, Rate, Scope};
///
/// let mut gaps = Gaps::default();
/// gaps.add_lost_events(1, None);
/// let failed = gaps.range(Scope::Tools, Rate::new(3, 1000));
/// assert_eq!(failed.bounds(), Some([Rate::new(2, 1000), Rate::new(4, 1000)]));
///
/// gaps.add(Scope::Tools, "a block was not understood");
/// assert_eq!(gaps.range(Scope::Tools, Rate::new(3, 1000)).bounds(), None);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Gaps {
    /// By the latest time at which they could have happened.
    lost_events: BTreeMap<Timestamp, u64>,
    unknown: Vec<(Scope, String)>,
}

/// A group of figures that one gap can leave unknown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// The failure rates of tools.
    Tools,
    /// The success rate, pass^k, the cost of a success, a canary and an alert.
    Outcomes,
    /// Those, and every other figure.
    Everything,
}

/// A rate as it was seen, and how far the gaps could move it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RateRange {
    /// The counts in what was read.
    pub seen: Rate,
    /// By how many the count could be off. `None` if there is no bound.
    margin: Option<u64>,
}

impl Gaps {
    /// Records that `count` events were lost, none of them after `latest` if that is known.
    pub fn add_lost_events(&mut self, count: u64, latest: Option<Timestamp>) {
        if count > 0 {
            *self.lost_events.entry(latest.unwrap_or(Timestamp::MAX)).or_default() += count;
        }
    }

    /// Records a gap of unknown size. `reason` says what it is, and what to do about it.
    pub fn add(&mut self, scope: Scope, reason: impl Into<String>) {
        self.unknown.push((scope, reason.into()));
    }

    /// How many events were lost.
    pub fn lost_events(&self) -> u64 {
        self.lost_events.values().sum()
    }

    /// How many of the lost events could have happened at or after `time`.
    pub(crate) fn lost_events_since(&self, time: Timestamp) -> u64 {
        self.lost_events.range(time..).map(|(_, count)| count).sum()
    }

    /// Why the figures in `scope` are unknown, if they are.
    pub fn reason(&self, scope: Scope) -> Option<&str> {
        let mut gaps = self.unknown.iter();
        gaps.find(|(of, _)| [scope, Scope::Everything].contains(of)).map(|(_, why)| why.as_str())
    }

    /// The reason for each gap of unknown size.
    pub fn reasons(&self) -> impl Iterator<Item = &str> {
        self.unknown.iter().map(|(_, reason)| reason.as_str())
    }

    /// How far a rate in `scope` could be from the one that was `seen`.
    pub fn range(&self, scope: Scope, seen: Rate) -> RateRange {
        RateRange { seen, margin: self.reason(scope).is_none().then(|| self.lost_events()) }
    }

    /// The least and the most that pass^k could be, if it was `seen` over this many `tasks`. One
    /// lost event can decide one task.
    pub fn pass_hat_k(&self, seen: f64, tasks: usize) -> Option<[f64; 2]> {
        let margin = self.lost_events() as f64 / tasks as f64;
        let bounds = [(seen - margin).max(0.0), (seen + margin).min(1.0)];
        self.reason(Scope::Outcomes).is_none().then_some(bounds)
    }

    /// A cost that was `seen`, as a lower bound if a bill could be missing.
    pub fn cost(&self, seen: Cost) -> Cost {
        let is_whole = self.lost_events.is_empty() && self.reason(Scope::Everything).is_none();
        if is_whole { seen } else { seen + Cost::UNKNOWN }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        for (&latest, &count) in &other.lost_events {
            self.add_lost_events(count, Some(latest));
        }
        self.unknown.extend_from_slice(&other.unknown);
    }
}

impl RateRange {
    /// The least and the most that the rate could be. `None` if it could be anything.
    pub fn bounds(self) -> Option<[Rate; 2]> {
        let (Rate { count, total }, margin) = (self.seen, self.margin?);
        let counts = [count.saturating_sub(margin), count.saturating_add(margin).min(total)];
        Some(counts.map(|count| Rate::new(count, total)))
    }

    /// The rate, if no gap could change it.
    pub fn exact(self) -> Option<Rate> {
        (self.margin == Some(0)).then_some(self.seen)
    }
}

impl From<Rate> for RateRange {
    /// A rate that nothing is missing from.
    fn from(seen: Rate) -> Self {
        Self { seen, margin: Some(0) }
    }
}

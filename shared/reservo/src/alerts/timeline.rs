//! Runs in the order of time, and the alerts that they would have raised.

use std::time::Duration;

use super::{Objective, Rule, Severity};
use crate::clock::Timestamp;
use crate::signals::{Ending, Gaps, Rate, RunSignals, Signals};

const MINUTE_MS: i64 = 60_000;

/// A silence is suspect if steady traffic would leave it with less than this chance.
const SILENCE_CHANCE: f64 = 1e-4;

/// When runs ended, and which were failures. Collect it from such pairs, in any order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Timeline {
    /// Unix milliseconds, in order, as are the failures.
    runs: Vec<i64>,
    failures: Vec<i64>,
}

/// A stretch in which some rule of one severity was firing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Episode {
    /// The rule that began it, which has its severity.
    pub rule: Rule,
    /// The failures in that rule's long window then.
    pub failures: Rate,
    /// The first look at which it fired.
    pub from: Timestamp,
    /// The first at which it no longer did. `None` if it is firing at the last run.
    pub to: Option<Timestamp>,
}

impl Timeline {
    /// The runs that have a time. One that never finished counts from its start. One whose end and
    /// outcome are both unrecorded is left out, as it could only hide the failures of others.
    pub fn of(signals: &Signals) -> Self {
        let is_observed =
            |run: &&RunSignals| run.ending() != Ending::Unrecorded || run.outcome().is_some();
        let runs = signals.runs().map(|(_, run)| run).filter(is_observed);
        runs.filter_map(|run| Some((run.ended_at()?, run.is_failure()))).collect()
    }

    /// The times of the first run and the last.
    pub fn span(&self) -> Option<(Timestamp, Timestamp)> {
        Some((moment(*self.runs.first()?), moment(*self.runs.last()?)))
    }

    /// All the failures, out of all the runs.
    pub fn total(&self) -> Rate {
        Rate::new(self.failures.len() as u64, self.runs.len() as u64)
    }

    /// The failures among the runs of the `window` that ends at `end`, which it includes.
    pub fn window(&self, end: Timestamp, window: Duration) -> Rate {
        let end = end.as_millisecond();
        let start = end.saturating_sub(window.as_millis().try_into().unwrap_or(i64::MAX));
        let count = |times: &[i64]| (count_until(times, end) - count_until(times, start)) as u64;
        Rate::new(count(&self.failures), count(&self.runs))
    }

    /// Whether `rule` would be firing at the last run, had every lost event been a failure.
    pub fn could_fire(&self, objective: Objective, rule: &Rule, gaps: &Gaps) -> bool {
        let Some((_, last)) = self.span() else { return false };
        let [long, short] = [rule.long, rule.short].map(|window| {
            let Rate { count, total } = self.window(last, window);
            let start = last.saturating_sub(window).unwrap_or(Timestamp::MIN);
            Rate::new((count + gaps.lost_events_since(start)).min(total), total)
        });
        rule.fires(objective, long, short)
    }

    /// The time from the last run to `now`, if the agent seems to have stopped: that is longer than
    /// any earlier silence, and too long to be chance at the pace of the earlier runs.
    pub fn silence(&self, now: Timestamp) -> Option<Duration> {
        let (&first, &last) = self.runs.first().zip(self.runs.last())?;
        let silence = now.as_millisecond() - last;
        let longest = self.runs.windows(2).map(|pair| pair[1] - pair[0]).max()?;
        // Runs that come at random, at a pace that is not known, all miss the silence with this chance.
        let before = (last - first) as f64;
        let chance = (before / (before + silence as f64)).powf(self.runs.len() as f64 - 1.0);
        (silence > longest && chance < SILENCE_CHANCE)
            .then(|| Duration::from_millis(silence.unsigned_abs()))
    }

    /// Replays the rules, with a look at every whole minute and one at the last run. Windows that
    /// reach back before the first run hold only the runs that there are.
    pub fn episodes(&self, objective: Objective, rules: &[Rule]) -> Vec<Episode> {
        let mut episodes = Vec::new();
        for severity in [Severity::Page, Severity::Ticket] {
            let rules = Vec::from_iter(rules.iter().filter(|rule| rule.severity == severity));
            let reach = rules.iter().map(|rule| rule.short).max().unwrap_or_default();
            let mut open = None;
            for now in self.looks(reach) {
                let firing = rules.iter().find_map(|&&rule| {
                    let failures = self.window(now, rule.long);
                    let fires = rule.fires(objective, failures, self.window(now, rule.short));
                    fires.then_some(Episode { rule, failures, from: now, to: None })
                });
                match firing {
                    Some(_) => open = open.or(firing),
                    None => episodes.extend(open.take().map(|it| Episode { to: Some(now), ..it })),
                }
            }
            episodes.extend(open);
        }
        episodes.sort_by_key(|episode| episode.from);
        episodes
    }

    /// The times to look at. With no failure within `reach` nothing can fire, so it skips to the next.
    fn looks(&self, reach: Duration) -> impl Iterator<Item = Timestamp> {
        let last = self.runs.last().copied().unwrap_or_default();
        let look_from =
            move |ms: i64| ((ms + MINUTE_MS - 1).div_euclid(MINUTE_MS) * MINUTE_MS).min(last);
        let next = move |&now: &i64| {
            let is_quiet = self.window(moment(now), reach).count == 0;
            let next = if is_quiet {
                *self.failures.get(count_until(&self.failures, now))?
            } else {
                now + 1
            };
            (now < last).then(|| look_from(next))
        };
        std::iter::successors(self.failures.first().copied().map(look_from), next).map(moment)
    }
}

fn count_until(times: &[i64], end: i64) -> usize {
    times.partition_point(|&time| time <= end)
}

fn moment(ms: i64) -> Timestamp {
    Timestamp::from_millisecond(ms).unwrap_or(Timestamp::MAX)
}

impl FromIterator<(Timestamp, bool)> for Timeline {
    fn from_iter<I: IntoIterator<Item = (Timestamp, bool)>>(runs: I) -> Self {
        let mut timeline = Self::default();
        for (at, is_failure) in runs {
            timeline.runs.push(at.as_millisecond());
            timeline.failures.extend(is_failure.then(|| at.as_millisecond()));
        }
        timeline.runs.sort_unstable();
        timeline.failures.sort_unstable();
        timeline
    }
}

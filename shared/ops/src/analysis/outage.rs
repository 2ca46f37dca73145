//! Telling an outage from the errors that a tool has all the time.
//!
//! Going through time, each error adds one to a score and each call takes a fraction away, so the
//! score climbs only while more than that fraction of the calls fail. A climb that chance would
//! hardly explain is an outage. Time counts only through traffic, so the rule is the same for a
//! run a day and for a hundred a second.

use std::cmp::Reverse;

use reservo::clock::Timestamp;
use reservo::signals::{Signals, ToolSignals};

use crate::words;

/// The share of its calls that a tool must fail, if it otherwise never does.
const LEAST_SHARE: f64 = 0.1;
/// The share that is an outage whatever is usual for the tool.
const SURE_SHARE: f64 = 1.0 / 3.0;
/// A stretch that holds this share of a tool's calls is its usual state.
const STEADY: f64 = 0.8;

/// A stretch of time in which one tool kept failing.
#[derive(Debug, PartialEq)]
pub struct Outage<'a> {
    pub tool: &'a str,
    /// The second of its first error.
    pub from: Timestamp,
    /// The second of its last.
    pub to: Timestamp,
    pub errors: u64,
    /// Whether most of those say that the fault was the tool's. If not, they name no kind.
    pub confirmed: bool,
}

impl Outage<'_> {
    pub fn seconds(&self) -> u64 {
        self.to.as_second().abs_diff(self.from.as_second())
    }
}

/// Every outage, the one with most errors first.
///
/// Errors that name no kind count only if `with_unexplained`. In a transcript they do not: its
/// runs are sessions of hours, so their starts say nothing of when calls were made.
pub fn find(signals: &Signals, with_unexplained: bool) -> Vec<Outage<'_>> {
    let mut run_starts = None;
    let mut outages = Vec::new();
    for (name, tool) in signals.tools() {
        let errors = errors_by_second(tool, with_unexplained);
        // The more calls there are, the longer the streaks of bad luck among them.
        let least_score = (0.75 * (tool.calls as f64).ln()).max(1.9);
        if (errors.iter().map(|&(_, count)| count).sum::<u64>() as f64) < least_score {
            continue;
        }
        let run_starts = run_starts.get_or_insert_with(|| sorted_starts(signals));
        let calls_per_run = tool.calls as f64 / signals.run_count() as f64;
        let history = History { errors: &errors, run_starts, calls_per_run };
        // First the plain outages, to learn how often the tool fails outside them.
        let usual = history.share_outside(&history.climbs(SURE_SHARE, least_score));
        for climb in history.climbs((LEAST_SHARE + 3.0 * usual).min(SURE_SHARE), least_score) {
            let by_fault = tool.outage_errors_by_second.range(climb.from..=climb.to);
            let confirmed = 2 * by_fault.map(|(_, count)| count).sum::<u64>() > climb.errors;
            // Errors of no kind that never let up may be the tool's ordinary refusals.
            let is_steady = history.calls(climb.from, climb.to + 1) > STEADY * tool.calls as f64;
            if confirmed || !is_steady {
                let [from, to] = [climb.from, climb.to].map(words::at_second);
                outages.push(Outage { tool: name, from, to, errors: climb.errors, confirmed });
            }
        }
    }
    outages.sort_by_key(|outage| (Reverse(outage.errors), outage.from));
    outages
}

fn errors_by_second(tool: &ToolSignals, with_unexplained: bool) -> Vec<(i64, u64)> {
    let mut errors = tool.outage_errors_by_second.clone();
    for (&second, count) in tool.unexplained_errors_by_second.iter().filter(|_| with_unexplained) {
        *errors.entry(second).or_default() += count;
    }
    errors.into_iter().collect()
}

fn sorted_starts(signals: &Signals) -> Vec<i64> {
    let starts = signals.runs().filter_map(|(_, run)| run.started_at);
    let mut seconds: Vec<_> = starts.map(Timestamp::as_second).collect();
    seconds.sort_unstable();
    seconds
}

#[derive(Debug, Clone, Copy, Default)]
struct Climb {
    from: i64,
    to: i64,
    errors: u64,
    score: f64,
}

/// One tool's errors, and the traffic around them.
struct History<'a> {
    errors: &'a [(i64, u64)],
    run_starts: &'a [i64],
    calls_per_run: f64,
}

impl History<'_> {
    /// The fold does not keep the time of every call, so each run stands for its share of them.
    fn calls(&self, from: i64, until: i64) -> f64 {
        let runs_before = |second| self.run_starts.partition_point(|&start| start < second);
        self.calls_per_run * (runs_before(until) - runs_before(from)) as f64
    }

    /// The share of calls that failed at other times than these.
    fn share_outside(&self, climbs: &[Climb]) -> f64 {
        let errors = self.errors.iter().map(|&(_, count)| count).sum::<u64>()
            - climbs.iter().map(|climb| climb.errors).sum::<u64>();
        let calls = self.calls(i64::MIN, i64::MAX)
            - climbs.iter().map(|climb| self.calls(climb.from, climb.to + 1)).sum::<f64>();
        errors as f64 / calls.max(1.0)
    }

    /// Each stretch from where the score left zero to its peak, if that is `least_score` or more.
    fn climbs(&self, share: f64, least_score: f64) -> Vec<Climb> {
        let penalty = |from, until| share * self.calls(from, until);
        let mut peaks: Vec<Climb> = Vec::new();
        let mut current: Option<Climb> = None;
        for &(second, count) in self.errors {
            let since = current.map(|so_far| Climb {
                score: so_far.score - penalty(so_far.to + 1, second),
                ..so_far
            });
            // A fall as large as an outage's rise is a recovery, however high the peak was.
            let floor = peaks.last().map_or(0.0, |peak| (peak.score - least_score).max(0.0));
            let mut climb = since.filter(|so_far| so_far.score > floor).unwrap_or_else(|| {
                peaks.pop_if(|peak| peak.score < least_score);
                peaks.push(Climb::default());
                Climb { from: second, ..Climb::default() }
            });
            climb.to = second;
            climb.errors += count;
            climb.score += count as f64 - penalty(second, second + 1);
            if let Some(peak) = peaks.last_mut().filter(|peak| climb.score > peak.score) {
                *peak = climb;
            }
            current = Some(climb);
        }
        peaks.pop_if(|peak| peak.score < least_score);
        peaks
    }
}

#[cfg(test)]
mod tests {
    use reservo::cost::PriceList;
    use reservo::log::{ErrorKind, Event, RunStarted, ToolResult};

    use super::*;

    /// The outages, as run numbers, of runs that are `every` seconds apart. `call` says whether a
    /// run calls the tool, and how that fails.
    fn outages(
        runs: i64,
        every: i64,
        mut call: impl FnMut(i64) -> Option<Option<ErrorKind>>,
    ) -> Vec<(i64, i64, bool)> {
        let mut signals = Signals::new(PriceList::course());
        for run in 0..runs {
            let (at, id) = (words::at_second(run * every), run.to_string());
            signals.add(&Event::new(at, &id, RunStarted::default()));
            if let Some(error_kind) = call(run) {
                let is_error = error_kind.is_some();
                let result = ToolResult::new("1", "tool", is_error).error_kind(error_kind);
                signals.add(&Event::new(at, &id, result));
            }
        }
        let run = |at: Timestamp| at.as_second() / every;
        find(&signals, true).iter().map(|it| (run(it.from), run(it.to), it.confirmed)).collect()
    }

    fn fails_if(failing: bool) -> Option<Option<ErrorKind>> {
        Some(failing.then_some(ErrorKind::Transient))
    }

    #[test]
    fn an_outage_is_found_at_any_pace_of_traffic() {
        for every in [1, 60, 86_400] {
            let found = outages(600, every, |run| fails_if((60..360).contains(&run)));
            assert_eq!(found, [(60, 359, true)]);
        }
    }

    #[test]
    fn stray_errors_are_no_outage_and_do_not_stretch_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        for percent in [1, 5, 10, 15] {
            assert_eq!(outages(20_000, 1, |_| fails_if(rng.u8(..100) < percent)), []);
        }
        let found = outages(600, 1, |run| fails_if(run % 20 == 10 || (100..200).contains(&run)));
        assert_eq!(found, [(100, 199, true)]);
    }

    #[test]
    fn a_sound_tool_that_fails_one_call_in_four_is_down() {
        let failing = |run| (1000..1300).contains(&run) && run % 4 == 0;
        assert_eq!(outages(3000, 1, |run| fails_if(failing(run))), [(1000, 1296, true)]);
    }

    #[test]
    fn two_outages_with_a_recovery_between_them_stay_two() {
        let failing = |run| (100..400).contains(&run) || (500..550).contains(&run);
        assert_eq!(
            outages(600, 1, |run| fails_if(failing(run))),
            [(100, 399, true), (500, 549, true)]
        );
    }

    #[test]
    fn a_tool_that_few_runs_call_can_be_down() {
        let call = |run| fails_if((400..800).contains(&run)).filter(|_| run % 20 == 0);
        assert_eq!(outages(2000, 1, call), [(400, 780, true)]);
    }

    #[test]
    fn three_callers_in_a_row_are_an_outage_and_two_are_not() {
        assert_eq!(outages(3, 1, |_| fails_if(true)), [(0, 2, true)]);
        assert_eq!(outages(2, 1, |_| fails_if(true)), []);
    }

    #[test]
    fn refusals_are_no_outage_and_errors_of_no_kind_are_unconfirmed() {
        let all = |kind| outages(100, 1, |run| Some((run >= 50).then_some(kind)));
        assert_eq!(all(ErrorKind::Business), []);
        assert_eq!(all(ErrorKind::Other), [(50, 99, false)]);
        assert_eq!(outages(100, 1, |run| Some((run % 2 == 0).then_some(ErrorKind::Other))), []);
    }
}

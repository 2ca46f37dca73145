//! Telling a spell of errors from those that happen all the time, by a cumulative sum (CUSUM).
//!
//! Going through time, each error adds one to a score and each call takes a fraction away, so the
//! score climbs only while more than that fraction of the calls fail. A climb that chance would
//! hardly explain is a spell. Time counts only through calls, so the rule is the same for a call a
//! day and for a hundred a second.

/// The share of its calls that a service must fail, if it otherwise never does.
const LEAST_SHARE: f64 = 0.1;
/// The share that counts whatever is usual for the service.
const SURE_SHARE: f64 = 1.0 / 3.0;
/// Steady errors may pass for a spell in one input out of this many, at most.
const FALSE_ALARM_ODDS: f64 = 20.0;
/// Chance may split one spell in this many in two, at most.
const SPLIT_ODDS: f64 = 1000.0;
/// A service that is down still answers now and then, so it is taken to fail this share at most.
const MOST_SHARE: f64 = 0.75;

/// Counts by Unix second, which can be summed over any stretch.
#[derive(Default)]
pub struct Series {
    /// Each second, in order, with the total up to and including it.
    totals: Vec<(i64, u64)>,
}

impl FromIterator<(i64, u64)> for Series {
    fn from_iter<I: IntoIterator<Item = (i64, u64)>>(counts: I) -> Self {
        let mut totals = Vec::from_iter(counts);
        totals.sort_by_key(|&(second, _)| second);
        let mut total = 0;
        for (_, count) in &mut totals {
            total += *count;
            *count = total;
        }
        totals.dedup_by(|later, earlier| {
            let same_second = later.0 == earlier.0;
            if same_second {
                earlier.1 = later.1;
            }
            same_second
        });
        Self { totals }
    }
}

impl Series {
    pub fn total(&self) -> u64 {
        self.totals.last().map_or(0, |&(_, total)| total)
    }

    /// The sum from the second `from` to the second `to`, both included.
    pub fn sum(&self, from: i64, to: i64) -> u64 {
        let before = |second| {
            let earlier = &self.totals[..self.totals.partition_point(|it| it.0 < second)];
            earlier.last().map_or(0, |&(_, total)| total)
        };
        before(to + 1) - before(from)
    }

    fn counts(&self) -> impl Iterator<Item = (i64, u64)> {
        let totals = self.totals.iter();
        totals.scan(0, |before, &(second, total)| {
            Some((second, total - std::mem::replace(before, total)))
        })
    }
}

/// From the second of a first error to that of a last.
#[derive(Debug, Clone, Copy, Default)]
pub struct Climb {
    pub from: i64,
    pub to: i64,
    pub errors: u64,
    score: f64,
}

/// One service's errors, and its calls, failed ones included.
pub struct History<'a> {
    pub errors: &'a Series,
    /// These add up to the calls.
    pub calls: &'a [&'a Series],
}

impl History<'_> {
    /// Each spell of errors, in order.
    pub fn spells(&self) -> Vec<Climb> {
        let all = self.all_calls();
        // The more calls there are, the longer the streaks of bad luck among them.
        let least_score = (0.75 * all.ln()).max(1.9);
        // First the plain spells, to learn how often calls fail outside them.
        let usual = self.share_outside(&self.climbs(SURE_SHARE, least_score));
        let mut climbs = self.climbs((LEAST_SHARE + 3.0 * usual).min(SURE_SHARE), least_score);
        // Where nearly a third fail all the time, luck alone makes climbs.
        climbs.retain(|climb| self.surprise(climb, usual) >= (all * FALSE_ALARM_ODDS).ln());
        climbs
    }

    pub fn calls(&self, from: i64, to: i64) -> f64 {
        self.calls.iter().map(|calls| calls.sum(from, to)).sum::<u64>() as f64
    }

    pub fn all_calls(&self) -> f64 {
        self.calls.iter().map(|calls| calls.total()).sum::<u64>() as f64
    }

    /// The log-likelihood ratio of a climb's own share of errors to the `usual` share.
    fn surprise(&self, climb: &Climb, usual: f64) -> f64 {
        let (calls, errors) = (self.calls(climb.from, climb.to), climb.errors as f64);
        let term = |count: f64, share: f64| {
            if count > 0.0 { count * (count / calls / share).ln() } else { 0.0 }
        };
        term(errors, usual) + term(calls - errors, 1.0 - usual)
    }

    /// Whether too many calls succeeded between `climb` and the error in `second` for them to be
    /// one spell. That depends on the climb alone, and not on the length of the input.
    fn has_recovered(&self, climb: &Climb, second: i64) -> bool {
        let errors = climb.errors as f64;
        let share = (errors / (self.calls(climb.from, climb.to) + 2.0)).min(MOST_SHARE);
        let healthy = self.calls(climb.to + 1, second - 1);
        -healthy * (1.0 - share).ln() > (errors * SPLIT_ODDS).ln()
    }

    /// The share of calls that failed at other times than these.
    fn share_outside(&self, climbs: &[Climb]) -> f64 {
        let errors = self.errors.total() - climbs.iter().map(|climb| climb.errors).sum::<u64>();
        let inside = climbs.iter().map(|climb| self.calls(climb.from, climb.to));
        errors as f64 / (self.all_calls() - inside.sum::<f64>()).max(1.0)
    }

    /// Each stretch from where the score left zero to its peak, if that is `least_score` or more.
    fn climbs(&self, share: f64, least_score: f64) -> Vec<Climb> {
        let penalty = |from, to| share * self.calls(from, to);
        let mut peaks: Vec<Climb> = Vec::new();
        let mut current: Option<Climb> = None;
        for (second, count) in self.errors.counts() {
            let since =
                current.filter(|so_far| !self.has_recovered(so_far, second)).map(|so_far| Climb {
                    score: so_far.score - penalty(so_far.to + 1, second - 1),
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
            climb.score += count as f64 - penalty(second, second);
            if let Some(peak) = peaks.last_mut().filter(|peak| climb.score > peak.score) {
                *peak = climb;
            }
            current = Some(climb);
        }
        peaks.pop_if(|peak| peak.score < least_score);
        peaks
    }
}

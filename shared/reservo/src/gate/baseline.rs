//! Telling a worse agent from a worse day.

use std::collections::BTreeSet;

use super::figure::{Gap, Value};
use super::noise::Sample;
use super::{Decision, Figure, Ruling, Standing};
use crate::signals::{Rate, Signals};

/// Chance alone goes this many standard errors the wrong way about once in 740 comparisons.
const STANDARD_ERRORS: f64 = 3.0;
/// With fewer observations than this, a standard error is itself a guess.
const MIN_SAMPLE: usize = 30;
/// With more noise than these, a comparison would miss a change that anyone would call serious.
const MAX_NOISE_OF_SHARE: f64 = 0.15;
const MAX_NOISE_OF_AMOUNT: f64 = 0.30;

/// How much worse than the baseline is acceptable, noise apart. Without it a large enough batch
/// would be stopped for a change that nobody cares about.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tolerance {
    /// For rates and pass^k, as a difference: 0.01 is one percentage point.
    pub absolute: f64,
    /// For cost and p95, as a part of the baseline's: 0.1 is 10% more.
    pub relative: f64,
}

impl Default for Tolerance {
    /// One point, and 10%.
    fn default() -> Self {
        Self { absolute: 0.01, relative: 0.1 }
    }
}

/// A batch beside its baseline.
pub(super) struct Comparison<'a> {
    pub signals: &'a Signals,
    pub baseline: &'a Signals,
    pub tolerance: Tolerance,
}

impl Comparison<'_> {
    pub(super) fn of(&self, figure: &Figure) -> Ruling {
        let (now, before) = match (figure.read(self.signals), figure.read(self.baseline)) {
            (Ok(now), Ok(before)) => (now, before),
            (Err(gap), _) => return Ruling::new(figure, Standing::Unknown, gap),
            (_, Err(gap)) => {
                return Ruling::new(figure, Standing::Unknown, format!("in the baseline, {gap}"));
            }
        };
        let (standing, why) = match (now, before) {
            (Value::Count(now), Value::Count(before)) if now < before => {
                (Standing::Broken, "there are fewer".to_owned())
            }
            (Value::Count(_), _) => (Standing::Held, "there are no fewer".to_owned()),
            (_, Value::Millis(p95)) => self.of_tails(p95),
            _ => self.of_ratios(figure, now.number(), before.number()),
        };
        let reason = format!("{}, was {}; {why}", now.in_brief(), before.in_brief());
        Ruling::new(figure, standing, reason)
    }

    pub(super) fn of_everything(&self, decision: &mut Decision) {
        use Figure::*;
        for figure in [SuccessRate, RunErrorRate, ToolFailureRate, P95, CostPerRun, CostPerSuccess]
        {
            let is_unrecorded = |side| matches!(figure.read(side), Err(Gap::Unrecorded(_)));
            if is_unrecorded(self.signals) && is_unrecorded(self.baseline) {
                decision.not_compared.push(figure);
            } else {
                decision.rulings.push(self.of(&figure));
            }
        }

        let k = self.baseline.trials().max_k().min(3);
        let tools: BTreeSet<_> =
            self.signals.tools().keys().chain(self.baseline.tools().keys()).cloned().collect();
        let pass_hat_k = (k > 1).then_some(PassHatK(k));
        for figure in pass_hat_k.into_iter().chain(tools.into_iter().map(FailureRateOf)) {
            let ruling = self.of(&figure);
            match ruling.standing {
                Standing::Held | Standing::Broken => decision.rulings.push(ruling),
                Standing::Unknown | Standing::TooFew => decision.not_compared.push(figure),
            }
        }
    }

    fn of_ratios(&self, figure: &Figure, now: f64, before: f64) -> (Standing, String) {
        let samples = [self.signals, self.baseline].map(|side| Sample::behind(figure, side));
        let (tolerance, scale) = if samples[0].is_share() {
            (self.tolerance.absolute, Scale::Points)
        } else {
            (self.tolerance.relative * before, Scale::PartOf(before))
        };
        let worse_by = if figure.more_is_better() { before - now } else { now - before };
        Difference { worse_by, tolerance, samples, scale }.judge(|allowed| {
            if worse_by > 0.0 {
                format!("worse by {}, {} allowed", scale.show(worse_by), scale.show(allowed))
            } else {
                "no worse".to_owned()
            }
        })
    }

    /// A percentile has no handy standard error, but the share of runs beyond a line has. So this
    /// asks whether more runs are beyond the baseline's p95, plus the tolerance, than were beyond it.
    fn of_tails(&self, p95: u64) -> (Standing, String) {
        let line = p95.saturating_add((p95 as f64 * self.tolerance.relative) as u64);
        let tails = [slower_than(line, self.signals), slower_than(p95, self.baseline)];
        let [now, before] = tails.map(|tail| Value::Rate(tail).number());
        // With ties at the p95 fewer than 5% are beyond it, and 5% could be without moving it.
        let before = before.max(0.05);
        let samples = tails.map(Sample::of_rate);
        Difference { worse_by: now - before, tolerance: 0.0, samples, scale: Scale::Points }.judge(
            |allowed| {
                let allowed = Value::Share(before + allowed);
                format!("{} of runs over {line} ms, {allowed} allowed", tails[0].percent())
            },
        )
    }
}

fn slower_than(line_ms: u64, signals: &Signals) -> Rate {
    Rate::of(signals.runs().filter_map(|(_, run)| run.latency_ms).map(|ms| ms > line_ms))
}

/// How much worse a figure is than the baseline's, and the samples that say so.
struct Difference {
    worse_by: f64,
    tolerance: f64,
    samples: [Sample; 2],
    scale: Scale,
}

impl Difference {
    /// `explain` is told how much worse the figure may be.
    fn judge(&self, explain: impl FnOnce(f64) -> String) -> (Standing, String) {
        let size = self.samples[0].size().min(self.samples[1].size());
        if size < MIN_SAMPLE {
            return (Standing::TooFew, format!("a sample of {size}, and it takes {MIN_SAMPLE}"));
        }
        let noise = STANDARD_ERRORS * self.samples.iter().map(Sample::variance).sum::<f64>().sqrt();
        let allowed = self.tolerance + noise;
        let is_clearly_fine = self.worse_by + noise <= self.tolerance;

        if self.worse_by > allowed || allowed.is_nan() {
            (Standing::Broken, explain(allowed))
        } else if noise <= self.scale.max_noise() || is_clearly_fine {
            (Standing::Held, explain(allowed))
        } else {
            (Standing::TooFew, format!("noise could hide {}: add runs", self.scale.show(noise)))
        }
    }
}

/// What a difference is measured in.
#[derive(Clone, Copy)]
enum Scale {
    /// Percentage points.
    Points,
    /// A part of this amount, the baseline's.
    PartOf(f64),
}

impl Scale {
    fn max_noise(self) -> f64 {
        match self {
            Self::Points => MAX_NOISE_OF_SHARE,
            Self::PartOf(whole) => MAX_NOISE_OF_AMOUNT * whole,
        }
    }

    fn show(self, difference: f64) -> String {
        match self {
            Self::Points => format!("{:.1} points", difference * 100.0),
            Self::PartOf(whole) if whole > 0.0 => format!("{:.1}%", difference / whole * 100.0),
            // Nothing is a part of a baseline that was free.
            Self::PartOf(_) => format!("${:.6}", difference / 1e12),
        }
    }
}

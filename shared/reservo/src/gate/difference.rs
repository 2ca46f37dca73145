//! Whether a difference between two samples is more than noise.

use super::RuleStatus;
use super::noise::Sample;
use super::worst_case::REPAIR;

/// Chance alone goes this many standard errors the wrong way about once in 740 comparisons.
const STANDARD_ERRORS: f64 = 3.0;
/// With more noise than these, a comparison would miss a change that anyone would call serious.
const MAX_NOISE_OF_SHARE: f64 = 0.15;
const MAX_NOISE_OF_AMOUNT: f64 = 0.30;

/// How much worse a figure is than the baseline's, and the samples that say so.
pub(super) struct Difference<'a> {
    pub worse_by: f64,
    /// How much more than that the lost events of both sides could hide.
    pub margin: f64,
    pub tolerance: f64,
    pub samples: [&'a Sample; 2],
    pub scale: Scale,
}

impl Difference<'_> {
    /// `explain` is told how much worse the figure may be.
    pub(super) fn judge(
        &self,
        min_sample: usize,
        explain: impl FnOnce(f64) -> String,
    ) -> (RuleStatus, String) {
        let size = self.samples[0].size().min(self.samples[1].size());
        if size < min_sample {
            return (RuleStatus::TooFew, format!("a sample of {size}, and it takes {min_sample}"));
        }
        let noise = STANDARD_ERRORS * self.samples.map(Sample::variance).iter().sum::<f64>().sqrt();
        let allowed = self.tolerance + noise;
        let is_clearly_fine = self.worse_by + self.margin + noise <= self.tolerance;

        if self.worse_by > allowed || allowed.is_nan() {
            (RuleStatus::Broken, explain(allowed))
        } else if self.worse_by + self.margin > allowed {
            let hidden = self.scale.show(self.margin);
            let reason =
                format!("{}, but damaged lines could hide {hidden}: {REPAIR}", explain(allowed));
            (RuleStatus::Unknown, reason)
        } else if noise <= self.scale.max_noise() || is_clearly_fine {
            (RuleStatus::Held, explain(allowed))
        } else {
            (RuleStatus::TooFew, format!("noise could hide {}: add runs", self.scale.show(noise)))
        }
    }
}

/// What a difference is measured in.
#[derive(Clone, Copy)]
pub(super) enum Scale {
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

    pub(super) fn show(self, difference: f64) -> String {
        match self {
            Self::Points => format!("{:.1} points", difference * 100.0),
            Self::PartOf(whole) if whole > 0.0 => format!("{:.1}%", difference / whole * 100.0),
            // Nothing is a part of a baseline that was free.
            Self::PartOf(_) => format!("${:.6}", difference / 1e12),
        }
    }
}

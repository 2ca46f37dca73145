//! A proportion that remembers its counts.

use std::fmt;
use std::ops::Add;

/// So many out of so many. Keeping both lets rates add up rightly, and tells "none" from "no data".
///
/// ```
/// use reservo::signals::Rate;
///
/// assert_eq!((Rate::new(1, 1) + Rate::new(0, 9)).to_string(), "10.0% (1/10)");
/// assert_eq!(Rate::new(0, 0).value(), None);
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rate {
    /// How many.
    pub count: u64,
    /// Out of how many.
    pub total: u64,
}

impl Rate {
    /// `count` out of `total`.
    pub fn new(count: u64, total: u64) -> Self {
        Self { count, total }
    }

    /// The share of `flags` that are true.
    pub fn of(flags: impl IntoIterator<Item = bool>) -> Self {
        flags.into_iter().map(|flag| Self::new(flag.into(), 1)).sum()
    }

    /// From 0 to 1, or `None` when there was nothing to count.
    pub fn value(self) -> Option<f64> {
        (self.total > 0).then(|| self.count as f64 / self.total as f64)
    }

    /// A percentage with one decimal. It is 0% or 100% only when that is exactly so.
    pub fn percent(self) -> String {
        match self.value().map(|value| value * 100.0) {
            None => "no data".to_owned(),
            Some(percent) if percent < 0.05 && self.count > 0 => "<0.1%".to_owned(),
            Some(percent) if percent >= 99.95 && self.count < self.total => ">99.9%".to_owned(),
            Some(percent) => format!("{percent:.1}%"),
        }
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{} ({}/{})", self.percent(), self.count, self.total))
    }
}

impl Add for Rate {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.count + other.count, self.total + other.total)
    }
}

sum_by_adding!(Rate);

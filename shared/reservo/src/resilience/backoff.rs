//! How long to wait before each retry.

use std::time::Duration;

use super::SettingError;

/// Waits that grow by a factor, up to a cap.
///
/// ```
/// use reservo::resilience::Backoff;
/// use std::time::Duration;
///
/// let backoff = Backoff::new(Duration::from_millis(100), 2.0, Duration::from_secs(1))?;
/// let waits = [1, 2, 3, 4, 5, u32::MAX].map(|attempt| backoff.ceiling(attempt).as_millis());
/// assert_eq!(waits, [100, 200, 400, 800, 1000, 1000]);
/// # Ok::<(), reservo::resilience::SettingError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Backoff {
    base: Duration,
    factor: f64,
    cap: Duration,
    jitter: Jitter,
}

/// How much of a wait is left to chance, so that callers who failed together come back apart.
///
/// Jitter only ever takes away. Added on top, it would break the cap.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Jitter {
    /// None of it.
    None,
    /// Its last quarter, as Anthropic's and OpenAI's clients have it.
    Quarter,
    /// Its second half.
    Equal,
    /// All of it.
    Full,
}

impl Backoff {
    /// Waits `base` first, then `factor` times longer each time, and never more than `cap`.
    /// It has no jitter yet.
    pub fn new(base: Duration, factor: f64, cap: Duration) -> Result<Self, SettingError> {
        if !factor.is_finite() || factor < 1.0 {
            return Err(SettingError::Factor(factor));
        }
        if cap < base {
            return Err(SettingError::CapBelowBase { base, cap });
        }
        Ok(Self { base, factor, cap, jitter: Jitter::None })
    }

    /// Sets how much of each wait is left to chance.
    pub fn jitter(self, jitter: Jitter) -> Self {
        Self { jitter, ..self }
    }

    /// The longest wait after attempt number `attempt`, from 1.
    pub fn ceiling(&self, attempt: u32) -> Duration {
        if self.base.is_zero() {
            return Duration::ZERO;
        }
        // Floats grow to infinity where whole numbers would overflow, and infinity is over the cap.
        let steps = i32::try_from(attempt.saturating_sub(1)).unwrap_or(i32::MAX);
        let seconds = self.base.as_secs_f64() * self.factor.powi(steps);
        Duration::try_from_secs_f64(seconds).map_or(self.cap, |wait| wait.min(self.cap))
    }

    /// Draws the wait after attempt number `attempt`: its [ceiling](Self::ceiling), less jitter.
    pub fn wait(&self, attempt: u32, rng: &mut fastrand::Rng) -> Duration {
        let ceiling = self.ceiling(attempt);
        let left_to_chance = match self.jitter {
            Jitter::None => Duration::ZERO,
            Jitter::Quarter => ceiling / 4,
            Jitter::Equal => ceiling / 2,
            Jitter::Full => ceiling,
        };
        // In whole milliseconds, so that the log has the wait exactly.
        match u64::try_from(left_to_chance.as_millis()).unwrap_or(u64::MAX) {
            0 => ceiling,
            ms => ceiling - Duration::from_millis(rng.u64(0..ms)),
        }
    }
}

impl Default for Backoff {
    /// 100 ms, doubled each time up to 2 s, with no jitter.
    fn default() -> Self {
        Self {
            base: Duration::from_millis(100),
            factor: 2.0,
            cap: Duration::from_secs(2),
            jitter: Jitter::None,
        }
    }
}

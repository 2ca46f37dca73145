//! Time, passed in: a real clock for production and a fake one for lessons and tests.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub use jiff::Timestamp;

/// Tells the time and waits.
pub trait Clock: Send + Sync {
    /// The date and time, for logs and for state that processes share. It can step backwards.
    fn now(&self) -> Timestamp;

    /// The time since this clock was made, for latencies and deadlines. It never steps back.
    fn uptime(&self) -> Duration;

    /// Lets `duration` pass.
    fn sleep(&self, duration: Duration);

    /// What the jitter of retries is drawn from, in place of the run's random id. A simulation gives
    /// one, so that it plays the same way every time.
    fn jitter_seed(&self) -> Option<u64> {
        None
    }
}

/// The machine's clock. Sleeping on it really waits.
#[derive(Debug)]
pub struct SystemClock {
    made: Instant,
}

impl SystemClock {
    /// A clock whose uptime starts now.
    pub fn new() -> Self {
        Self { made: Instant::now() }
    }
}

impl Default for SystemClock {
    fn default() -> Self {
        Self::new()
    }
}

impl Clock for SystemClock {
    #[expect(clippy::disallowed_methods, reason = "the one place that reads the real time")]
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn uptime(&self) -> Duration {
        self.made.elapsed()
    }

    fn sleep(&self, duration: Duration) {
        std::thread::sleep(duration);
    }
}

/// A clock that moves only when someone sleeps on it, and then at once.
///
/// ```
/// use reservo::clock::{Clock, FakeClock};
/// use std::time::Duration;
///
/// let clock = FakeClock::new();
/// clock.sleep(Duration::from_secs(3600));
/// assert_eq!(clock.now().to_string(), "2026-12-22T22:00:00Z");
/// ```
#[derive(Debug)]
pub struct FakeClock {
    reading: Mutex<Reading>,
}

#[derive(Debug)]
struct Reading {
    now: Timestamp,
    uptime: Duration,
}

impl FakeClock {
    /// Where a new fake clock stands: Tuesday 22 December 2026, 21:00 UTC.
    pub const START: Timestamp = Timestamp::constant(1_797_973_200, 0);

    /// A clock that stands at [`FakeClock::START`].
    pub fn new() -> Self {
        Self::at(Self::START)
    }

    /// A clock that stands at `now`.
    pub fn at(now: Timestamp) -> Self {
        let uptime = Duration::ZERO;
        Self { reading: Mutex::new(Reading { now, uptime }) }
    }

    /// Steps the date and leaves the uptime alone, as a correction of a machine's clock does.
    pub fn set(&self, now: Timestamp) {
        self.reading().now = now;
    }

    fn reading(&self) -> MutexGuard<'_, Reading> {
        self.reading.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for FakeClock {
    fn default() -> Self {
        Self::new()
    }
}

impl Clock for FakeClock {
    fn now(&self) -> Timestamp {
        self.reading().now
    }

    fn uptime(&self) -> Duration {
        self.reading().uptime
    }

    fn sleep(&self, duration: Duration) {
        let mut reading = self.reading();
        reading.now = later(reading.now, duration);
        reading.uptime = reading.uptime.saturating_add(duration);
    }
}

/// The moment `duration` after `moment`, or the last one that can be written.
pub fn later(moment: Timestamp, duration: Duration) -> Timestamp {
    moment.checked_add(duration).unwrap_or(Timestamp::MAX)
}

/// A duration as the log keeps it: in milliseconds, to the nearest.
pub fn millis(duration: Duration) -> u64 {
    u64::try_from((duration.as_micros() + 500) / 1000).unwrap_or(u64::MAX)
}

//! Wrappers that make any tool slow or broken, for lessons and for testing your own agent.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde_json::Value;

use crate::agent::{Context, Tool, ToolError, ToolSpec};
use crate::clock::Timestamp;

/// Makes a tool take time on the run's clock: none for real on a fake one.
///
/// The tool does its work at once, and the answer is what takes long. So a call that runs into
/// the deadline has had its effect, and the caller cannot know.
pub struct Slow<T> {
    tool: T,
    latency: Box<dyn Fn() -> Duration + Send + Sync>,
}

impl<T: Tool> Slow<T> {
    /// Every call takes `latency`.
    pub fn new(tool: T, latency: Duration) -> Self {
        Self { tool, latency: Box::new(move || latency) }
    }

    /// Nine calls in ten take within 30% of `typical`, nine in a hundred up to 4 times it, and the
    /// rest up to 12 times.
    pub fn long_tailed(tool: T, typical: Duration, seed: u64) -> Self {
        let rng = Mutex::new(fastrand::Rng::with_seed(seed));
        let draw =
            move || long_tail(typical, &mut rng.lock().unwrap_or_else(PoisonError::into_inner));
        Self { tool, latency: Box::new(draw) }
    }
}

impl<T: Tool> Tool for Slow<T> {
    fn spec(&self) -> &ToolSpec {
        self.tool.spec()
    }

    fn call(&self, input: &Value, context: &Context) -> Result<Value, ToolError> {
        let answer = self.tool.call(input, context);
        let latency = (self.latency)();
        if context.time_left().is_some_and(|left| left < latency) {
            return Err(time_out(context, latency));
        }
        context.clock().sleep(latency);
        answer
    }
}

/// Draws a latency in whole milliseconds, as [`Slow::long_tailed`] describes.
pub(crate) fn long_tail(typical: Duration, rng: &mut fastrand::Rng) -> Duration {
    // Whole numbers only: floating-point logarithms differ between platforms, and lessons may not.
    let percent = match rng.u32(0..100) {
        0..90 => rng.u64(70..=130),
        90..99 => rng.u64(131..=400),
        _ => rng.u64(401..=1200),
    };
    Duration::from_millis(crate::clock::millis(typical).saturating_mul(percent) / 100)
}

/// Fails a tool's first calls, counted across runs, and lets the rest through.
pub struct FailFirst<T> {
    tool: T,
    failures: u64,
    error: fn(u64) -> ToolError,
    calls: AtomicU64,
}

impl<T: Tool> FailFirst<T> {
    /// The first `failures` calls fail with what `error` makes of their number, from 1.
    pub fn new(tool: T, failures: u64, error: fn(u64) -> ToolError) -> Self {
        Self { tool, failures, error, calls: AtomicU64::new(0) }
    }

    /// How many calls have arrived, failed or not.
    pub fn calls(&self) -> u64 {
        self.calls.load(Ordering::Relaxed)
    }

    /// How many of them failed here.
    pub fn failed_calls(&self) -> u64 {
        self.calls().min(self.failures)
    }
}

impl<T: Tool> Tool for FailFirst<T> {
    fn spec(&self) -> &ToolSpec {
        self.tool.spec()
    }

    fn call(&self, input: &Value, context: &Context) -> Result<Value, ToolError> {
        let number = self.calls.fetch_add(1, Ordering::Relaxed) + 1;
        if number <= self.failures {
            return Err((self.error)(number));
        }
        self.tool.call(input, context)
    }
}

/// What goes wrong during an [`Outage`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// No call gets through. Each fails as [`ToolError::Transient`].
    Down {
        /// How long a caller waits to find out.
        wait: Duration,
    },
    /// Every call takes effect, and some then fail as [`ToolError::OutcomeUnknown`].
    LostReply {
        /// How many in a hundred.
        percent: u8,
        /// How long a caller waits before it gives up.
        wait: Duration,
    },
}

/// Gives a tool a fault for a stretch of time, by the run's clock.
///
/// ```
/// use reservo::agent::{Context, Tool};
/// use reservo::clock::{FakeClock, later};
/// use reservo::fault::{Fault, Outage};
/// use reservo::rooms::{self, MemoryBookings};
/// use std::time::Duration;
///
/// let minute = Duration::from_secs(60);
/// let list_rooms = rooms::tools(MemoryBookings::shared()).get("list_rooms")?.clone();
/// let during = FakeClock::START..later(FakeClock::START, minute);
/// let tool = Outage::new(list_rooms, during, Fault::Down { wait: Duration::ZERO });
///
/// let (input, context) = (serde_json::json!({}), Context::simulated());
/// assert!(tool.call(&input, &context).is_err());
/// context.clock().sleep(minute);
/// assert!(tool.call(&input, &context).is_ok());
/// # Ok::<(), reservo::agent::UnknownTool>(())
/// ```
pub struct Outage<T> {
    tool: T,
    during: Range<Timestamp>,
    fault: Fault,
    rng: Mutex<fastrand::Rng>,
    failed_calls: AtomicU64,
}

impl<T: Tool> Outage<T> {
    /// Calls that start `during` this stretch meet `fault`.
    pub fn new(tool: T, during: Range<Timestamp>, fault: Fault) -> Self {
        let rng = Mutex::new(fastrand::Rng::with_seed(0));
        Self { tool, during, fault, rng, failed_calls: AtomicU64::new(0) }
    }

    /// Sets the seed that decides which replies are lost.
    pub fn seed(self, seed: u64) -> Self {
        Self { rng: Mutex::new(fastrand::Rng::with_seed(seed)), ..self }
    }

    /// How many calls have failed here.
    pub fn failed_calls(&self) -> u64 {
        self.failed_calls.load(Ordering::Relaxed)
    }

    fn happens(&self, percent: u8) -> bool {
        self.rng.lock().unwrap_or_else(PoisonError::into_inner).u8(0..100) < percent
    }
}

impl<T: Tool> Tool for Outage<T> {
    fn spec(&self) -> &ToolSpec {
        self.tool.spec()
    }

    fn call(&self, input: &Value, context: &Context) -> Result<Value, ToolError> {
        let is_on = self.during.contains(&context.clock().now());
        let error = match self.fault {
            Fault::Down { wait } if is_on => {
                wait_at_most(context, wait);
                ToolError::transient("could not connect")
            }
            Fault::LostReply { percent, wait } if is_on && self.happens(percent) => {
                let _lost = self.tool.call(input, context);
                time_out(context, wait)
            }
            _ => return self.tool.call(input, context),
        };
        self.failed_calls.fetch_add(1, Ordering::Relaxed);
        Err(error)
    }
}

fn time_out(context: &Context, patience: Duration) -> ToolError {
    let waited = wait_at_most(context, patience);
    ToolError::OutcomeUnknown(format!("no reply after {} ms", waited.as_millis()))
}

/// Waits for `patience`, or until the deadline if that comes first.
fn wait_at_most(context: &Context, patience: Duration) -> Duration {
    let wait = context.time_left().map_or(patience, |left| left.min(patience));
    context.clock().sleep(wait);
    wait
}

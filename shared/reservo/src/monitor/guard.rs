//! A run that has begun, and whose end is logged however it comes.

use std::sync::Arc;
use std::time::Duration;

use crate::agent::Context;
use crate::clock::millis;
use crate::cost::PriceList;
use crate::log::{Event, MemorySink, RunFinished, Status};
use crate::outcome::Verdict;
use crate::signals::Signals;

/// A run in progress: see [`Task::begin`](crate::Task::begin).
///
/// An async task is cancelled by being dropped, at any `.await`. So a guard that is dropped before
/// [`finish`](Self::finish) logs its run as `cancelled`. A panic leaves the run unfinished, as if
/// the process had been killed.
///
/// ```
/// use reservo::Monitor;
/// use reservo::log::{MemorySink, Trail};
///
/// let log = MemorySink::shared();
/// drop(Monitor::simulated().sink(log.clone()).task("Hello").begin());
///
/// let trail = &Trail::split(log.events())[0];
/// assert_eq!(trail.finished().map(|end| end.status.to_string()).as_deref(), Some("cancelled"));
/// ```
#[must_use = "dropping it logs the run as cancelled"]
pub struct RunGuard {
    context: Context,
    without_deadline: Context,
    started: Duration,
    memory: Arc<MemorySink>,
    prices: Arc<PriceList>,
    has_ended: bool,
}

impl RunGuard {
    pub(super) fn new(
        without_deadline: Context,
        timeout: Option<Duration>,
        memory: Arc<MemorySink>,
        prices: Arc<PriceList>,
    ) -> Self {
        let context = match timeout {
            Some(timeout) => without_deadline.clone().with_timeout(timeout),
            None => without_deadline.clone(),
        };
        let started = context.clock().uptime();
        Self { context, without_deadline, started, memory, prices, has_ended: false }
    }

    /// The run's id, deadline and log.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Logs how the run ended and, if it was checked, its verdict. It gives the run's signals.
    pub fn finish(mut self, status: Status, verdict: Option<&Verdict>) -> Signals {
        self.end(status, self.elapsed(), verdict).1
    }

    pub(super) fn context_without_deadline(&self) -> &Context {
        &self.without_deadline
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.context.clock().uptime().saturating_sub(self.started)
    }

    pub(super) fn end(
        &mut self,
        status: Status,
        latency: Duration,
        verdict: Option<&Verdict>,
    ) -> (Vec<Event>, Signals) {
        self.has_ended = true;
        self.context.record(RunFinished {
            status,
            latency_ms: Some(millis(latency)),
            outcome: verdict.map(Verdict::outcome),
            unknown_outcome: None,
            outcome_code: verdict.map(|verdict| verdict.code().to_owned()),
        });
        let events = self.memory.take();
        let signals = Signals::of(&events, self.prices.clone());
        (events, signals)
    }
}

impl Drop for RunGuard {
    fn drop(&mut self) {
        if !self.has_ended && !std::thread::panicking() {
            self.end(Status::Other("cancelled".to_owned()), self.elapsed(), None);
        }
    }
}

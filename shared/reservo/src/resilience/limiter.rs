//! A rate limit that all runs share, and a model behind it.

use std::sync::Arc;
use std::time::Duration;

use super::rate_limit::{RateLimitState, Taken};
use super::store::Storage;
use super::{RateLimit, SharedStore};
use crate::agent::{Context, Model, ModelError, Reply, Request};
use crate::clock::millis;
use crate::log::Paced;
use crate::values::Usage;

/// One model's [`RateLimit`], for all runs and threads. [`Limited`] puts it before a model.
///
/// To look and to take are one atomic step, so two callers never get the same allowance. Each is
/// given its place in the queue at once, and waits with no lock held.
///
/// ```
/// use reservo::agent::Context;
/// use reservo::resilience::{RateLimit, RateLimiter};
///
/// let limiter = RateLimiter::new("my-model", RateLimit::per_minute(None, Some(6000))?);
/// let context = Context::simulated();
/// assert_eq!(limiter.reserve(6000, &context)?.wait().as_secs(), 0);
/// assert_eq!(limiter.reserve(1000, &context)?.wait().as_secs(), 10);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct RateLimiter {
    model: String,
    limit: RateLimit,
    storage: Storage<RateLimitState>,
}

impl RateLimiter {
    /// Full buckets for the model with this id.
    pub fn new(model: &str, limit: RateLimit) -> Self {
        Self { model: model.to_owned(), limit, storage: Storage::default() }
    }

    /// Keeps its state in `store`, in common with every limiter there of the same model.
    pub fn store(self, store: SharedStore) -> Self {
        Self { storage: Storage::Shared(store), ..self }
    }

    /// Takes one request and an estimate of its tokens. It does not sleep: the caller
    /// [waits](Reservation::wait).
    ///
    /// # Errors
    ///
    /// [`ModelError::RateLimited`] if the wait would pass the limit's longest or the run's deadline,
    /// and [`ModelError::TooLong`] for more than a minute's tokens. Nothing is taken then.
    pub fn reserve(&self, tokens: u64, context: &Context) -> Result<Reservation<'_>, ModelError> {
        if let Some(budget) = self.limit.tokens.filter(|&per_minute| tokens > per_minute) {
            return Err(ModelError::TooLong { tokens, budget });
        }
        let longest = self.limit.longest_wait;
        // A wait that ends at the deadline leaves no time to ask.
        let before_deadline = |left: Duration| left.saturating_sub(Duration::from_nanos(1));
        let patience =
            context.time_left().map_or(longest, |left| before_deadline(left).min(longest));
        let clock = context.clock();
        match self.step(context, |state| state.reserve(&self.limit, tokens, patience, clock.now()))
        {
            Ok(taken) => Ok(Reservation { limiter: self, taken }),
            Err(wait) => Err(ModelError::RateLimited { model: self.model.clone(), wait }),
        }
    }

    fn step<R>(&self, context: &Context, rule: impl Fn(&mut RateLimitState) -> R) -> R {
        self.storage.update(|| format!("rate-limit:{}", self.model), context.clock(), rule)
    }
}

/// A place in the queue. If it is never settled, its estimate stands.
#[derive(Debug)]
#[must_use = "wait for it before the request is sent"]
pub struct Reservation<'a> {
    limiter: &'a RateLimiter,
    taken: Taken,
}

impl Reservation<'_> {
    /// How long to wait before the request is sent.
    pub fn wait(&self) -> Duration {
        self.taken.wait
    }

    /// Gives back what the estimate had over `usage`, or takes what it lacked from those who follow.
    /// It gives back nothing that has already dripped in again, and moves nobody up the queue.
    pub fn settle(self, usage: Usage, context: &Context) {
        let limit = &self.limiter.limit;
        let (used, clock) = (limit.counted(usage), context.clock());
        self.limiter.step(context, |state| state.settle(limit, self.taken, used, clock.now()));
    }
}

/// Waits for a [`RateLimiter`] before each request. Put it inside [`Retry`](super::Retry): every
/// attempt counts at the provider.
///
/// A request that fails keeps its estimate, since some providers count it.
#[derive(Debug, Clone)]
pub struct Limited<M> {
    model: M,
    limiter: Arc<RateLimiter>,
    expected_output: u64,
}

impl<M: Model> Limited<M> {
    /// Puts `model` behind `limiter`. Build that once: a limiter made for each run limits nothing.
    /// Each request reserves [what it reads](Request::estimated_tokens), and `expected_output`.
    pub fn new(model: M, limiter: Arc<RateLimiter>, expected_output: u64) -> Self {
        Self { model, limiter, expected_output }
    }
}

impl<M: Model> Model for Limited<M> {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        let estimate = request.estimated_tokens().saturating_add(self.expected_output);
        let reservation = self.limiter.reserve(estimate, context)?;
        if !reservation.wait().is_zero() {
            context.record(Paced::new(&self.limiter.model, millis(reservation.wait())));
            context.clock().sleep(reservation.wait());
        }
        let reply = self.model.reply(request, context)?;
        if let Some(usage) = reply.usage {
            reservation.settle(usage, context);
        }
        Ok(reply)
    }

    fn id(&self) -> &str {
        self.model.id()
    }
}

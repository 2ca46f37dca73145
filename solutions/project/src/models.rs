//! The way to a model: paced, retried, with another behind it, and within a budget.

use std::sync::Arc;

use nexo::Settings;
use reservo::ModelExt;
use reservo::agent::Model;
use reservo::resilience::{
    Breaker, BreakerPolicy, RateLimit, RateLimiter, RetryAfter, RetryPolicy, SettingError,
};

/// What all runs share. The clients themselves are made for each run.
pub struct Models {
    limiter: Arc<RateLimiter>,
    breaker: Arc<Breaker>,
    first_wait: Arc<RetryAfter>,
    second_wait: Arc<RetryAfter>,
}

impl Models {
    pub fn new(settings: &Settings) -> Result<Self, SettingError> {
        let limit = RateLimit::per_minute(Some(settings.requests_per_minute), None)?;
        let policy = BreakerPolicy::default().probe_lease(settings.deadline)?;
        let wait = |id| Arc::new(RetryAfter::new(id).longest_wait(settings.deadline));
        Ok(Self {
            limiter: Arc::new(RateLimiter::new(&settings.model, limit)),
            breaker: Arc::new(Breaker::for_model(&settings.model, policy)),
            first_wait: wait(&settings.model),
            second_wait: wait(&settings.fallback_model),
        })
    }

    /// The fallback is chosen turn by turn. To run the whole email again on it would ask for the
    /// charge again, and spend the time twice.
    pub fn for_a_run(&self, settings: &Settings) -> impl Model {
        let first = (settings.provider)(&settings.model);
        let second = (settings.provider)(&settings.fallback_model)
            .with_retry_after(self.second_wait.clone());
        // The deadline alone says which `Retry-After` is too long.
        let retries = RetryPolicy::default().longest_hint(settings.deadline);
        first
            // p6, these five. The provider limits no tokens, so none are expected.
            .with_rate_limit(self.limiter.clone(), 0)
            .with_retry_after(self.first_wait.clone())
            .with_breaker(self.breaker.clone())
            .with_retries(retries)
            .with_fallback(second.with_retries(retries))
            // p1: a panic ends this run, in the log too, and nothing else.
            .catch_panic()
            // p2: a budget that stops once the money is gone is one call late, so it looks ahead.
            .with_budget(settings.budget, settings.prices.clone())
            .looking_ahead(&settings.model, settings.max_output)
            // p6: either model may take the next turn.
            .looking_ahead(&settings.fallback_model, settings.max_output)
    }
}

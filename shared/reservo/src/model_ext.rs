//! Chaining the wrappers of a model.

use std::sync::Arc;

use crate::agent::Model;
use crate::cost::{Budget, Money, PriceList};
use crate::history::{LoopGuard, Trimmed};
use crate::resilience::{
    Breaker, CatchPanic, Deferred, Fallback, Guarded, Limited, RateLimiter, Retry, RetryAfter,
    RetryPolicy,
};

/// Wraps any model, a line at a time. Each method wraps all that comes before it, so use them in
/// this order, and leave out what you do not need:
///
/// | Method | Why it comes here |
/// |---|---|
/// | [`with_retry_after`](Self::with_retry_after) | It sees the provider's own error, and the last moment before a request goes |
/// | [`with_rate_limit`](Self::with_rate_limit) | The provider counts every attempt |
/// | [`with_breaker`](Self::with_breaker) | It sees each attempt, and refuses one before it waits for the limiter |
/// | [`with_retries`](Self::with_retries) | An open breaker ends them at once |
/// | [`with_fallback`](Self::with_fallback) | The second model is asked once the first has had its tries |
/// | [`with_trimming`](Self::with_trimming) | Both models get the shorter history |
/// | [`with_loop_guard`](Self::with_loop_guard) | It sees the turns that were trimmed |
/// | [`catch_panic`](Self::catch_panic) | A panic in any of those ends the run, and not the thread |
/// | [`with_budget`](Self::with_budget) | It counts what either model spends |
///
/// Build the chain for each run. Build the limiter and the breaker once, and share them.
///
/// ```
/// use reservo::ModelExt;
/// use reservo::agent::{Agent, Context, ScriptedModel, Toolbox};
/// use reservo::cost::PriceList;
/// use reservo::resilience::{Breaker, BreakerPolicy, RetryPolicy};
/// use std::sync::Arc;
///
/// # let [first, second] = ["Hola", "Buenas"].map(|text| ScriptedModel::new().say(text));
/// let breaker = Arc::new(Breaker::for_model("large", BreakerPolicy::default()));
///
/// let mut model = first
///     .with_breaker(breaker.clone())
///     .with_retries(RetryPolicy::default())
///     .with_fallback(second)
///     .with_budget("0.05".parse()?, PriceList::course());
/// let answer = Agent::new(Toolbox::new()).run("Hola", &mut model, &Context::simulated())?;
/// assert_eq!(answer.text(), "Hola");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait ModelExt: Model + Sized {
    /// Keeps to a `Retry-After` that any run was given.
    fn with_retry_after(self, shared: impl Into<Arc<RetryAfter>>) -> Deferred<Self> {
        Deferred::new(self, shared)
    }

    /// Waits for `limiter` before each request, which reserves its input and `expected_output` tokens.
    fn with_rate_limit(self, limiter: Arc<RateLimiter>, expected_output: u64) -> Limited<Self> {
        Limited::new(self, limiter, expected_output)
    }

    /// Leaves the model alone while `breaker` is open.
    fn with_breaker(self, breaker: impl Into<Arc<Breaker>>) -> Guarded<Self> {
        Guarded::new(self, breaker)
    }

    /// Asks again after a transient error.
    fn with_retries(self, policy: RetryPolicy) -> Retry<Self> {
        Retry::new(self, policy)
    }

    /// Asks `second` for any turn at which this model is unavailable.
    fn with_fallback<M: Model>(self, second: M) -> Fallback<Self, M> {
        Fallback::new(self, second)
    }

    /// Leaves the oldest exchanges out of a request of over `tokens`.
    fn with_trimming(self, tokens: u64) -> Trimmed<Self> {
        Trimmed::new(self, tokens)
    }

    /// Stops a run that goes round in a circle.
    fn with_loop_guard(self) -> LoopGuard<Self> {
        LoopGuard::new(self)
    }

    /// Turns a panic into an error.
    fn catch_panic(self) -> CatchPanic<Self> {
        CatchPanic::new(self)
    }

    /// Refuses the next call once the run has spent `limit`.
    fn with_budget(self, limit: Money, prices: PriceList) -> Budget<Self> {
        Budget::new(self, limit, prices)
    }

    /// Hides the chain's type, so that a link can depend on a setting.
    fn boxed<'a>(self) -> Box<dyn Model + 'a>
    where
        Self: 'a,
    {
        Box::new(self)
    }
}

impl<M: Model> ModelExt for M {}

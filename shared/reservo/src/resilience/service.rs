//! Retries and a breaker for a read that your own code makes.

use std::sync::Arc;
use std::time::Duration;

use super::guarded::guard;
use super::{Breaker, RetryPolicy};
use crate::agent::{Context, ToolError};

/// Something that your own code reads from, and the model is not offered. A clone shares its breaker.
///
/// ```
/// use reservo::agent::{Context, ToolError};
/// use reservo::resilience::Resilience;
///
/// let ledger = Resilience::simulated().service("ledger");
/// let context = Context::simulated();
/// let down = |_: &Context| Err::<u64, _>(ToolError::transient("connection refused"));
/// assert!(matches!(ledger.read(&context, down), Err(ToolError::Tripped { .. })));
/// assert!(matches!(ledger.read(&context, down), Err(ToolError::CircuitOpen { .. })));
/// ```
#[derive(Debug, Clone)]
pub struct Service {
    pub(super) name: String,
    pub(super) retry: RetryPolicy,
    pub(super) breaker: Option<Arc<Breaker>>,
    pub(super) timeout: Duration,
}

impl Service {
    /// Makes a read, which is safe to repeat. Nothing interrupts an attempt, so give your client
    /// the [time that is left](Context::time_left) in its context.
    pub fn read<T>(
        &self,
        context: &Context,
        read: impl Fn(&Context) -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        self.retry.call(&self.name, true, context, |context| {
            if context.is_out_of_time() {
                return Err(ToolError::OutOfTime);
            }
            let attempt = || read(&context.clone().with_timeout(self.timeout));
            match &self.breaker {
                Some(breaker) => guard(breaker, context, attempt),
                None => attempt(),
            }
        })
    }
}

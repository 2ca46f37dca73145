//! Where breakers keep a state that they share, and what they do when that place fails.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::BreakerState;
use crate::clock::{Clock, Timestamp, later};

/// How long a store that failed is left alone, so that not every call waits for it to time out.
const RETRY_INTERVAL: Duration = Duration::from_secs(10);

/// Keeps a [`BreakerState`] for each tool, by name.
pub trait BreakerStore: Send + Sync {
    /// Loads `tool`'s state, or the default if there is none, lets `change` edit it, and saves it,
    /// all as one atomic step. A state that `change` left as it was need not be saved.
    ///
    /// `change` is quick and has no other effect, so a store may run it in a transaction, or run
    /// it again on a fresh state after a compare-and-set was lost. Its last run is what counts.
    fn update(
        &self,
        tool: &str,
        change: &mut dyn FnMut(&mut BreakerState),
    ) -> Result<(), BreakerStoreError>;
}

impl<S: BreakerStore + ?Sized> BreakerStore for Arc<S> {
    fn update(
        &self,
        tool: &str,
        change: &mut dyn FnMut(&mut BreakerState),
    ) -> Result<(), BreakerStoreError> {
        (**self).update(tool, change)
    }
}

/// Why a store could not be read or written. Its text, which should name the store, goes into
/// the warning.
pub type BreakerStoreError = Box<dyn std::error::Error + Send + Sync>;

/// States that last as long as the process.
#[derive(Debug, Default)]
pub struct MemoryBreakerStore {
    states: Mutex<HashMap<String, BreakerState>>,
}

impl BreakerStore for MemoryBreakerStore {
    fn update(
        &self,
        tool: &str,
        change: &mut dyn FnMut(&mut BreakerState),
    ) -> Result<(), BreakerStoreError> {
        let mut states = self.states.lock().unwrap_or_else(PoisonError::into_inner);
        change(states.entry(tool.to_owned()).or_default());
        Ok(())
    }
}

/// A [`BreakerStore`] as breakers use it. A clone is the same store.
///
/// A store that fails never fails a call. There is one warning an outage, the breakers go on from the last
/// state that this process saw, and the store is tried again every 10 s.
///
/// ```
/// use reservo::agent::Context;
/// use reservo::resilience::{Breaker, BreakerPolicy, MemoryBreakerStore, SharedStore};
///
/// let store = SharedStore::new(MemoryBreakerStore::default());
/// let breaker = || Breaker::new("payments", BreakerPolicy::default()).store(store.clone());
///
/// let context = Context::simulated();
/// breaker().admit(&context)?.failed();
/// assert_eq!(breaker().state(&context).streak(), Some(1));
/// # Ok::<(), reservo::agent::ToolError>(())
/// ```
#[derive(Clone)]
pub struct SharedStore {
    store: Arc<dyn BreakerStore>,
    warn: Arc<dyn Fn(&str) + Send + Sync>,
    local: Arc<Mutex<Local>>,
}

#[derive(Default)]
struct Local {
    last_failure: Option<Timestamp>,
    copies: HashMap<String, LocalCopy>,
}

/// The two differ when this process has learnt something that it could not save.
#[derive(Clone, Copy, Default)]
struct LocalCopy {
    stored: BreakerState,
    ours: BreakerState,
}

impl SharedStore {
    /// Shares `store`. Its warning goes to stderr.
    pub fn new(store: impl BreakerStore + 'static) -> Self {
        Self {
            store: Arc::new(store),
            // Not `eprintln!`, which panics if stderr is on the same full disk.
            warn: Arc::new(|warning| drop(writeln!(io::stderr(), "warning: {warning}"))),
            local: Arc::default(),
        }
    }

    /// Sends the warning to `warn` instead.
    pub fn on_warning(self, warn: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { warn: Arc::new(warn), ..self }
    }

    /// Applies `rule` to `tool`'s state: in the store if it works, and here if not.
    pub(super) fn update<R>(
        &self,
        tool: &str,
        clock: &dyn Clock,
        rule: impl Fn(&mut BreakerState) -> R,
    ) -> R {
        let last_failure = self.local().last_failure;
        let is_backing_off =
            last_failure.is_some_and(|at| (at..later(at, RETRY_INTERVAL)).contains(&clock.now()));
        if !is_backing_off {
            match self.update_stored(tool, &rule) {
                Ok(result) => {
                    self.local().last_failure = None;
                    return result;
                }
                Err(error) => self.note_failure(&error, clock.now()),
            }
        }
        rule(&mut self.local().copy(tool).ours)
    }

    fn update_stored<R>(
        &self,
        tool: &str,
        rule: impl Fn(&mut BreakerState) -> R,
    ) -> Result<R, BreakerStoreError> {
        let copy = *self.local().copy(tool);
        let mut last_run = None;
        self.store.update(tool, &mut |state| {
            // If nobody has written since, ours is the latest. Without this, a store that can be
            // read but not written would wipe out every failure that was counted here.
            if *state == copy.stored {
                *state = copy.ours;
            }
            last_run = Some((rule(state), *state));
        })?;
        let (result, state) = last_run.ok_or("it reported success without loading the state")?;
        *self.local().copy(tool) = LocalCopy { stored: state, ours: state };
        Ok(result)
    }

    fn note_failure(&self, error: &BreakerStoreError, now: Timestamp) {
        let is_first = self.local().last_failure.replace(now).is_none();
        if is_first {
            (self.warn)(&format!(
                "cannot use the breaker store: {error}. Calls go on with this process's own \
                 breaker state until the store works again"
            ));
        }
    }

    fn local(&self) -> MutexGuard<'_, Local> {
        self.local.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for SharedStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SharedStore").finish_non_exhaustive()
    }
}

impl Local {
    fn copy(&mut self, tool: &str) -> &mut LocalCopy {
        self.copies.entry(tool.to_owned()).or_default()
    }
}

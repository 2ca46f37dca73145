//! Where breakers and rate limiters keep a state that they share, and what they do when that place fails.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::clock::{Clock, Timestamp, later};

/// How long a store that failed is left alone, so that not every call waits for it to time out.
const RETRY_INTERVAL: Duration = Duration::from_secs(10);

/// Each round that is lost is one that another process won, so this many means a stampede.
const MOST_ROUNDS: u32 = 1000;

/// Keeps a short text under each key: `breaker:TOOL`, `breaker:model:ID`, `rate-limit:ID` or
/// `retry-after:NAME`.
///
/// An update is a read and, if the state changed, a compare-and-set. Nothing is locked in between,
/// so a process that dies or stalls holds nobody up.
pub trait Store: Send + Sync {
    /// The value of `key`, if it has one.
    fn get(&self, key: &str) -> Result<Option<String>, StoreError>;

    /// Sets `key` to `new` if it still has the value `old`, as one atomic step. It says whether it did.
    fn compare_and_set(&self, key: &str, old: Option<&str>, new: &str) -> Result<bool, StoreError>;
}

impl<S: Store + ?Sized> Store for Arc<S> {
    fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        (**self).get(key)
    }

    fn compare_and_set(&self, key: &str, old: Option<&str>, new: &str) -> Result<bool, StoreError> {
        (**self).compare_and_set(key, old, new)
    }
}

/// Why a store could not be read or written. Its text, which should name the store, goes into
/// the warning.
pub type StoreError = Box<dyn std::error::Error + Send + Sync>;

/// A store that lasts as long as the process.
#[derive(Debug, Default)]
pub struct MemoryStore(Mutex<HashMap<String, String>>);

impl Store for MemoryStore {
    fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        Ok(lock(&self.0).get(key).cloned())
    }

    fn compare_and_set(&self, key: &str, old: Option<&str>, new: &str) -> Result<bool, StoreError> {
        let mut values = lock(&self.0);
        let is_unchanged = values.get(key).map(String::as_str) == old;
        if is_unchanged {
            values.insert(key.to_owned(), new.to_owned());
        }
        Ok(is_unchanged)
    }
}

/// A [`Store`] as breakers and rate limiters use it. A clone is the same store.
///
/// A store that fails never fails a call. There is one warning an outage, they go on from the last
/// state that this process saw, and the store is tried again every 10 s.
///
/// ```
/// use reservo::agent::Context;
/// use reservo::resilience::{Breaker, BreakerPolicy, MemoryStore, SharedStore};
///
/// let store = SharedStore::new(MemoryStore::default());
/// let breaker = || Breaker::new("payments", BreakerPolicy::default()).store(store.clone());
///
/// let context = Context::simulated();
/// breaker().admit(&context)?.failed();
/// assert_eq!(breaker().state(&context).streak(), Some(1));
/// # Ok::<(), reservo::agent::ToolError>(())
/// ```
#[derive(Clone)]
pub struct SharedStore {
    store: Arc<dyn Store>,
    warn: Arc<dyn Fn(&str) + Send + Sync>,
    local: Arc<Mutex<Local>>,
}

#[derive(Default)]
struct Local {
    last_failure: Option<Timestamp>,
    copies: HashMap<String, LocalCopy>,
}

/// The two differ when this process has learnt something that it could not save.
#[derive(Clone, Default)]
struct LocalCopy {
    stored: Option<String>,
    ours: Option<String>,
}

/// A breaker's state or a rate limit's. A store keeps it as JSON.
pub(super) trait State: Default + PartialEq + Serialize + DeserializeOwned {}

impl<S: Default + PartialEq + Serialize + DeserializeOwned> State for S {}

impl SharedStore {
    /// Shares `store`. Its warning goes to stderr.
    pub fn new(store: impl Store + 'static) -> Self {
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

    /// Applies `rule` to the state under `key`: in the store if it works, and here if not.
    fn update<S: State, R>(&self, key: &str, clock: &dyn Clock, rule: impl Fn(&mut S) -> R) -> R {
        let last_failure = lock(&self.local).last_failure;
        let is_backing_off =
            last_failure.is_some_and(|at| (at..later(at, RETRY_INTERVAL)).contains(&clock.now()));
        if !is_backing_off {
            match self.update_stored(key, &rule) {
                Ok(result) => return result,
                Err(error) => self.note_failure(&error, clock.now()),
            }
        }
        let mut local = lock(&self.local);
        let ours = &mut local.copies.entry(key.to_owned()).or_default().ours;
        let mut state = parse(ours.as_deref()).unwrap_or_default();
        let result = rule(&mut state);
        *ours = serde_json::to_string(&state).ok();
        result
    }

    fn update_stored<S: State, R>(
        &self,
        key: &str,
        rule: impl Fn(&mut S) -> R,
    ) -> Result<R, StoreError> {
        let copy = lock(&self.local).copies.get(key).cloned().unwrap_or_default();
        for _ in 0..MOST_ROUNDS {
            let mut stored = self.store.get(key)?;
            let before: S = parse(stored.as_deref())
                .map_err(|error| format!("{key} holds no state of ours ({error}); delete it"))?;
            // If nobody has written since, ours is the latest. Without this, a store that can be
            // read but not written would wipe out every failure that was counted here.
            let latest = if stored == copy.stored { &copy.ours } else { &stored };
            let mut state: S = parse(latest.as_deref())?;
            let result = rule(&mut state);
            // Most calls find a healthy tool and change nothing, and so cost a read and no write.
            if state != before {
                let new = serde_json::to_string(&state)?;
                if !self.store.compare_and_set(key, stored.as_deref(), &new)? {
                    continue;
                }
                stored = Some(new);
            }
            let mut local = lock(&self.local);
            local.copies.insert(key.to_owned(), LocalCopy { ours: stored.clone(), stored });
            local.last_failure = None;
            return Ok(result);
        }
        Err(format!("{key} changed {MOST_ROUNDS} times during one update").into())
    }

    fn note_failure(&self, error: &StoreError, now: Timestamp) {
        let is_first = lock(&self.local).last_failure.replace(now).is_none();
        if is_first {
            (self.warn)(&format!(
                "cannot use the breaker store: {error}. Calls go on with this process's own state \
                 until the store works again"
            ));
        }
    }
}

impl fmt::Debug for SharedStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SharedStore").finish_non_exhaustive()
    }
}

/// Where a breaker or a limiter keeps its state.
#[derive(Debug)]
pub(super) enum Storage<S> {
    Local(Mutex<S>),
    Shared(SharedStore),
}

impl<S: State> Storage<S> {
    /// Applies `rule` to the state as one atomic step. It may be run more than once.
    pub fn update<R>(
        &self,
        key: impl FnOnce() -> String,
        clock: &dyn Clock,
        rule: impl Fn(&mut S) -> R,
    ) -> R {
        match self {
            Self::Local(state) => rule(&mut lock(state)),
            Self::Shared(store) => store.update(&key(), clock, rule),
        }
    }
}

impl<S: State> Default for Storage<S> {
    fn default() -> Self {
        Self::Local(Mutex::default())
    }
}

fn parse<S: State>(json: Option<&str>) -> serde_json::Result<S> {
    json.map_or_else(|| Ok(S::default()), serde_json::from_str)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

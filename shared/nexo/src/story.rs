//! What happened, in order, for a person to read.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use reservo::text::clip;

/// The most characters of a line that are kept.
const WIDTH: usize = 150;

/// Clones write to the same story.
#[derive(Clone, Default)]
pub struct Story {
    text: Arc<Mutex<String>>,
    is_muted: Arc<AtomicBool>,
}

impl Story {
    pub fn add(&self, who: &str, what: impl AsRef<str>) {
        if self.is_muted.load(SeqCst) {
            return;
        }
        let line = clip(&format!("{who:8} {}", what.as_ref().replace('\n', " ")), WIDTH);
        lock(&self.text).extend([line.trim_end(), "\n"]);
    }

    pub fn text(&self) -> String {
        lock(&self.text).clone()
    }

    /// Nothing is added while it is muted.
    pub fn set_muted(&self, is_muted: bool) {
        self.is_muted.store(is_muted, SeqCst);
    }
}

/// A desk's panic must not take its world with it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

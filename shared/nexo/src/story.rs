//! What happened, in order, for a person to read.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use reservo::text::clip;

/// The most characters of a line that are kept.
const WIDTH: usize = 150;

/// Clones write to the same story.
#[derive(Clone, Default)]
pub struct Story(Arc<Mutex<String>>);

impl Story {
    pub fn add(&self, who: &str, what: impl AsRef<str>) {
        let line = clip(&format!("{who:8} {}", what.as_ref().replace('\n', " ")), WIDTH);
        lock(&self.0).extend([line.trim_end(), "\n"]);
    }

    pub fn text(&self) -> String {
        lock(&self.0).clone()
    }
}

/// A desk's panic must not take its world with it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

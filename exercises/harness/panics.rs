//! Notices panics where they start. The agent turns a tool's panic into an error result, so
//! waiting for one to unwind out of a case would miss a `todo!()` inside a tool.

use std::sync::{Mutex, PoisonError};

#[derive(Default)]
pub(crate) struct Panic {
    pub(crate) is_todo: bool,
    pub(crate) location: String,
    pub(crate) message: String,
}

/// Shared by all threads, because a tool may run on a worker.
static NOTICED: Mutex<Option<Panic>> = Mutex::new(None);

/// From now on panics are remembered instead of printed: the first `todo!()`, or else the latest.
pub(crate) fn watch() {
    std::panic::set_hook(Box::new(|info| {
        let message = info.payload_as_str().unwrap_or_default();
        let mut noticed = NOTICED.lock().unwrap_or_else(PoisonError::into_inner);
        if !noticed.as_ref().is_some_and(|panic| panic.is_todo) {
            *noticed = Some(Panic {
                is_todo: message.starts_with("not yet implemented"),
                location: info.location().map(ToString::to_string).unwrap_or_default(),
                message: message.to_owned(),
            });
        }
    }));
}

/// The panic noticed since the last call, caught or not.
pub(crate) fn take() -> Option<Panic> {
    NOTICED.lock().unwrap_or_else(PoisonError::into_inner).take()
}

/// Forgets the panic that was noticed, unless it is a `todo!()`. A case that starts over calls it, so
/// that a failure is shown with its own panic only.
pub fn forget_panic() {
    NOTICED.lock().unwrap_or_else(PoisonError::into_inner).take_if(|panic| !panic.is_todo);
}

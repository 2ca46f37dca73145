//! The run log, and what it may keep.

use std::sync::Arc;

use nexo::Settings;
use reservo::Monitor;
use reservo::log::{Content, LogFile};

/// `Monitor::new` gives run ids that no restart will give again.
pub fn monitor(settings: &Settings) -> Monitor {
    let log = LogFile::append(&settings.log).content(content());
    Monitor::new(settings.prices.clone()).clock(settings.clock.clone()).sink(Arc::new(log))
}

/// Support needs the calls' figures, so content is kept. Free text can hold anything, so it goes
/// whole: the customer's in `question`, and the model's in `note`.
///
/// An error is free text too, which is why `billing` passes on the server's code and not its message.
fn content() -> Content {
    Content::kept().redact("question").redact("note").redact("address").redact("card")
}

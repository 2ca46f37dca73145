//! What the terminal shows while a run goes on.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use reservo::log::{Event, EventKind, Sink};

use crate::terminal;
use reservo::text::escape_controls;

/// Says what the run is waiting for, if stderr is a terminal. A local model can take minutes.
#[derive(Clone)]
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
        Self(ProgressBar::new_spinner().with_style(style.expect("the template is valid")))
    }

    /// Shows the spinner, until [`finish`](Self::finish).
    pub fn resume(&self) {
        self.0.reset();
        self.0.enable_steady_tick(Duration::from_millis(100));
    }

    /// Writes warnings above the spinner, and not across it.
    pub fn warn(&self, warning: &str) {
        self.suspend(|| terminal::warn(warning));
    }

    /// Hides the spinner while `talk` has the terminal.
    pub fn suspend<T>(&self, talk: impl FnOnce() -> T) -> T {
        self.0.suspend(talk)
    }

    pub fn warner(&self) -> impl Fn(&str) + Send + Sync + 'static {
        let progress = self.clone();
        move |warning| progress.warn(warning)
    }

    pub fn finish(&self) {
        self.0.disable_steady_tick();
        self.0.finish_and_clear();
    }
}

impl Sink for Progress {
    fn record(&self, event: &Event) {
        let doing = match &event.kind {
            EventKind::RunStarted(_) => "waiting for the model".to_owned(),
            EventKind::ToolUse(call) => format!("running {}", call.tool),
            EventKind::ToolResult(result) => {
                format!("waiting for the model, after {}", result.tool)
            }
            EventKind::Retry(retry) => format!(
                "attempt {} at {} failed; trying again after {} ms",
                retry.attempt,
                retry.tool.as_deref().unwrap_or("the model"),
                retry.wait_ms
            ),
            EventKind::Paced(paced) => format!("waiting {} ms for the rate limit", paced.wait_ms),
            _ => return,
        };
        self.0.set_message(escape_controls(&doing));
    }
}

//! The model's text on the terminal, as it is written.

use std::sync::{Mutex, PoisonError};

use reservo::agent::Delta;

use super::progress::Progress;
use crate::terminal;
use reservo::text::escape_controls;

/// A listener that quotes each line, so that none of the model's can pass for one of ours.
pub fn listener(progress: Progress) -> impl Fn(Delta<'_>) + Send + Sync + 'static {
    let quote = Mutex::new(Quote::default());
    move |delta| {
        let mut quote = quote.lock().unwrap_or_else(PoisonError::into_inner);
        if !quote.is_open {
            progress.finish();
        }
        // The summary is printed to the same place, and reports a failure to write.
        let _ = terminal::print(quote.render(delta));
        if !quote.is_open {
            progress.resume();
        }
    }
}

#[derive(Default)]
struct Quote {
    is_open: bool,
    is_mid_line: bool,
}

impl Quote {
    fn render(&mut self, delta: Delta<'_>) -> String {
        let Delta::Text(text) = delta else {
            let line_end = if std::mem::take(self).is_mid_line { "\n" } else { "" };
            let is_void = delta == Delta::StartOver;
            let notice = if is_void { "The stream broke: disregard the text above.\n" } else { "" };
            return format!("{line_end}{notice}\n");
        };
        self.is_open = true;
        let mut shown = String::new();
        for part in text.split_inclusive('\n') {
            let mark = if self.is_mid_line { "" } else { "> " };
            self.is_mid_line = !part.ends_with('\n');
            let line_end = if self.is_mid_line { "" } else { "\n" };
            shown += &format!(
                "{mark}{}{line_end}",
                escape_controls(part.trim_end_matches(['\r', '\n']))
            );
        }
        shown
    }
}

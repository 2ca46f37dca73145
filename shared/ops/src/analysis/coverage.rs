//! What the input can and cannot say, whichever of its runs are looked at.

use reservo::signals::Rate;

use crate::input::{Folded, Format};

pub struct Coverage {
    pub formats: Vec<&'static str>,
    pub skipped_lines: u64,
    /// The readers' caveats, a sentence each.
    pub notes: Vec<String>,
    /// Response bodies hold calls and never their results, so they cannot say that none failed.
    has_results: bool,
}

impl Coverage {
    pub fn of(folded: &Folded) -> Self {
        Self {
            formats: folded.formats.clone(),
            skipped_lines: folded.skipped_lines,
            notes: folded.notes.clone(),
            has_results: folded.formats != [Format::Responses.name()],
        }
    }

    /// So many failed tool calls out of so many, if the input could have shown a failure.
    pub(super) fn tool_errors(&self, errors: u64, calls: u64) -> Option<Rate> {
        self.has_results.then_some(Rate::new(errors, calls))
    }
}

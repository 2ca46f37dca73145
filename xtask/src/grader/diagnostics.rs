//! What rustc said of a build that failed.

use serde::Deserialize;

use super::{Blame, Outcome, Rejection};
use crate::course::Exercise;
use crate::git::conflict_marker_line;
use crate::terminal::excerpt;

/// rustc's code for a `mod name;` that has no file.
const MODULE_NOT_FOUND: &str = "E0583";

/// The part of a message from rustc that matters here.
#[derive(Deserialize)]
struct Diagnostic {
    level: String,
    message: String,
    code: Option<Code>,
    rendered: String,
    spans: Vec<Span>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Span {
    file_name: String,
    is_primary: bool,
}

/// The outcome of `code`, for which rustc failed with this `output`.
pub fn outcome(exercise: &Exercise, code: &str, output: &str) -> Outcome {
    if let Some(line) = conflict_marker_line(code) {
        return Outcome::Rejected(Rejection::ConflictMarker { line });
    }
    let errors: Vec<Diagnostic> = output
        .lines()
        .filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok())
        .filter(|d| d.level.starts_with("error") && !d.message.starts_with("aborting due to"))
        .collect();
    let in_check = |error: &Diagnostic| {
        let mut spans = error.spans.iter();
        spans.any(|s| s.is_primary && s.file_name.replace('\\', "/") == exercise.check())
    };
    let blame = if errors.iter().all(|error| error.spans.is_empty()) {
        Blame::Unknown
    } else if errors.iter().all(in_check) {
        Blame::Check
    } else {
        Blame::Exercise
    };
    // rustc would advise creating the file, which cannot help.
    let wants_file = |e: &Diagnostic| e.code.as_ref().is_some_and(|c| c.code == MODULE_NOT_FOUND);
    if blame == Blame::Exercise && errors.iter().any(wants_file) {
        return Outcome::Rejected(Rejection::OtherFile);
    }
    let mut messages: Vec<String> = errors.into_iter().map(|e| e.rendered).collect();
    if messages.is_empty() {
        messages.push(excerpt(output, 20));
    }
    Outcome::CompileError { messages, blame }
}

//! What rustc said of a build that failed.

use serde::Deserialize;

use super::{Blame, Outcome, Rejection, Source};
use crate::course::Kind;
use crate::git::conflict_marker_line;
use crate::terminal::excerpt;

/// The file that calls the project's desk.
pub const PROJECT_MAIN: &str = "graded_main.rs";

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

/// The outcome of `source`, for which rustc failed with this `output`.
pub fn outcome(source: &Source, output: &str) -> Outcome {
    for (file, bytes) in source.files() {
        if let Some(line) = conflict_marker_line(&String::from_utf8_lossy(bytes)) {
            return Outcome::Rejected(Rejection::ConflictMarker { file, line });
        }
    }
    let exercise = source.exercise;
    let errors: Vec<Diagnostic> = output
        .lines()
        .filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok())
        .filter(|d| d.level.starts_with("error") && !d.message.starts_with("aborting due to"))
        .collect();
    let in_check = |error: &Diagnostic| {
        let mut spans = error.spans.iter();
        let is_check = |file: &str| {
            file.replace('\\', "/") == exercise.check() || file.ends_with(PROJECT_MAIN)
        };
        spans.any(|span| span.is_primary && is_check(&span.file_name))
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
    if exercise.kind() == Kind::Exercise
        && blame == Blame::Exercise
        && errors.iter().any(wants_file)
    {
        return Outcome::Rejected(Rejection::OtherFile);
    }
    let mut messages: Vec<String> = errors.into_iter().map(|e| e.rendered).collect();
    if messages.is_empty() {
        messages.push(excerpt(output, 20));
    }
    Outcome::CompileError { messages, blame }
}

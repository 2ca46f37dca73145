//! Verdicts for people (`text`, `failure`, `diff`) and for machines (`json`, `junit`, `csv`).

pub mod csv;
mod diff;
pub mod failure;
pub mod json;
pub mod junit;
pub mod text;

use crate::grader::{CaseResult, Ending, Outcome, Verdict};

/// The verdicts on one person's files.
pub struct Sheet<'a> {
    /// `None` for this clone's own files.
    pub submission: Option<String>,
    pub verdicts: Vec<Verdict<'a>>,
}

impl Sheet<'_> {
    pub fn passed(&self) -> usize {
        self.verdicts.iter().filter(|v| v.passes()).count()
    }

    pub fn cases_passed(&self) -> usize {
        self.verdicts.iter().map(Verdict::cases_passed).sum()
    }

    pub fn cases_total(&self) -> usize {
        self.verdicts.iter().map(|v| v.cases.len()).sum()
    }
}

/// Why an exercise does not pass, for machines: without colour, and never translated.
fn reason(verdict: &Verdict) -> Option<String> {
    let run = match &verdict.outcome {
        _ if verdict.passes() => return None,
        Outcome::Missing => return Some("the file is missing or cannot be read".into()),
        Outcome::NotUtf8 => return Some("the file is not UTF-8".into()),
        Outcome::CompileError { messages, .. } => {
            return Some(console::strip_ansi_codes(&messages.concat()).into_owned());
        }
        Outcome::Ran(run) => run,
    };
    Some(match (&run.ending, verdict.failed_case().map(|c| &c.result)) {
        (Ending::TimedOut(limit), _) => {
            format!("still running after {} s", limit.as_secs_f32())
        }
        (Ending::Flooded, _) => "more than 1 MiB of output".into(),
        (Ending::Exited(code), _) => format!("exited with code {code} before the last case"),
        (Ending::Crashed(how), _) => format!("crashed: {how}"),
        (_, Some(CaseResult::Todo(panic) | CaseResult::Panicked(panic))) => {
            format!("panicked at {}: {}", panic.location, panic.message)
        }
        (_, Some(CaseResult::Wrong { .. })) => "the result differs from the snapshot".into(),
        _ => "the check's cases are not those of the snapshot".into(),
    })
}

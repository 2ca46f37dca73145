//! The runs whose traces the page holds.

use serde::Serialize;

use crate::analysis::{Reason, Report, Run, Trace};
use crate::views::report::summary::{reason_figure, reason_label};
use crate::views::trace::{self, Detail, Line, Tone, answers};
use crate::words;
use reservo::text::clip;

const RUNS_PER_REASON: usize = 2;

// A session of a coding agent has thousands of events, and whole files as results.
const QUESTION_LIMIT: usize = 2000;
const CONTENT_LIMIT: usize = 300;
const ENTRIES_AT_EACH_END: usize = 20;
const TROUBLE_IN_BETWEEN: usize = 40;

#[derive(Serialize)]
pub struct WorstRun<'a> {
    id: &'a str,
    reasons: Vec<Badge>,
    trace: Option<Abridged>,
}

#[derive(Serialize)]
struct Abridged {
    about: String,
    question: Option<String>,
    notes: Vec<String>,
    answers: [(&'static str, String); 6],
    entries: Vec<Line>,
}

#[derive(Serialize)]
struct Badge {
    label: &'static str,
    figure: Option<String>,
    bad: bool,
}

/// The ids of the runs whose traces the page has room for.
pub fn traced_runs<'a>(report: &Report<'a>) -> Vec<&'a str> {
    shown(report).map(|(_, run)| run.id).collect()
}

fn shown<'r, 'a>(report: &'r Report<'a>) -> impl Iterator<Item = (Reason, &'r Run<'a>)> {
    let lists = report.worst_runs.iter();
    lists.flat_map(|(reason, runs)| runs.iter().take(RUNS_PER_REASON).map(|run| (*reason, run)))
}

/// A run that is named for several reasons comes once, with all of them.
pub fn runs<'a>(report: &Report<'a>, traces: &[Trace<'_>]) -> Vec<WorstRun<'a>> {
    let mut worst: Vec<WorstRun<'_>> = Vec::new();
    for (reason, run @ &Run { id, .. }) in shown(report) {
        let bad = !matches!(reason, Reason::Costliest | Reason::Slowest);
        let badge = Badge { label: reason_label(reason), figure: reason_figure(reason, run), bad };
        if let Some(named) = worst.iter_mut().find(|named| named.id == id) {
            named.reasons.push(badge);
        } else {
            let trace = traces.iter().find(|trace| trace.run_id == id).map(abridge);
            worst.push(WorstRun { id, reasons: vec![badge], trace });
        }
    }
    worst
}

/// Its beginning, its end, and what went wrong in between.
fn abridge(trace: &Trace<'_>) -> Abridged {
    let (lines, mut entries) = (trace::lines(trace, Detail::Clipped(CONTENT_LIMIT)), Vec::new());
    let middle = ENTRIES_AT_EACH_END..lines.len().saturating_sub(ENTRIES_AT_EACH_END);
    let (mut trouble, mut left_out) = (0, 0);
    for (position, entry) in lines.into_iter().enumerate() {
        if middle.contains(&position) {
            if entry.tone == Tone::Plain || trouble == TROUBLE_IN_BETWEEN {
                left_out += 1;
                continue;
            }
            trouble += 1;
        }
        if left_out > 0 {
            let text = words::count(std::mem::take(&mut left_out), "event") + " left out";
            entries.push(Line { kind: "…", text, ..Line::default() });
        }
        entries.push(entry);
    }
    Abridged {
        about: trace::about(trace),
        question: trace.question.map(|question| clip(question, QUESTION_LIMIT)),
        notes: trace.notes.clone(),
        answers: answers::of(trace),
        entries,
    }
}

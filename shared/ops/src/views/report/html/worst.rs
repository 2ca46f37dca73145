//! The runs whose traces the page holds.

use serde::Serialize;

use crate::input::Input;
use crate::views::report::Report;
use crate::views::report::runs::Reason;
use crate::views::trace::{Entry, Tone, Trace};
use crate::views::words;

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
    trace: Option<Trace>,
}

#[derive(Serialize)]
struct Badge {
    label: &'static str,
    figure: Option<String>,
    bad: bool,
}

/// A run that is named for several reasons comes once, with all of them.
pub fn runs<'a>(report: &Report<'a>, input: Option<&Input>) -> anyhow::Result<Vec<WorstRun<'a>>> {
    let mut worst: Vec<WorstRun<'_>> = Vec::new();
    for (reason, runs) in report.runs.named() {
        for (id, run) in runs.into_iter().take(RUNS_PER_REASON) {
            let bad = !matches!(reason, Reason::Costliest | Reason::Slowest);
            let badge = Badge { label: reason.label(), figure: reason.figure(run), bad };
            match worst.iter_mut().find(|named| named.id == id) {
                Some(named) => named.reasons.push(badge),
                None => worst.push(WorstRun { id, reasons: vec![badge], trace: None }),
            }
        }
    }
    if let Some(input) = input.filter(|_| !worst.is_empty()) {
        let trails = input.trails(&|id| worst.iter().any(|named| named.id == id))?;
        for named in &mut worst {
            let trail = trails.iter().find(|trail| trail.run_id == named.id);
            named.trace =
                trail.map(|it| abridged(Trace::new(it, report.signals.prices(), CONTENT_LIMIT)));
        }
    }
    Ok(worst)
}

/// Its beginning, its end, and what went wrong in between.
fn abridged(mut trace: Trace) -> Trace {
    trace.question = trace.question.map(|question| crate::text::clip(&question, QUESTION_LIMIT));
    let middle = ENTRIES_AT_EACH_END..trace.entries.len().saturating_sub(ENTRIES_AT_EACH_END);
    let (mut trouble, mut left_out) = (0, 0);
    for (position, entry) in std::mem::take(&mut trace.entries).into_iter().enumerate() {
        if middle.contains(&position) {
            if entry.tone == Tone::Plain || trouble == TROUBLE_IN_BETWEEN {
                left_out += 1;
                continue;
            }
            trouble += 1;
        }
        if left_out > 0 {
            let text = words::count(std::mem::take(&mut left_out), "event") + " left out";
            trace.entries.push(Entry { kind: "…", text, ..Entry::default() });
        }
        trace.entries.push(entry);
    }
    trace
}

//! A trace for a terminal.

use super::{Line, Tone, answers};
use crate::analysis::Trace;
use crate::views::screen::{BAD, FAINT, PLAIN, STRONG, Screen, WARNING};

/// The run, with these `lines` of its events.
pub fn render(trace: &Trace<'_>, lines: &[Line]) -> String {
    let mut screen = Screen::default();
    screen.line(STRONG, &format!("Run {}", trace.run_id));
    let about = super::about(trace);
    if !about.is_empty() {
        screen.hang(PLAIN, "    ", &about);
    }
    screen.blank();
    match &trace.question {
        // Not wrapped, so that it can be searched for and copied as it was asked.
        Some(question) => {
            question.lines().for_each(|line| screen.line(PLAIN, &format!("> {line}")))
        }
        None => screen.line(FAINT, "The question was not logged."),
    }
    screen.blank();
    if !lines.is_empty() {
        entries(lines, &mut screen);
        screen.blank();
    }
    for (question, answer) in &answers::of(trace) {
        screen.hang(PLAIN, &format!("{question:23}"), answer);
    }
    screen.hang(FAINT, &format!("{:23}", "Prices"), trace.prices);
    for note in &trace.notes {
        screen.hang(WARNING, "Note: ", note);
    }
    screen.to_string()
}

fn entries(entries: &[Line], screen: &mut Screen) {
    let step = |entry: &Line| entry.step.map(|step| format!("[{step}]")).unwrap_or_default();
    let step_width = entries.iter().map(|entry| step(entry).len()).max().unwrap_or(0);
    let at_width =
        entries.iter().flat_map(|entry| &entry.at).map(|at| at.len() + 1).max().unwrap_or(0);
    for entry in entries {
        let (step, at) = (step(entry), entry.at.as_deref().unwrap_or_default());
        let indent = if entry.nested { "    " } else { "" };
        let label = format!("{step:step_width$}{at:>at_width$} {indent}{:7} ", entry.kind);
        let style = match entry.tone {
            Tone::Plain => PLAIN,
            Tone::Warning => WARNING,
            Tone::Bad => BAD,
        };
        screen.hang(style, &label, &entry.text);
        if let Some(content) = entry.content.as_deref().filter(|content| !content.is_empty()) {
            screen.fill(FAINT, label.len(), content);
        }
    }
}

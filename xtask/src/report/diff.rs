//! Expected against actual, line by line, with the words that differ picked out.

use std::time::{Duration, Instant};

use console::{Style, style};
use similar::{ChangeTag, InlineChange, TextDiff};

use crate::language::t;
use crate::terminal::{escape_controls, truncate};

/// How much of a failure to show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Short,
    Whole,
}

const SHORT_LINES: usize = 14;
const SHORT_CONTEXT: usize = 2;

pub fn render(expected: &str, actual: &str, detail: Detail) -> String {
    // An answer of a megabyte gets a coarser diff, not a long wait.
    let deadline = Instant::now() + Duration::from_millis(500);
    let (expected, actual) = (format!("{expected}\n"), format!("{actual}\n"));
    let diff = TextDiff::configure().deadline(deadline).diff_lines(&expected, &actual);
    let (groups, most) = match detail {
        Detail::Short => (diff.grouped_ops(SHORT_CONTEXT), SHORT_LINES),
        Detail::Whole => (vec![diff.ops().to_vec()], usize::MAX),
    };

    let mut lines = Vec::new();
    for group in &groups {
        if !lines.is_empty() {
            lines.push("      …".to_owned());
        }
        for operation in group {
            let changes = diff.iter_inline_changes_deadline(operation, Some(deadline));
            // Each side gets half the room, so that a long removal cannot hide what replaced it.
            let (mut removed, mut others) = (0, 0);
            for change in changes {
                let count = match change.tag() {
                    ChangeTag::Delete => &mut removed,
                    ChangeTag::Insert | ChangeTag::Equal => &mut others,
                };
                *count += 1;
                if *count <= most / 2 {
                    lines.push(line(&change, detail));
                } else if *count == most / 2 + 1 {
                    lines.push("      …".to_owned());
                }
            }
        }
    }
    if lines.len() > most.saturating_add(6) {
        lines.truncate(most);
        lines.push("      …".to_owned());
    }
    format!(
        "    {}  {}\n{}",
        style(t!("- expected", "- esperado")).green(),
        style(t!("+ yours", "+ tuyo")).red(),
        lines.join("\n")
    )
}

fn line(change: &InlineChange<str>, detail: Detail) -> String {
    let (sign, colour) = match change.tag() {
        ChangeTag::Delete => ('-', Style::new().green()),
        ChangeTag::Insert => ('+', Style::new().red()),
        ChangeTag::Equal => (' ', Style::new().dim()),
    };
    let mut line = format!("    {} ", colour.apply_to(sign));
    let mut pieces: Vec<(bool, String)> = change
        .values()
        .iter()
        .map(|(differs, text)| (*differs, escape_controls(text.trim_end_matches('\n'))))
        .filter(|(_, text)| !text.is_empty())
        .collect();
    // Spaces at the end of a line would be a difference that nobody can see.
    if let Some((_, last)) = pieces.last_mut().filter(|_| sign != ' ') {
        let spaces = last.len() - last.trim_end_matches(' ').len();
        last.replace_range(last.len() - spaces.., &"·".repeat(spaces));
    }
    let most_pieces = if detail == Detail::Short { 60 } else { usize::MAX };
    for (differs, text) in pieces.into_iter().take(most_pieces) {
        let text = if detail == Detail::Short { truncate(&text) } else { text };
        let look = if differs { colour.clone().bold().underlined() } else { colour.clone() };
        line += &look.apply_to(text).to_string();
    }
    line
}

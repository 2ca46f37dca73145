//! Printing: lines that survive a closed pipe, other people's text made harmless, and progress.

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::language::t;

/// `println!`, except that `cargo xtask list | head` is no reason to panic.
#[macro_export]
macro_rules! say {
    () => { $crate::terminal::say!("") };
    ($($text:tt)*) => {{
        use std::io::Write as _;
        writeln!(std::io::stdout(), $($text)*).ok();
    }};
}
pub use say;

/// Spells out control characters, so that a learner's text cannot steer the terminal.
pub fn escape_controls(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() && !matches!(c, '\n' | '\t') {
            shown.extend(c.escape_debug());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// The text indented, and cut to `max_lines` of a readable width.
pub fn excerpt(text: &str, max_lines: usize) -> String {
    let shown = text.lines().take(max_lines);
    let mut lines: Vec<String> =
        shown.map(|l| format!("    {}", escape_controls(&truncate(l)))).collect();
    let rest = text.lines().count().saturating_sub(max_lines);
    if rest > 0 {
        lines.push(t!("    … and {rest} more lines", "    … y {rest} líneas más"));
    }
    lines.join("\n")
}

/// No more of a line than fits in a few rows of a terminal.
pub fn truncate(line: &str) -> String {
    match line.char_indices().nth(400) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

/// Breaks lines between words, at the width of the terminal. Elsewhere the text is left as it is.
pub fn wrap(text: &str) -> String {
    match console::Term::stdout().size_checked() {
        Some((_, columns)) => wrap_at(text, usize::from(columns).min(100)),
        None => text.to_owned(),
    }
}

fn wrap_at(text: &str, width: usize) -> String {
    let fill = |line: &str| {
        let indent = &line[..line.len() - line.trim_start().len()];
        let options = textwrap::Options::new(width).subsequent_indent(indent).break_words(false);
        textwrap::fill(line, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
    };
    text.lines().map(fill).collect::<Vec<_>>().join("\n")
}

/// Starts a new screen on a terminal, and a new paragraph anywhere else.
pub fn new_screen() {
    let term = console::Term::stdout();
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    if is_dumb || !term.is_term() || term.clear_screen().is_err() {
        say!();
    }
}

/// A count on stderr, which leaves no trace when it is dropped. Off a terminal it is silent.
pub struct Counter {
    done: AtomicUsize,
    total: usize,
    visible: bool,
}

impl Counter {
    pub fn new(total: usize) -> Self {
        Self {
            done: AtomicUsize::new(0),
            total,
            visible: total > 1 && std::io::stderr().is_terminal(),
        }
    }

    pub fn advance(&self) {
        let (done, total) = (self.done.fetch_add(1, Ordering::Relaxed) + 1, self.total);
        self.draw(&t!("Grading {done} of {total}…", "Corrigiendo {done} de {total}…"));
    }

    /// Counts `more`, and shows the count as a bar.
    pub fn advance_bar(&self, more: usize) {
        let (done, total) = (self.done.fetch_add(more, Ordering::Relaxed) + more, self.total);
        let filled = "#".repeat(done.saturating_mul(20) / total);
        self.draw(&format!("[{filled:20}] {done}/{total}"));
    }

    fn draw(&self, text: &str) {
        if self.visible {
            let line = format!("\r{text:40}\r");
            std::io::stderr().write_all(line.as_bytes()).ok();
        }
    }
}

impl Drop for Counter {
    fn drop(&mut self) {
        self.draw("");
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn wrapping_keeps_words_whole_and_lines_indented() {
        let wrapped = super::wrap_at("  año uno dos\n\ninterminable", 9);
        assert_eq!(wrapped, "  año uno\n  dos\n\ninterminable");
    }
}

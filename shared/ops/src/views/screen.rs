//! Lines for a terminal of 80 columns. Whatever is put on it has its control codes escaped.

use std::fmt;

use clap::builder::styling::{AnsiColor, Style};
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

use reservo::text::escape_controls;

pub const WIDTH: usize = 80;

/// Wrapping takes many times the memory of its text, so a huge one goes in parts of this length.
const WRAPPED_AT_ONCE: usize = 1 << 16;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default();

#[derive(Default)]
pub struct Screen {
    text: String,
}

impl Screen {
    pub fn height(&self) -> usize {
        self.text.lines().count()
    }

    pub fn blank(&mut self) {
        self.text.push('\n');
    }

    /// One line, however long: for what people copy or search for.
    pub fn line(&mut self, style: Style, text: &str) {
        self.text += &format!("{style}{}{style:#}\n", escape_controls(text).trim_end());
    }

    /// `text` after `label`, wrapped so that it hangs beside it. A word is never broken.
    pub fn hang(&mut self, style: Style, label: &str, text: &str) {
        let indent = " ".repeat(display_width(label));
        let options = Options::new(WIDTH).initial_indent(label).subsequent_indent(&indent);
        self.wrap(style, text, options.break_words(false));
    }

    /// `text` indented by `indent` columns, and broken wherever it must be to fit.
    pub fn fill(&mut self, style: Style, indent: usize, text: &str) {
        let indent = " ".repeat(indent);
        let options = Options::new(WIDTH).initial_indent(&indent).subsequent_indent(&indent);
        self.wrap(style, text, options);
    }

    fn wrap(&mut self, style: Style, text: &str, options: Options<'_>) {
        let mut options = options.word_splitter(WordSplitter::NoHyphenation);
        let escaped = escape_controls(text);
        let mut rest = escaped.as_str();
        loop {
            let end = rest.char_indices().nth(WRAPPED_AT_ONCE).map_or(rest.len(), |(end, _)| end);
            for line in textwrap::wrap(&rest[..end], &options) {
                self.line(style, &line);
            }
            rest = &rest[end..];
            if rest.is_empty() {
                return;
            }
            options.initial_indent = options.subsequent_indent;
        }
    }

    pub fn append(&mut self, other: Self) {
        self.text += &other.text;
    }
}

impl fmt::Display for Screen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

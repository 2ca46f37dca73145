//! Writing to a terminal, or to the pipe that stands in for one.

use std::fmt::Display;
use std::io::{self, Write};

/// Text from outside, made safe to show on one line: a control code becomes its escape.
pub fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_control(letter) {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// Whether a terminal would obey `letter` instead of showing it.
pub fn is_control(letter: char) -> bool {
    // These are no control codes to Unicode, but they reorder or break the line.
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Writes a result to stdout. A reader that has left, as `head` does, is no error.
pub fn print(text: impl Display) -> io::Result<()> {
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(text.to_string().as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Writes `label: message` to stderr as one [inert] line.
pub fn remark(label: &str, message: impl Display) {
    // If stderr is gone too, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{label}: {}", inert(&message.to_string()));
}

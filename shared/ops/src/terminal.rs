//! Writing to a terminal, or to the pipe that stands in for one.

use std::fmt::Display;
use std::io::{self, Write};

use reservo::text::escape_controls;

/// Writes a result to stdout. A reader that has left, as `head` does, is no error.
pub fn print(text: impl Display) -> io::Result<()> {
    let text = text.to_string();
    // Looking for colours to strip is slow, and JSON and CSV have none.
    let stdout: &mut dyn Write = if text.contains('\x1b') {
        &mut anstream::stdout().lock()
    } else {
        &mut io::stdout().lock()
    };
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Writes a warning to stderr.
pub fn warn(message: impl Display) {
    eprint("warning", message);
}

/// Writes `label: message` to stderr as one line, with no control codes.
pub fn eprint(label: &str, message: impl Display) {
    // If stderr is gone too, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{label}: {}", escape_controls(&message.to_string()));
}

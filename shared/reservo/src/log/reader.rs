//! Reading a log back, plainly. The `reservo` command has a faster reader that must agree.

use std::io::{self, BufRead};

use serde_json::Value;

use super::{Event, EventKind, FORMAT_VERSION, decode};

/// Why a line is not an event.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LineError {
    /// It is torn, or not an event at all. The other lines still count.
    #[error("{0}")]
    Damaged(String),
    /// It is in a later format, whose fields may mean something else.
    #[error(
        "this is run log format {0}, and this version reads format {FORMAT_VERSION}: update reservo"
    )]
    NewerFormat(u64),
}

/// Reads one line. A blank line, or an event that a later version added, gives `None`.
///
/// # Errors
///
/// If the line is damaged, with the field at fault if there is one, or is in a later format.
pub fn parse_line(line: &[u8]) -> Result<Option<Event>, LineError> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    if line.is_empty() {
        return Ok(None);
    }
    let json: Value =
        serde_json::from_slice(line).map_err(|error| LineError::Damaged(error.to_string()))?;
    match json["v"].as_u64() {
        Some(FORMAT_VERSION) => {}
        Some(newer) if newer > FORMAT_VERSION => return Err(LineError::NewerFormat(newer)),
        _ => {
            return Err(LineError::Damaged(format!("an event needs \"v\": {FORMAT_VERSION}")));
        }
    }
    let event = decode::event(&json).map_err(LineError::Damaged)?;
    Ok(Some(event).filter(|event| event.kind != EventKind::Unknown))
}

/// What a log holds.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Log {
    /// The events, in the order of their lines.
    pub events: Vec<Event>,
    /// The lines that could not be read.
    pub skipped: Vec<SkippedLine>,
}

/// A damaged line.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SkippedLine {
    /// Its number, from 1.
    pub number: usize,
    /// What is wrong with it.
    pub reason: String,
}

/// Reads a whole log into memory. A damaged line is skipped and listed; a later format is an error.
///
/// ```
/// let text = r#"{"v":1,"ts":"2026-12-22T21:00:00Z","run_id":"run-1","event":"run_started"}
/// {"v":1,"ts":"2026-12-"#;
///
/// let log = reservo::log::read(text.as_bytes())?;
/// assert_eq!(log.events.len(), 1);
/// assert_eq!(log.skipped[0].number, 2);
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn read(source: impl BufRead) -> io::Result<Log> {
    let mut log = Log::default();
    // Bytes, not `lines()`: a line torn inside a character is not UTF-8, and must not end the read.
    for (number, line) in (1..).zip(source.split(b'\n')) {
        match parse_line(&line?) {
            Ok(event) => log.events.extend(event),
            Err(LineError::Damaged(reason)) => log.skipped.push(SkippedLine { number, reason }),
            Err(newer) => {
                let message = format!("line {number}: {newer}");
                return Err(io::Error::new(io::ErrorKind::InvalidData, message));
            }
        }
    }
    Ok(log)
}

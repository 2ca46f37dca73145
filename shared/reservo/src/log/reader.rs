//! Reading a log back.

use std::io::{self, BufRead};

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::{Event, EventKind, FORMAT_VERSION, Field, Line};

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
    let event = Line::parse(line)?.to_event()?;
    Ok(Some(event).filter(|event| event.kind != EventKind::Unknown))
}

impl<'a> Line<'a> {
    /// The fields of one line.
    ///
    /// # Errors
    ///
    /// If it is not a JSON object.
    pub fn parse(json: &'a [u8]) -> Result<Self, LineError> {
        // serde would also read a struct from a list of its values.
        if json.trim_ascii_start().starts_with(b"[") {
            return Err(LineError::Damaged("this is not a JSON object".to_owned()));
        }
        serde_json::from_slice(json).map_err(|error| LineError::Damaged(error.to_string()))
    }
}

impl<'de> Deserialize<'de> for Event {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(deserializer)?;
        let line = Line::parse(json.get().as_bytes()).map_err(D::Error::custom)?;
        // An event alone is serialised with no `v`.
        Line { v: Field::Number(FORMAT_VERSION), ..line }.to_event().map_err(D::Error::custom)
    }
}

/// What a log holds.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Log {
    /// The events, in the order of their lines.
    pub events: Vec<Event>,
    /// The lines that could not be read.
    pub skipped: Vec<SkippedLine>,
}

/// A damaged line.
#[derive(Debug, Clone, PartialEq, Eq)]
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

//! Appending events to a file.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::Serialize;

use super::{Content, Event, EventKind, FORMAT_VERSION, Sink};

/// An event as a line of the log, with its line end.
pub fn to_line(event: &Event) -> String {
    String::from_utf8(line_bytes(event)).expect("JSON is UTF-8")
}

fn line_bytes(event: &Event) -> Vec<u8> {
    #[derive(Serialize)]
    struct Line<'a> {
        v: u64,
        #[serde(flatten)]
        event: &'a Event,
    }
    // Room for most lines, so that the buffer seldom has to grow.
    let mut line = Vec::with_capacity(512);
    serde_json::to_writer(&mut line, &Line { v: FORMAT_VERSION, event })
        .expect("an event holds nothing that JSON cannot");
    line.push(b'\n');
    line
}

/// A run log on disk.
///
/// Each event is one `write` to a file opened for appending, with no buffer between. So a process
/// that is killed loses no finished step, and threads and processes can share the file. Nothing
/// is synced to the disk: a power cut can lose the last lines.
///
/// A log that cannot be written warns once on stderr, and the run goes on.
#[derive(Debug)]
pub struct LogFile {
    path: PathBuf,
    content: Content,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    open: Option<OpenFile>,
    lost_events: u64,
}

#[derive(Debug)]
struct OpenFile {
    file: File,
    /// How long it is if nobody else has written to it since we last looked.
    length: u64,
}

impl LogFile {
    /// A log that appends structure and numbers to `path`. The first event creates the file.
    pub fn append(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), content: Content::omitted(), state: Mutex::default() }
    }

    /// Sets what is kept of questions, inputs and results.
    pub fn content(self, content: Content) -> Self {
        Self { content, ..self }
    }

    /// How many events could not be written.
    pub fn lost_events(&self) -> u64 {
        self.state.lock().unwrap_or_else(PoisonError::into_inner).lost_events
    }
}

impl Sink for LogFile {
    fn record(&self, event: &Event) {
        let line = line_bytes(&self.content.filter(event));
        let starts_run = matches!(event.kind, EventKind::RunStarted(_));
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if let Err(error) = state.write(&self.path, line, starts_run) {
            state.lost_events += 1;
            if state.lost_events == 1 {
                // Not `eprintln!`, which panics if stderr is on the same full disk.
                let _ = writeln!(
                    io::stderr(),
                    "warning: cannot write the run log {}: {error}. Runs go on unrecorded; \
                     free some space or choose another path",
                    self.path.display()
                );
            }
        }
    }
}

impl State {
    fn write(&mut self, path: &Path, mut line: Vec<u8>, starts_run: bool) -> io::Result<()> {
        // Looking for a torn line costs more than the write. So it is done once a run, and on
        // opening the file, which happens again after any failure.
        let may_be_torn = starts_run || self.open.is_none();
        let mut open = match self.open.take() {
            Some(open) => open,
            None => {
                let file = OpenOptions::new().create(true).append(true).read(true).open(path)?;
                OpenFile { file, length: 0 }
            }
        };
        if may_be_torn && open.ends_mid_line() {
            line.insert(0, b'\n');
        }
        open.file.write_all(&line)?;
        open.length += line.len() as u64;
        self.open = Some(open);
        Ok(())
    }
}

impl OpenFile {
    fn ends_mid_line(&mut self) -> bool {
        // An empty file, a pipe and a terminal have no last byte to seek to, and so no torn line.
        let Ok(last) = self.file.seek(SeekFrom::End(-1)) else { return false };
        let ends_with_our_line = std::mem::replace(&mut self.length, last + 1) == last + 1;
        let mut byte = [0];
        !ends_with_our_line && self.file.read_exact(&mut byte).is_ok() && byte != *b"\n"
    }
}

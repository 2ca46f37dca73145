//! The file behind `--record`, and the log of its replay.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use reservo::agent::Model;
use reservo::cost::Usage;
use reservo::log::{Event, EventKind, LogFile, Sink};

use crate::providers::Recorder;

/// A file that is ready for a script.
pub struct Recording<'a> {
    path: &'a Path,
    file: File,
}

impl<'a> Recording<'a> {
    /// Opens the file before the run, so that a bad path costs no tokens.
    pub fn begin(path: &'a Path) -> anyhow::Result<Self> {
        let shown = path.display();
        let file = reservo::file::private().append(true).open(path);
        let file = file.with_context(|| format!("cannot create the script {shown}"))?;
        ensure!(file.metadata()?.len() == 0, "{shown} is not empty: give --record a new file");
        Ok(Self { path, file })
    }

    /// With no turn to save the file stays empty, so the same command can be run again.
    pub fn save(mut self, recorder: &Recorder<impl Model>) -> anyhow::Result<()> {
        if recorder.turns().is_empty() {
            return Ok(());
        }
        let written = self.file.write_all(recorder.script().as_bytes());
        written.with_context(|| format!("cannot save the script {}", self.path.display()))
    }
}

/// The log of a scripted run. No provider was asked, so its model calls used no tokens.
pub struct Unbilled(pub Arc<LogFile>);

impl Sink for Unbilled {
    fn record(&self, event: &Event) {
        let mut event = event.clone();
        if let EventKind::ModelCall(call) = &mut event.kind {
            call.usage = Some(Usage::default());
        }
        self.0.record(&event);
    }
}

//! The file behind `--record`.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, ensure};
use reservo::agent::Model;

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
        let file = OpenOptions::new().create(true).append(true).open(path);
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

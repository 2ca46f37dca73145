//! The folder in which one exercise is compiled and run.
//!
//! rustc gets a copy of the graded bytes, so a save in mid-build cannot mix two versions.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::dependencies::Dependencies;
use super::record::{Ending, Run};
use super::{Grader, Outcome, Source};
use crate::course::{Exercise, Kind};
use crate::files;
use crate::process::{self, Capture, End, Limits};

pub const OUTPUT_LIMIT: usize = 1 << 20;
/// Keeps a loop that allocates from taking the machine down before its time is up.
pub const MEMORY_LIMIT: u64 = 2 << 30;
const FILE_LIMIT: u64 = 64 << 20;

pub struct BuildDir<'a> {
    pub grader: &'a Grader<'a>,
    pub dependencies: &'a Dependencies,
    pub folder: PathBuf,
    _lock: File,
}

impl<'a> BuildDir<'a> {
    /// Waits for any other grader that is at this exercise, such as a `watch` in another window.
    pub fn lock(
        grader: &'a Grader,
        dependencies: &'a Dependencies,
        exercise: &Exercise,
    ) -> Result<Self> {
        let name = if exercise.kind() == Kind::Stage { "project" } else { &exercise.stem };
        let folder = dependencies.folder.join("builds").join(name);
        let lock = files::lock(&folder, &grader.stop)?;
        Ok(Self { grader, dependencies, folder, _lock: lock })
    }

    pub fn compile_and_run(&self, source: &Source) -> Result<Outcome> {
        self.compile_and_run_with(source, &[source.exercise.id()])
    }

    pub fn compile_and_run_with(&self, source: &Source, arguments: &[&str]) -> Result<Outcome> {
        match self.compile(source)? {
            Some(failure) => Ok(failure),
            None => self.run(source.exercise, arguments).map(Outcome::Ran),
        }
    }

    pub fn binary(&self) -> PathBuf {
        self.folder.join(format!("main{}", std::env::consts::EXE_SUFFIX))
    }

    pub fn run(&self, exercise: &Exercise, arguments: &[&str]) -> Result<Run> {
        let Grader { time_limit, sandbox, stop, .. } = self.grader;
        let time_limit = *time_limit * exercise.lesson.about.time_factor.unwrap_or(1);
        // Files that the exercise writes land here, and are gone afterwards.
        let scratch = tempfile::tempdir_in(&self.folder)
            .with_context(|| files::cannot_write(&self.folder))?;
        let (record, cwd) = (scratch.path().join("record"), scratch.path().join("cwd"));
        fs::create_dir(&cwd).with_context(|| files::cannot_write(&cwd))?;
        files::write(&record, "")?;

        let mut command = self.dependencies.program(&self.binary());
        command.arg(&record).args(arguments).current_dir(cwd);
        if let Some(sandbox) = sandbox {
            command = sandbox.wrap(&command, &record)?;
        }
        let limits = Limits {
            time: Some(time_limit),
            output_bytes: Some(OUTPUT_LIMIT),
            memory_bytes: Some(MEMORY_LIMIT),
            file_bytes: Some(FILE_LIMIT),
        };
        let finished = process::run(command, Capture::Both, limits, stop)?;
        if exercise.kind() != Kind::Stage {
            fs::remove_file(self.binary()).ok();
        }

        let mut recorded = Vec::new();
        if let Ok(file) = File::open(record) {
            file.take(OUTPUT_LIMIT as u64 + 1).read_to_end(&mut recorded)?;
        }
        let ending = match finished.end {
            End::TimedOut => Ending::TimedOut(time_limit),
            End::Flooded => Ending::Flooded,
            End::Exited(_) if recorded.len() > OUTPUT_LIMIT => Ending::Flooded,
            End::Exited(status) => match status.code() {
                Some(code @ 129..=159) if sandbox.is_some() => {
                    Ending::Crashed(format!("signal: {}", code - 128))
                }
                Some(code @ 0..=255) => Ending::Exited(code),
                // A signal, or on Windows an exception code.
                _ => Ending::Crashed(status.to_string()),
            },
        };
        Ok(Run::read(&recorded, &finished.output, ending))
    }
}

//! The folder in which one exercise is compiled and run.
//!
//! rustc gets a copy of the graded bytes, so a save in mid-build cannot mix two versions, and
//! nothing else of a submission is within reach of `mod` or a relative `include!`.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::record::{Ending, Run};
use super::toolkit::{Toolkit, dependencies_in};
use super::{Outcome, Source};
use crate::course::{Course, Exercise};
use crate::files;
use crate::process::{self, Capture, End, Limits};
use crate::stop::Stop;

const OUTPUT_LIMIT: usize = 1 << 20;
/// Keeps a loop that allocates from taking the machine down before its time is up.
const MEMORY_LIMIT: u64 = 2 << 30;
const COMPILE_TIME_LIMIT: Duration = Duration::from_secs(120);

pub struct Workbench<'a> {
    course: &'a Course,
    toolkit: &'a Toolkit,
    exercise: &'a Exercise,
    stop: &'a Stop,
    folder: PathBuf,
    _lock: File,
}

/// The part of a message from rustc that matters here.
#[derive(Deserialize)]
struct Diagnostic {
    level: String,
    message: String,
    rendered: String,
    spans: Vec<Span>,
}

#[derive(Deserialize)]
struct Span {
    file_name: String,
    is_primary: bool,
}

impl<'a> Workbench<'a> {
    /// Waits for any other grader that is at this exercise, such as a `watch` in another window.
    pub fn take(
        course: &'a Course,
        toolkit: &'a Toolkit,
        exercise: &'a Exercise,
        stop: &'a Stop,
    ) -> Result<Self> {
        let folder = toolkit.folder.join("benches").join(&exercise.stem);
        let lock = files::lock(&folder, stop)?;
        Ok(Self { course, toolkit, exercise, stop, folder, _lock: lock })
    }

    /// Builds the binary, or returns the outcome of a source that does not build.
    pub fn compile(&self, source: &Source) -> Result<Option<Outcome>> {
        let check = self.course.path(self.exercise.check());
        let main = format!(
            "#[path = {check:?}] mod check;\nmod exercise;\n\
             fn main() -> std::process::ExitCode {{ harness::main(check::cases) }}\n"
        );
        files::write(&self.folder.join("main.rs"), main)?;
        files::write(&self.folder.join("exercise.rs"), &source.bytes)?;

        let mut rustc = self.toolkit.rustc();
        rustc
            .args(["main.rs", "--edition=2024", "--emit=link,dep-info"])
            .args(["--error-format=json", "--json=diagnostic-rendered-ansi"])
            .args(["-Awarnings", "-Cembed-bitcode=no", "-Cstrip=debuginfo"])
            // Left to itself, an incremental build makes up to 256 object files.
            .args(["-Cincremental=incremental", "-Ccodegen-units=8"])
            .arg(format!("--remap-path-prefix={}=", self.course.root.display()))
            .arg(format!("--remap-path-prefix=exercise.rs={}", source.path))
            .env("CARGO_MANIFEST_DIR", self.course.path("exercises"))
            .current_dir(&self.folder);
        let limits = Limits {
            time: Some(COMPILE_TIME_LIMIT),
            output_bytes: Some(16 * OUTPUT_LIMIT),
            memory_bytes: None,
        };
        let compiled = process::run(rustc, Capture::Both, limits, self.stop)?;
        Ok(match compiled.end {
            _ if compiled.succeeded() => None,
            End::TimedOut => {
                let ending = Ending::TimedOut(COMPILE_TIME_LIMIT);
                Some(Outcome::Ran(Run::read(&[], "", ending)))
            }
            _ => Some(self.compile_errors(&compiled.output)),
        })
    }

    fn compile_errors(&self, output: &str) -> Outcome {
        let errors: Vec<Diagnostic> = output
            .lines()
            .filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok())
            .filter(|d| d.level.starts_with("error") && !d.message.starts_with("aborting due to"))
            .collect();
        let in_check = |error: &Diagnostic| {
            let mut spans = error.spans.iter();
            spans.any(|s| s.is_primary && s.file_name.replace('\\', "/") == self.exercise.check())
        };
        let only_in_check = !errors.is_empty() && errors.iter().all(in_check);
        let mut messages: Vec<String> = errors.into_iter().map(|e| e.rendered).collect();
        if messages.is_empty() {
            messages.push(crate::terminal::excerpt(output, 20));
        }
        Outcome::CompileError { messages, only_in_check }
    }

    pub fn run(&self, time_limit: Duration) -> Result<Run> {
        // Files that the exercise writes land here, and are gone afterwards.
        let scratch = tempfile::tempdir_in(&self.folder)
            .with_context(|| files::cannot_write(&self.folder))?;
        let (record, playground) = (scratch.path().join("record"), scratch.path().join("cwd"));
        fs::create_dir(&playground).with_context(|| files::cannot_write(&playground))?;
        let binary = format!("main{}", std::env::consts::EXE_SUFFIX);
        let binary = self.folder.join(binary);

        let mut command = self.toolkit.program(&binary);
        command.arg(&record).current_dir(playground);
        let limits = Limits {
            time: Some(time_limit),
            output_bytes: Some(OUTPUT_LIMIT),
            memory_bytes: Some(MEMORY_LIMIT),
        };
        let finished = process::run(command, Capture::Both, limits, self.stop)?;
        fs::remove_file(binary).ok();

        let mut recorded = Vec::new();
        if let Ok(file) = File::open(record) {
            file.take(OUTPUT_LIMIT as u64 + 1).read_to_end(&mut recorded)?;
        }
        let ending = match finished.end {
            End::TimedOut => Ending::TimedOut(time_limit),
            End::Flooded => Ending::Flooded,
            End::Exited(_) if recorded.len() > OUTPUT_LIMIT => Ending::Flooded,
            End::Exited(status) => match status.code() {
                Some(code @ 0..=255) => Ending::Exited(code),
                // A signal, or on Windows an exception code.
                _ => Ending::Crashed(status.to_string()),
            },
        };
        Ok(Run::read(&recorded, &finished.output, ending))
    }

    /// What the last build read outside this folder: the check, and whatever that includes.
    pub fn files_read(&self) -> Result<Vec<PathBuf>> {
        let read = dependencies_in(&self.folder.join("main.d"))?.into_iter();
        let staged = |path: &PathBuf| path == "main.rs" || path == "exercise.rs";
        let outside = read.filter(|path| !staged(path));
        Ok(outside.map(|path| self.folder.join(path)).collect())
    }
}

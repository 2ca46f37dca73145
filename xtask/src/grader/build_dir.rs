//! The folder in which one exercise is compiled and run.
//!
//! rustc gets a copy of the graded bytes, so a save in mid-build cannot mix two versions.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use super::dependencies::{Dependencies, files_in_dep_info};
use super::record::{Ending, Run};
use super::{Grader, Outcome, Rejection, diagnostics};
use crate::course::Exercise;
use crate::files;
use crate::process::{self, Capture, End, Limits};

const OUTPUT_LIMIT: usize = 1 << 20;
/// Keeps a loop that allocates from taking the machine down before its time is up.
const MEMORY_LIMIT: u64 = 2 << 30;
const FILE_LIMIT: u64 = 64 << 20;
const COMPILE_TIME_LIMIT: Duration = Duration::from_secs(120);

pub struct BuildDir<'a> {
    grader: &'a Grader<'a>,
    dependencies: &'a Dependencies,
    exercise: &'a Exercise,
    folder: PathBuf,
    _lock: File,
}

impl<'a> BuildDir<'a> {
    /// Waits for any other grader that is at this exercise, such as a `watch` in another window.
    pub fn lock(
        grader: &'a Grader,
        dependencies: &'a Dependencies,
        exercise: &'a Exercise,
    ) -> Result<Self> {
        let folder = dependencies.folder.join("builds").join(&exercise.stem);
        let lock = files::lock(&folder, &grader.stop)?;
        Ok(Self { grader, dependencies, exercise, folder, _lock: lock })
    }

    /// `path` is what messages call the file that holds `code`.
    pub fn compile_and_run(&self, path: &str, code: &str) -> Result<Outcome> {
        files::write(&self.folder.join("exercise.rs"), code)?;
        if let Some(refusal) = self.refuse_other_files(path, code)? {
            return Ok(refusal);
        }
        let check = self.grader.course.path(self.exercise.check());
        let main = format!(
            "#[path = {check:?}] mod check;\nmod exercise;\n\
             fn main() -> std::process::ExitCode {{ harness::main(check::cases) }}\n"
        );
        let emit = [
            "--emit=link,dep-info",
            "-Cembed-bitcode=no",
            "-Cstrip=debuginfo",
            "-Cincremental=incremental",
            // Left to itself, an incremental build makes up to 256 object files.
            "-Ccodegen-units=8",
        ];
        match self.rustc(&main, &emit, path, code)? {
            Some(failure) => Ok(failure),
            None => self.run().map(Outcome::Ran),
        }
    }

    /// An answer is one file. rustc lists what it reads for the answer alone, without its check.
    fn refuse_other_files(&self, path: &str, code: &str) -> Result<Option<Outcome>> {
        let words = || code.split(|c: char| !c.is_alphanumeric() && c != '_');
        // The assembler has an include of its own, which rustc does not list.
        if words().any(|word| word == "arch") && words().any(|word| word.ends_with("asm")) {
            return Ok(Some(Outcome::Rejected(Rejection::Assembly)));
        }
        // No file can be named without one of these words, so most answers are spared the wait.
        if !words().any(|word| word == "path" || word.starts_with("include")) {
            return Ok(None);
        }
        let alone = "mod exercise;\nfn main() {}\n";
        if let Some(failure) = self.rustc(alone, &["--emit=dep-info"], path, code)? {
            return Ok(Some(failure));
        }
        let reads_others = !self.files_read()?.is_empty();
        Ok(reads_others.then_some(Outcome::Rejected(Rejection::OtherFile)))
    }

    /// Compiles the crate whose root is `main`. Gives an outcome if that fails.
    fn rustc(&self, main: &str, emit: &[&str], path: &str, code: &str) -> Result<Option<Outcome>> {
        let course = self.grader.course;
        files::write(&self.folder.join("main.rs"), main)?;
        let mut rustc = self.dependencies.rustc();
        rustc
            .args(["main.rs", "--edition=2024", "-Awarnings"])
            .args(["--error-format=json", "--json=diagnostic-rendered-ansi"])
            .args(emit)
            .arg(format!("--remap-path-prefix={}=", course.root.display()))
            .arg(format!("--remap-path-prefix=exercise.rs={path}"))
            .env("CARGO_MANIFEST_DIR", course.path("exercises"))
            .current_dir(&self.folder);
        let limits = Limits {
            time: Some(COMPILE_TIME_LIMIT),
            output_bytes: Some(16 * OUTPUT_LIMIT),
            memory_bytes: Some(2 * MEMORY_LIMIT),
            file_bytes: None,
        };
        let mut compiled = process::run(rustc, Capture::Both, limits, &self.grader.stop)?;
        Ok(match compiled.end {
            _ if compiled.succeeded() => None,
            End::TimedOut => {
                Some(Outcome::Ran(Run::read(&[], "", Ending::TimedOut(COMPILE_TIME_LIMIT))))
            }
            end => {
                // A compiler that was killed has said nothing.
                if let End::Exited(status) = end {
                    compiled.output += &format!("\nrustc ended with {status}");
                }
                Some(diagnostics::outcome(self.exercise, code, &compiled.output))
            }
        })
    }

    fn run(&self) -> Result<Run> {
        let Grader { time_limit, sandbox, stop, .. } = self.grader;
        // Files that the exercise writes land here, and are gone afterwards.
        let scratch = tempfile::tempdir_in(&self.folder)
            .with_context(|| files::cannot_write(&self.folder))?;
        let (record, cwd) = (scratch.path().join("record"), scratch.path().join("cwd"));
        fs::create_dir(&cwd).with_context(|| files::cannot_write(&cwd))?;
        files::write(&record, "")?;
        let binary = self.folder.join(format!("main{}", std::env::consts::EXE_SUFFIX));

        let mut command = self.dependencies.program(&binary);
        command.arg(&record).current_dir(cwd);
        if let Some(sandbox) = sandbox {
            command = sandbox.wrap(&command, &record)?;
        }
        let limits = Limits {
            time: Some(*time_limit),
            output_bytes: Some(OUTPUT_LIMIT),
            memory_bytes: Some(MEMORY_LIMIT),
            file_bytes: Some(FILE_LIMIT),
        };
        let finished = process::run(command, Capture::Both, limits, stop)?;
        fs::remove_file(binary).ok();

        let mut recorded = Vec::new();
        if let Ok(file) = File::open(record) {
            file.take(OUTPUT_LIMIT as u64 + 1).read_to_end(&mut recorded)?;
        }
        let ending = match finished.end {
            End::TimedOut => Ending::TimedOut(*time_limit),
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

    /// What the last build read besides the answer, such as the check and whatever that includes.
    pub fn files_read(&self) -> Result<Vec<PathBuf>> {
        let read = files_in_dep_info(&self.folder.join("main.d"))?.into_iter();
        let outside = read.filter(|path| path != "main.rs" && path != "exercise.rs");
        Ok(outside.map(|path| self.folder.join(path)).collect())
    }
}

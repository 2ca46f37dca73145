//! From an exercise's file to its verdict.
//!
//! cargo builds the `dependencies` once. Each file is then read, and those very bytes are compiled
//! with their check and run in a `build_dir`. What happened is kept in the `cache` under the
//! bytes' digest, and is compared with the [`snapshot`] anew every time.

mod build_dir;
mod cache;
mod dependencies;
mod diagnostics;
mod record;
pub mod snapshot;
mod verdict;

use std::fs;
use std::num::NonZero;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::course::{Course, Exercise};
use crate::language::t;
use crate::stop::Stop;
use crate::terminal::{Counter, excerpt};
use build_dir::BuildDir;
use cache::Cache;
use dependencies::Dependencies;
pub use record::{Ending, Panic};
pub use verdict::{Blame, Case, CaseResult, Outcome, Rejection, Status, Verdict};

pub const TIME_LIMIT: Duration = Duration::from_secs(10);

/// Which of this clone's files are graded.
#[derive(Clone, Copy)]
pub enum Origin {
    Learner,
    Solutions,
}

/// Which earlier runs of the same bytes may stand in for a new one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    Nothing,
    /// Not one that timed out or crashed, which may have been the machine's fault.
    Completed,
    /// For an overview, which should not sit out an endless loop again.
    Everything,
}

/// Confines a compiled exercise.
pub trait Sandbox: Sync {
    /// The command that runs `program` inside, where it can write to `record` and nothing else.
    /// It reports a program that a signal ended as a shell does: 128 plus the signal's number.
    fn wrap(&self, program: &Command, record: &Path) -> Result<Command>;
}

/// Grades any source with this course's checks and snapshots.
pub struct Grader<'a> {
    course: &'a Course,
    pub reuse: Reuse,
    pub time_limit: Duration,
    pub sandbox: Option<&'a dyn Sandbox>,
    pub stop: Stop,
}

/// An answer to one exercise.
pub struct Source<'a> {
    pub exercise: &'a Exercise,
    /// What messages call the file.
    pub path: String,
    /// `None` if the file is missing or cannot be read.
    pub bytes: Option<Vec<u8>>,
}

impl<'a> Source<'a> {
    pub fn read(course: &Course, exercise: &'a Exercise, origin: Origin) -> Self {
        let path = match origin {
            Origin::Learner => exercise.path(),
            Origin::Solutions => exercise.solution(),
        };
        let file = course.path(&path);
        // Reading a named pipe would never end.
        let bytes = file.is_file().then(|| fs::read(&file).ok()).flatten();
        Self { exercise, path, bytes }
    }

    /// Whether there is a file, and it is not the starter.
    pub fn is_started(&self, course: &Course) -> bool {
        self.bytes.as_ref().is_some_and(|bytes| !course.is_starter(self.exercise, bytes))
    }
}

impl<'a> Grader<'a> {
    pub fn new(course: &'a Course) -> Self {
        Self {
            course,
            reuse: Reuse::Completed,
            time_limit: TIME_LIMIT,
            sandbox: None,
            stop: Stop::default(),
        }
    }

    pub fn grade_one(&self, exercise: &'a Exercise) -> Result<Verdict<'a>> {
        let dependencies = Dependencies::build(self.course, &self.stop)?;
        self.verdict(&dependencies, &Source::read(self.course, exercise, Origin::Learner))
    }

    pub fn grade(&self, exercises: &[&'a Exercise], origin: Origin) -> Result<Vec<Verdict<'a>>> {
        let read = |&exercise| Source::read(self.course, exercise, origin);
        self.grade_sources(&exercises.iter().map(read).collect::<Vec<_>>())
    }

    /// The verdicts in the order of `sources`, reached on all cores.
    ///
    /// # Errors
    ///
    /// When the course or the machine is at fault. Nothing that a source does is an error.
    pub fn grade_sources(&self, sources: &[Source<'a>]) -> Result<Vec<Verdict<'a>>> {
        if sources.is_empty() {
            return Ok(Vec::new());
        }
        let dependencies = Dependencies::build(self.course, &self.stop)?;
        // Answers to one exercise share a build folder, so one thread takes them all.
        let batches: Vec<_> = sources.chunk_by(|a, b| a.exercise == b.exercise).collect();
        let (next, counter) = (AtomicUsize::new(0), Counter::new(sources.len()));
        let work = || {
            let mut done = Vec::new();
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(batch) = batches.get(index) else {
                    return done;
                };
                for source in *batch {
                    let verdict = self.verdict(&dependencies, source);
                    if verdict.is_err() {
                        next.store(batches.len(), Ordering::Relaxed);
                    }
                    done.push((index, verdict));
                    counter.advance();
                }
            }
        };
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let mut done = thread::scope(|scope| {
            let helpers: Vec<_> =
                (1..cores.min(batches.len())).map(|_| scope.spawn(work)).collect();
            let mut done = work();
            for helper in helpers {
                done.extend(helper.join().expect("grading does not panic"));
            }
            done
        });
        done.sort_by_key(|(index, _)| *index);
        done.into_iter().map(|(_, verdict)| verdict).collect()
    }

    fn verdict(&self, dependencies: &Dependencies, source: &Source<'a>) -> Result<Verdict<'a>> {
        self.stop.check()?;
        let expected = snapshot::cases(self.course, source.exercise)?;
        let outcome = match source.bytes.as_deref().map(str::from_utf8) {
            None => Outcome::Missing,
            Some(Err(_)) => Outcome::Rejected(Rejection::NotUtf8),
            Some(Ok(code)) => self.outcome(dependencies, source, code)?,
        };
        Ok(Verdict::new(source.exercise, expected, outcome, source.is_started(self.course)))
    }

    fn outcome(&self, dependencies: &Dependencies, source: &Source, code: &str) -> Result<Outcome> {
        let cache = Cache::entry(self, dependencies, source)?;
        if let Some(run) = cache.get(self.reuse) {
            return Ok(Outcome::Ran(run));
        }
        let build_dir = BuildDir::lock(self, dependencies, source.exercise)?;
        let mut outcome = build_dir.compile_and_run(&source.path, code)?;
        if outcome.outside_cause().is_some() {
            self.require_starter_to_run(&build_dir, source.exercise)?;
            // The machine works now, but may not have a moment ago. Slowness is not tried twice.
            if !matches!(&outcome, Outcome::Ran(run) if matches!(run.ending, Ending::TimedOut(_))) {
                outcome = build_dir.compile_and_run(&source.path, code)?;
            }
        }
        if let Outcome::Ran(run) = &outcome {
            cache.put(run, build_dir.files_read()?)?;
        }
        Ok(outcome)
    }

    /// Tells a failure of the machine or the course from one of an answer, by a control experiment.
    /// Messages cannot: a linker's error may be the student's, and any text can be forged.
    fn require_starter_to_run(&self, build_dir: &BuildDir, exercise: &Exercise) -> Result<()> {
        let (id, path) = (exercise.id(), exercise.pristine());
        let cause = build_dir.compile_and_run(&path, &self.course.read(&path)?)?.outside_cause();
        ensure!(
            cause.is_none(),
            t!(
                "cannot grade {id}: even its starter does not build and run here, so the fault is the machine's or the course's. Check the linker (a C compiler), the free disk space and memory, and `git status`\n{}",
                "no se puede corregir {id}: aquí ni siquiera su archivo original compila y se ejecuta, así que el fallo es de la máquina o del curso. Revisa el enlazador (un compilador de C), el disco y la memoria libres, y `git status`\n{}",
                excerpt(&cause.unwrap_or_default(), 30)
            )
        );
        Ok(())
    }
}

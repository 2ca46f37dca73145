//! From an exercise's file to its verdict.
//!
//! cargo builds the [`toolkit`] once. Each file is then read, and those very bytes are compiled
//! with their check and run in a [`workbench`]. What happened is kept in the [`cache`] under the
//! bytes' digest, and is compared with the [`snapshot`] anew every time.

mod cache;
mod record;
pub mod snapshot;
mod toolkit;
mod verdict;
mod workbench;

use std::fs;
use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::Result;

use crate::course::{Course, Exercise};
use crate::stop::Stop;
use crate::terminal::Counter;
use cache::Cache;
pub use record::{Ending, Panic};
use toolkit::Toolkit;
pub use verdict::{Case, CaseResult, Outcome, Status, Verdict};
use workbench::Workbench;

pub const TIME_LIMIT: Duration = Duration::from_secs(10);

/// Whose files are graded. Checks and snapshots are always this course's.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Learner,
    Solutions,
    /// Another clone's root, as a canonical path.
    Submission(&'a Path),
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

pub struct Grader<'a> {
    course: &'a Course,
    pub reuse: Reuse,
    pub time_limit: Duration,
    pub stop: Stop,
}

/// The bytes to grade, and the path by which messages call them.
struct Source {
    path: String,
    bytes: Vec<u8>,
}

impl<'a> Grader<'a> {
    pub fn new(course: &'a Course) -> Self {
        Self { course, reuse: Reuse::Completed, time_limit: TIME_LIMIT, stop: Stop::default() }
    }

    pub fn grade_one(&self, exercise: &'a Exercise) -> Result<Verdict<'a>> {
        let toolkit = Toolkit::ready(self.course, &self.stop)?;
        self.verdict(&toolkit, exercise, Origin::Learner)
    }

    /// The verdicts in the order of `exercises`, reached on all cores.
    pub fn grade(&self, exercises: &[&'a Exercise], origin: Origin) -> Result<Vec<Verdict<'a>>> {
        if exercises.is_empty() {
            return Ok(Vec::new());
        }
        let toolkit = Toolkit::ready(self.course, &self.stop)?;
        let (next, counter) = (AtomicUsize::new(0), Counter::new(exercises.len()));
        let work = || {
            let mut done = Vec::new();
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(exercise) = exercises.get(index) else {
                    return done;
                };
                done.push((index, self.verdict(&toolkit, exercise, origin)));
                counter.advance();
            }
        };
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let mut done = thread::scope(|scope| {
            let helpers: Vec<_> =
                (1..cores.min(exercises.len())).map(|_| scope.spawn(work)).collect();
            let mut done = work();
            for helper in helpers {
                done.extend(helper.join().expect("grading does not panic"));
            }
            done
        });
        done.sort_by_key(|(index, _)| *index);
        done.into_iter().map(|(_, verdict)| verdict).collect()
    }

    fn verdict(
        &self,
        toolkit: &Toolkit,
        exercise: &'a Exercise,
        origin: Origin,
    ) -> Result<Verdict<'a>> {
        self.stop.check()?;
        let expected = snapshot::cases(self.course, exercise)?;
        let Some(source) = self.source(exercise, origin) else {
            return Ok(Verdict::new(exercise, expected, Outcome::Missing, true));
        };
        let outcome = self.outcome(toolkit, exercise, &source)?;
        let started = !self.course.is_starter(exercise, &source.bytes);
        Ok(Verdict::new(exercise, expected, outcome, started))
    }

    fn source(&self, exercise: &Exercise, origin: Origin) -> Option<Source> {
        let path = match origin {
            Origin::Solutions => exercise.solution(),
            Origin::Learner | Origin::Submission(_) => exercise.path(),
        };
        let file = match origin {
            Origin::Learner | Origin::Solutions => self.course.path(&path),
            // A link that leaves the submission points at somebody else's work.
            Origin::Submission(root) => {
                let file = root.join(&path).canonicalize().ok();
                file.filter(|file| file.starts_with(root))?
            }
        };
        let bytes = file.is_file().then(|| fs::read(&file).ok())??;
        Some(Source { path, bytes })
    }

    fn outcome(&self, toolkit: &Toolkit, exercise: &Exercise, source: &Source) -> Result<Outcome> {
        if str::from_utf8(&source.bytes).is_err() {
            return Ok(Outcome::NotUtf8);
        }
        let cache = Cache::entry(self.course, toolkit, exercise, source, self.time_limit)?;
        if let Some(run) = cache.get(self.reuse) {
            return Ok(Outcome::Ran(run));
        }
        let workbench = Workbench::take(self.course, toolkit, exercise, &self.stop)?;
        if let Some(failure) = workbench.compile(source)? {
            return Ok(failure);
        }
        let run = workbench.run(self.time_limit)?;
        cache.put(&run, workbench.files_read()?)?;
        Ok(Outcome::Ran(run))
    }
}

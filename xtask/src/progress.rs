//! Where a learner stands. Nothing is stored: it is worked out from the files as they are.

use anyhow::Result;

use crate::course::{Course, Exercise};
use crate::grader::{Grader, Origin, Reuse, Status, Verdict};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// The file is its starter. However that fails, it is not the learner's failure.
    NotStarted,
    Graded(Status),
}

pub struct Progress<'a> {
    pub entries: Vec<(&'a Exercise, Standing)>,
}

impl Standing {
    pub fn of(verdict: &Verdict) -> Self {
        match verdict.status {
            Status::Todo | Status::Fail | Status::Panic if !verdict.started => Self::NotStarted,
            status => Self::Graded(status),
        }
    }

    pub fn passes(self) -> bool {
        self == Self::Graded(Status::Pass)
    }
}

impl<'a> Progress<'a> {
    pub fn from_verdicts(verdicts: &[Verdict<'a>]) -> Self {
        let entries = verdicts.iter().map(|v| (v.exercise, Standing::of(v)));
        Self { entries: entries.collect() }
    }

    /// Grades only the files that have been touched, since no starter passes.
    pub fn load(course: &'a Course, exercises: &[&'a Exercise]) -> Result<Self> {
        let touched = |exercise: &&Exercise| {
            let file = std::fs::read(course.path(exercise.path()));
            !file.is_ok_and(|bytes| course.is_starter(exercise, &bytes))
        };
        let touched: Vec<&Exercise> = exercises.iter().copied().filter(touched).collect();
        let mut grader = Grader::new(course);
        grader.reuse = Reuse::Everything;

        let mut progress =
            Self { entries: exercises.iter().map(|&e| (e, Standing::NotStarted)).collect() };
        for verdict in grader.grade(&touched, Origin::Learner)? {
            progress.set(verdict.exercise, Standing::of(&verdict));
        }
        Ok(progress)
    }

    pub fn set(&mut self, exercise: &Exercise, standing: Standing) {
        if let Some(entry) = self.entries.iter_mut().find(|(e, _)| *e == exercise) {
            entry.1 = standing;
        }
    }

    pub fn passes(&self, exercise: &Exercise) -> bool {
        self.entries.contains(&(exercise, Standing::Graded(Status::Pass)))
    }

    pub fn is_started(&self, exercise: &Exercise) -> bool {
        !self.entries.contains(&(exercise, Standing::NotStarted))
    }

    pub fn passed(&self) -> usize {
        self.entries.iter().filter(|(_, s)| s.passes()).count()
    }

    pub fn is_untouched(&self) -> bool {
        self.entries.iter().all(|(_, s)| *s == Standing::NotStarted)
    }

    /// The first exercise that is begun and not passed, or else the one after the last pass.
    pub fn current(&self) -> Option<&'a Exercise> {
        let mut entries = self.entries.iter();
        let begun = entries.find(|(_, s)| *s != Standing::NotStarted && !s.passes());
        match (begun, self.entries.iter().rfind(|(_, s)| s.passes())) {
            (Some((begun, _)), _) => Some(begun),
            (None, Some((last_passed, _))) => self.next_after(last_passed),
            (None, None) => self.entries.first().map(|(first, _)| *first),
        }
    }

    /// The next exercise that does not pass, going round to the start if need be.
    pub fn next_after(&self, exercise: &Exercise) -> Option<&'a Exercise> {
        let place = self.entries.iter().position(|(e, _)| *e == exercise)?;
        let (before, after) = self.entries.split_at(place + 1);
        let next = after.iter().chain(before).find(|(_, s)| !s.passes());
        next.map(|(exercise, _)| *exercise)
    }
}

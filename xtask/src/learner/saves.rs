//! Notices saved exercises by reading them. File events would be lost on some mounts and when an
//! editor saves by renaming, and file times are too coarse on others; content is neither.

use std::time::{Duration, Instant};

use crate::course::work::Work;
use crate::course::{Course, Exercise};

/// How often the exercises that are not on the screen are read.
const SWEEP: Duration = Duration::from_millis(300);
/// An editor leaves a file absent or empty for an instant while it saves. Longer, and it is meant.
const GRACE: Duration = Duration::from_millis(500);

pub struct Saves<'a> {
    course: &'a Course,
    files: Vec<File<'a>>,
    last_sweep: Instant,
}

struct File<'a> {
    exercise: &'a Exercise,
    content: Work,
    blank_since: Option<Instant>,
}

impl<'a> Saves<'a> {
    pub fn new(course: &'a Course) -> Self {
        let file = |exercise| File { exercise, content: course.work(exercise), blank_since: None };
        Self {
            course,
            files: course.exercises.iter().map(file).collect(),
            last_sweep: Instant::now(),
        }
    }

    /// The exercises that have changed since they were last reported.
    pub fn poll(&mut self, on_screen: &Exercise) -> Vec<&'a Exercise> {
        let sweep = self.last_sweep.elapsed() >= SWEEP;
        if sweep {
            self.last_sweep = Instant::now();
        }
        let due = self.files.iter_mut().filter(|f| sweep || f.exercise.path() == on_screen.path());
        due.filter_map(|file| file.has_changed(self.course).then_some(file.exercise)).collect()
    }

    /// For a change that was no save: takes the file as it is now, and does not report it.
    pub fn ignore_change(&mut self, exercise: &Exercise) {
        if let Some(file) = self.files.iter_mut().find(|file| file.exercise == exercise) {
            file.content = self.course.work(exercise);
        }
    }
}

impl File<'_> {
    fn has_changed(&mut self, course: &Course) -> bool {
        let content = course.work(self.exercise);
        let changed = content != self.content;
        let is_blank = |name: &String| content.files.get(name).is_none_or(Vec::is_empty);
        if changed
            && self.content.files.keys().any(is_blank)
            && self.blank_since.get_or_insert_with(Instant::now).elapsed() < GRACE
        {
            return false;
        }
        self.blank_since = None;
        self.content = content;
        changed
    }
}

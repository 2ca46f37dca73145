//! `cargo xtask review`: every case that differs from its snapshot, one at a time.
//!
//! There is no key that accepts. The snapshot is the task, and only its author changes it.

use std::io::{IsTerminal, stdin, stdout};

use anyhow::Result;
use console::style;

use crate::course::Course;
use crate::grader::{Case, Grader, Origin, Verdict};
use crate::keys::Keys;
use crate::language::t;
use crate::progress::Progress;
use crate::report::diff::Detail;
use crate::report::failure;
use crate::report::text;
use crate::terminal::{new_screen, say, wrap};

/// One screen: a case, or an exercise that got to none.
struct Step<'a> {
    verdict: &'a Verdict<'a>,
    case: Option<&'a Case>,
}

/// Whether there was nothing to review. With no id, it takes the exercises that are under way.
pub fn run(course: &Course, ids: &[String]) -> Result<bool> {
    let mut exercises = course.select(ids)?;
    if ids.is_empty() {
        let progress = Progress::load(course, &exercises)?;
        exercises.retain(|&e| progress.is_started(e) || progress.current() == Some(e));
    }
    let verdicts = Grader::new(course).grade(&exercises, Origin::Learner)?;
    // A stage that waits for an earlier one would show that one's cases again.
    let is_repeat =
        |v: &&Verdict| v.earlier.as_ref().is_some_and(|e| exercises.contains(&e.exercise));
    let steps: Vec<Step> = verdicts.iter().filter(|v| !is_repeat(v)).flat_map(steps).collect();
    if steps.is_empty() {
        nothing_to_review();
    } else if stdin().is_terminal() && stdout().is_terminal() {
        step_through(course, &steps)?;
    } else {
        steps.iter().for_each(|step| step.show(course));
    }
    Ok(steps.is_empty())
}

/// The screen that follows `seen` others in the review of one exercise. After the last comes the first.
pub fn show_next(course: &Course, verdict: &Verdict, seen: usize) {
    let steps = steps(verdict);
    let Some(place) = seen.checked_rem(steps.len()) else {
        return nothing_to_review();
    };
    steps[place].show(course);
    let (number, total) = (place + 1, steps.len());
    let prompt = t!("{number} of {total}   r next case", "{number} de {total}   r siguiente caso");
    say!("{}", style(prompt).dim());
}

fn nothing_to_review() {
    say!(
        "{}",
        t!(
            "Nothing to review: every case matches its snapshot.",
            "Nada que revisar: todos los casos coinciden con su snapshot."
        )
    );
}

fn steps<'a>(verdict: &'a Verdict<'a>) -> Vec<Step<'a>> {
    let verdict = verdict.decisive();
    let mut cases: Vec<_> = verdict.cases.iter().filter(|case| case.failed()).map(Some).collect();
    if verdict.snapshot_is_stale() || (cases.is_empty() && !verdict.passes()) {
        cases = vec![None];
    }
    cases.into_iter().map(|case| Step { verdict, case }).collect()
}

fn step_through(course: &Course, steps: &[Step]) -> Result<()> {
    let mut keys = Keys::listen();
    let mut place = 0;
    while let Some(step) = steps.get(place) {
        new_screen();
        step.show(course);
        let (number, total) = (place + 1, steps.len());
        let prompt = t!(
            "{number} of {total}   n next · p previous · q quit",
            "{number} de {total}   n siguiente · p anterior · q salir"
        );
        say!("{}", style(prompt).dim());
        place = loop {
            match keys.wait()? {
                Some('n' | ' ') => break place + 1,
                Some('\n') if !keys.need_enter() => break place + 1,
                Some('p') => break place.saturating_sub(1),
                Some('q') | None => return Ok(()),
                Some('a') => say!(
                    "{}",
                    wrap(&t!(
                        "A review cannot accept: the snapshot is the task. Change your code to match it.",
                        "Aquí no se puede aceptar: el snapshot es el enunciado. Cambia tu código para que coincida."
                    ))
                ),
                Some(_) => {}
            }
        };
    }
    Ok(())
}

impl Step<'_> {
    fn show(&self, course: &Course) {
        text::print_headline(self.verdict);
        match self.case {
            Some(case) => failure::explain_case(course, self.verdict, case, Detail::Whole),
            None => failure::explain(course, self.verdict, Detail::Whole),
        }
        say!();
        text::print_edit_step(course, self.verdict.exercise);
        say!();
    }
}

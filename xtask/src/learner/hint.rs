//! `cargo xtask hint`: one more hint each time.

use std::path::PathBuf;

use anyhow::Result;
use console::style;

use crate::course::{Course, Exercise};
use crate::files;
use crate::hints::Hints;
use crate::language::t;
use crate::progress::Progress;
use crate::terminal::{say, wrap};

/// Given a lesson, or nothing, the hint is for the exercise that the learner is at.
pub fn run(course: &Course, ids: &[String]) -> Result<()> {
    let exercise = match course.select(ids)?.as_slice() {
        [only] => Some(*only),
        several => Progress::load(course, several)?.current(),
    };
    match exercise {
        Some(exercise) => show_next(course, exercise)?,
        None => say!(
            "{}",
            t!(
                "Nothing is left to solve there. Name one exercise to read its hints.",
                "Ahí no queda nada por resolver. Indica un ejercicio para leer sus pistas."
            )
        ),
    }
    Ok(())
}

/// The hints already given, and one more.
pub fn show_next(course: &Course, exercise: &Exercise) -> Result<()> {
    let hints = Hints::of(course, exercise)?;
    let (hints, id) = (hints.for_learner(), exercise.id());
    let given = std::fs::read_to_string(counter(course, exercise)).ok();
    let given: usize = given.and_then(|count| count.parse().ok()).unwrap_or(0);
    let (shown, total) = (hints.len().min(given.saturating_add(1)), hints.len());
    files::write(&counter(course, exercise), shown.to_string())?;

    for (number, hint) in (1..).zip(&hints[..shown]) {
        let heading =
            t!("Hint {number} of {total} for {id}", "Pista {number} de {total} para {id}");
        say!("{}\n{}\n", style(heading).bold(), wrap(hint.trim()));
    }
    let more = if shown < total {
        t!("Ask again for the next one.", "Vuelve a pedirla para ver la siguiente.")
    } else if course.has(&exercise.solution()) {
        t!(
            "There are no more hints. The solution: cargo xtask solution {id} --anyway",
            "No hay más pistas. La solución: cargo xtask solution {id} --anyway"
        )
    } else {
        t!("There are no more hints.", "No hay más pistas.")
    };
    say!("{}", style(more).dim());
    Ok(())
}

/// Starts the hints again from the first.
pub fn reset(course: &Course, exercise: &Exercise) -> Result<()> {
    files::write(&counter(course, exercise), "0")
}

fn counter(course: &Course, exercise: &Exercise) -> PathBuf {
    course.path(format!(".reservo/hints/{}", exercise.stem))
}

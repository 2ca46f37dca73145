//! `cargo xtask reset`: the starter again, once a copy of the learner's work is safe.

use anyhow::{Context, Result};

use super::hint;
use crate::course::{Course, Exercise};
use crate::files;
use crate::language::t;
use crate::terminal::say;

pub fn run(course: &Course, ids: &[String]) -> Result<()> {
    course.select(ids)?.into_iter().try_for_each(|exercise| restore(course, exercise))
}

pub fn restore(course: &Course, exercise: &Exercise) -> Result<()> {
    let (id, path) = (exercise.id(), exercise.path());
    let starter = course.read(&exercise.pristine()).with_context(|| {
        t!(
            "{id} has no pristine starter; restore exercises/generated/ with git",
            "falta la copia original de {id}; restaura exercises/generated/ con git"
        )
    })?;
    let shown = course.display_path(&path);
    let mut kept = None;
    if course.has(&path) {
        if course.is_starter(exercise, &files::read(&course.path(&path))?) {
            say!("{}", t!("{shown} is already the starter.", "{shown} ya es el original."));
            return Ok(());
        }
        kept = Some(course.display_path(&files::back_up(&course.root, &path)?));
    }
    files::write(&course.path(&path), starter)?;
    hint::reset(course, exercise)?;
    say!("{}", t!("{shown} is the starter again.", "{shown} vuelve a ser el original."));
    if let Some(kept) = kept {
        say!("{}", t!("Your work is kept in {kept}", "Tu trabajo quedó guardado en {kept}"));
    }
    Ok(())
}

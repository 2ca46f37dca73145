//! The learner's commands, apart from `grade`.

pub mod drill;
pub mod hint;
pub mod keep;
pub mod reset;
pub mod review;
mod saves;
pub mod storm;
pub mod update;
pub mod watch;

use anyhow::Result;
use console::style;

use crate::course::{Course, Kind};
use crate::files;
use crate::grader::{Grader, Reuse};
use crate::language::{self, Language, t};
use crate::progress::Progress;
use crate::report::text;
use crate::terminal::say;

/// `cargo xtask` alone.
pub fn status(course: &Course) -> Result<()> {
    let progress = Progress::load(course, &course.select(&[])?)?;
    if progress.is_untouched() {
        text::print_welcome();
    }
    text::print_score(&progress);
    say!();
    let Some(exercise) = progress.current() else {
        if progress.passed() > 0 {
            text::print_finished(course);
        }
        return Ok(());
    };
    if progress.is_started(exercise) {
        let mut grader = Grader::new(course);
        grader.reuse = Reuse::Everything;
        text::print_failure(course, &grader.grade_one(exercise)?);
        text::print_help_steps(exercise);
    } else {
        text::print_introduction(course, exercise);
    }
    text::print_grade_step(exercise);
    Ok(())
}

pub fn list(course: &Course, ids: &[String]) -> Result<()> {
    let progress = Progress::load(course, &course.select(ids)?)?;
    text::print_by_exercise(course, &progress);
    text::print_score(&progress);
    Ok(())
}

/// Whether every solution asked for was shown.
pub fn solution(course: &Course, ids: &[String], anyway: bool) -> Result<bool> {
    let exercises = course.select(ids)?;
    course.require_solutions()?;
    let mut all_shown = true;
    for exercise in exercises {
        let (id, path) = (exercise.id(), exercise.solution());
        if anyway || Progress::load(course, &[exercise])?.passed() == 1 {
            let modules = &exercise.lesson.about.modules;
            let mut files: Vec<_> =
                modules.iter().map(|module| format!("{path}/{module}")).collect();
            if files.is_empty() {
                files.push(path);
            }
            if exercise.kind() == Kind::Drill {
                let page = exercise.lesson.walk_through(Language::English);
                files.insert(0, course.page_in(&page, Language::current()));
            }
            for file in files {
                say!("{}\n", style(format!("// {}", course.display_path(&file))).cyan());
                say!("{}", course.read(&file)?);
            }
        } else {
            all_shown = false;
            say!(
                "{}",
                t!(
                    "{id} does not pass yet, and a solution teaches most after your own.",
                    "Aún no has superado {id}, y una solución enseña más después de la tuya."
                )
            );
            text::print_step(&t!("Hint", "Pista"), &format!("cargo xtask hint {id}"));
            text::print_step(
                &t!("Show it", "Verla ya"),
                &format!("cargo xtask solution {id} --anyway"),
            );
        }
    }
    Ok(all_shown)
}

/// `cargo xtask lang`.
pub fn lang(course: &Course, chosen: Option<Language>) -> Result<()> {
    if let Some(language) = chosen {
        files::write(&course.path(language::SETTING), language.code())?;
        language.set_current();
    }
    say!(
        "{}",
        t!(
            "Hints, guidance and pages are in English. Para español: cargo xtask lang es",
            "Las pistas, las indicaciones y las páginas están en español. For English: cargo xtask lang en"
        )
    );
    if chosen.is_some() && Language::configured(Some(&course.root)).ok() != chosen {
        let variable = language::VARIABLE;
        say!(
            "{}",
            t!(
                "{variable} overrides this for as long as it is set.",
                "{variable} tiene prioridad mientras esté definida."
            )
        );
    }
    Ok(())
}

//! `cargo xtask grade`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use console::style;

use crate::course::{Course, Exercise};
use crate::grader::{Grader, Origin, Reuse, Status};
use crate::language::t;
use crate::progress::Progress;
use crate::report::failure::{self, Detail};
use crate::report::{Sheet, csv, json, junit, text};
use crate::terminal::{plain, say};

#[derive(Default)]
pub struct Options {
    pub ids: Vec<String>,
    pub format: Format,
    pub solutions: bool,
    pub submissions: Vec<PathBuf>,
    pub fresh: bool,
    pub time_limit: Option<Duration>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Text,
    Json,
    Junit,
    Csv,
}

/// Whether everything asked for passes.
pub fn run(course: &Course, options: &Options) -> Result<bool> {
    course.require_exercises()?;
    let exercises = course.select(&options.ids)?;
    let submissions = submissions(&options.submissions)?;
    let origins: Vec<(Option<String>, Origin)> = if options.solutions {
        course.require_solutions()?;
        vec![(None, Origin::Solutions)]
    } else if submissions.is_empty() {
        vec![(None, Origin::Learner)]
    } else {
        let named = submissions.iter();
        named.map(|(name, root)| (Some(name.clone()), Origin::Submission(root))).collect()
    };

    let mut grader = Grader::new(course);
    grader.time_limit = options.time_limit.unwrap_or(grader.time_limit);
    if options.fresh {
        grader.reuse = Reuse::Nothing;
    }
    // Each sheet is printed as it is ready, so that a large class shows results from the start.
    let mut sheets = Vec::new();
    for (submission, origin) in origins {
        let sheet = Sheet { submission, verdicts: grader.grade(&exercises, origin)? };
        match (options.format, origin) {
            (Format::Text, Origin::Learner) => tell_learner(course, &sheet, options.ids.is_empty()),
            (Format::Text, _) => tell_instructor(course, &sheet, origin),
            (Format::Json, _) => say!("{}", json::render(course, &sheet)),
            (Format::Csv, _) if sheets.is_empty() => {
                say!("{}\n{}", csv::header(&sheet), csv::row(&sheet));
            }
            (Format::Csv, _) => say!("{}", csv::row(&sheet)),
            (Format::Junit, _) => {}
        }
        sheets.push(sheet);
    }
    if options.format == Format::Junit {
        say!("{}", junit::render(&sheets));
    }
    Ok(sheets.iter().all(|sheet| sheet.passed() == exercises.len()))
}

/// Each submission's name and root. The name is the folder's, unless two would share one.
fn submissions(folders: &[PathBuf]) -> Result<Vec<(String, PathBuf)>> {
    let mut found = Vec::new();
    for folder in folders {
        let typed = folder.display().to_string();
        let shown = plain(&typed);
        let root = folder.canonicalize().ok().filter(|root| root.is_dir());
        let root = root.with_context(|| {
            t!(
                "the submission {shown} is not a folder; give the root of each student's clone, and any ID before --submission",
                "la entrega {shown} no es una carpeta; indica la raíz del clon de cada estudiante, y cualquier ID antes de --submission"
            )
        })?;
        // A student who handed in nothing gets a row like the others.
        if !root.join("exercises").is_dir() {
            eprintln!(
                "{}",
                t!(
                    "warning: {shown} has no exercises/ folder, so all its exercises are missing; if the clone is in a subfolder, name that",
                    "aviso: {shown} no tiene carpeta exercises/, así que le faltan todos los ejercicios; si el clon está en una subcarpeta, indica esa"
                )
            );
        }
        let namesakes = folders.iter().filter(|f| f.file_name() == folder.file_name());
        let name = folder.file_name().filter(|_| namesakes.count() == 1);
        found.push((name.map_or(typed, |name| name.display().to_string()), root));
    }
    Ok(found)
}

fn tell_learner(course: &Course, sheet: &Sheet, whole_course: bool) {
    let progress = Progress::from_verdicts(&sheet.verdicts);
    if whole_course && progress.is_untouched() {
        text::welcome();
    }
    if sheet.verdicts.len() > 1 {
        text::by_lesson(course, &progress);
        text::score(&progress);
        say!();
    }
    let current = progress.current();
    match sheet.verdicts.iter().find(|v| Some(v.exercise) == current) {
        Some(verdict) if whole_course && !verdict.started => {
            text::introduce(course, verdict.exercise);
            text::offer_grading(verdict.exercise);
        }
        Some(verdict) => {
            text::diagnose(course, verdict);
            text::offer_help(verdict.exercise);
        }
        None => celebrate(course, sheet, whole_course),
    }
}

fn celebrate(course: &Course, sheet: &Sheet, whole_course: bool) {
    for verdict in &sheet.verdicts {
        let printed = verdict.cases.iter().any(|case| !case.printed.is_empty());
        if printed || sheet.verdicts.len() == 1 {
            text::headline(verdict);
            failure::all_printed(verdict);
        }
    }
    if whole_course {
        text::congratulate();
    } else if let Some(last) = sheet.verdicts.last() {
        text::offer_solution(course, last.exercise);
        text::step(&t!("Go on", "Sigue"), "cargo xtask");
    }
}

fn tell_instructor(course: &Course, sheet: &Sheet, origin: Origin) {
    if let Some(name) = &sheet.submission {
        say!("{}", style(plain(name)).bold().underlined());
    }
    let progress = Progress::from_verdicts(&sheet.verdicts);
    text::by_lesson(course, &progress);
    text::score(&progress);
    say!();
    if let Some(verdict) = sheet.verdicts.iter().find(|v| v.started && !v.passes()) {
        text::headline(verdict);
        if verdict.status != Status::Missing {
            failure::explain(course, verdict, Detail::Short);
        }
        say!();
        text::step(&t!("File", "Archivo"), &plain(&file(course, verdict.exercise, origin)));
        say!();
    }
}

fn file(course: &Course, exercise: &Exercise, origin: Origin) -> String {
    match origin {
        Origin::Learner => course.clickable(&exercise.path()),
        Origin::Solutions => course.clickable(&exercise.solution()),
        Origin::Submission(root) => root.join(exercise.path()).display().to_string(),
    }
}

//! `cargo xtask grade --submission`, and the gradebook.
//!
//! A `package` is the folder or zip file that a student handed in. A `submission` is the answers
//! found in it, which are graded with this clone's checks, in a `sandbox` where there is one.

mod gradebook;
mod package;
mod sandbox;
mod submission;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use console::style;
use xtask::course::{Course, Exercise};
use xtask::grade::{Format, Options};
use xtask::grader::Sandbox;
use xtask::language::t;
use xtask::report::{Sheet, json, junit, text};
use xtask::terminal::{escape_controls, say};

use sandbox::Bubblewrap;
use submission::Submission;

/// Whether everything asked for passes.
pub fn grade(course: &Course, options: &Options) -> Result<bool> {
    if options.submissions.is_empty() {
        let sheet = options.own_sheet(course)?;
        say!("{}\n{}", gradebook::header(&sheet, options.bom), gradebook::row(&sheet));
        return Ok(sheet.all_pass());
    }
    course.require_exercises()?;
    let submissions = read_all(course, &course.select(&options.ids)?, &options.submissions)?;
    let sandbox = Bubblewrap::find().inspect_err(warn_of_no_sandbox).ok();
    let mut grader = options.grader(course);
    grader.sandbox = sandbox.as_ref().map(|sandbox| sandbox as &dyn Sandbox);

    // Each sheet is printed as it is ready, so that a large class shows results from the start.
    let mut sheets = Vec::new();
    for submission in &submissions {
        let others = submissions.iter().filter(|other| !std::ptr::eq(*other, submission));
        let identical = others.filter(|other| other.has_same_work(submission));
        let sheet = Sheet {
            submission: Some(submission.name.clone()),
            verdicts: grader.grade_sources(&submission.sources)?,
            notes: submission.notes.clone(),
            unreadable: submission.unreadable,
            identical_to: identical.map(|other| other.name.clone()).collect(),
        };
        for note in &sheet.notes {
            warn(&format!("{}: {note}", submission.name));
        }
        match options.format {
            Format::Text => print_sheet(course, &sheet, submission),
            Format::Json => say!("{}", json::render(course, &sheet)),
            Format::Csv if sheets.is_empty() => {
                say!("{}\n{}", gradebook::header(&sheet, options.bom), gradebook::row(&sheet));
            }
            Format::Csv => say!("{}", gradebook::row(&sheet)),
            Format::Junit => {}
        }
        sheets.push(sheet);
    }
    if options.format == Format::Junit {
        say!("{}", junit::render(&sheets));
    }
    Ok(sheets.iter().all(Sheet::all_pass))
}

/// A path that does not exist is the instructor's slip, and stops everything before it starts.
fn read_all<'a>(
    course: &Course,
    exercises: &[&'a Exercise],
    paths: &[PathBuf],
) -> Result<Vec<Submission<'a>>> {
    let read = |path: &PathBuf| {
        let shown = escape_controls(&path.display().to_string());
        ensure!(
            path.symlink_metadata().is_ok(),
            t!(
                "the submission {shown} does not exist; give each student's folder or zip file, and any ID before --submission",
                "la entrega {shown} no existe; indica la carpeta o el zip de cada estudiante, y cualquier ID antes de --submission"
            )
        );
        Ok(Submission::read(course, exercises, path, name(path, paths)))
    };
    paths.iter().map(read).collect()
}

/// The folder's or file's own name, unless two submissions would share it.
fn name(path: &Path, all: &[PathBuf]) -> String {
    let namesakes = all.iter().filter(|other| other.file_name() == path.file_name());
    let name = path.file_name().filter(|_| namesakes.count() == 1);
    name.unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

fn print_sheet(course: &Course, sheet: &Sheet, submission: &Submission) {
    say!("{}", style(escape_controls(&submission.name)).bold().underlined());
    if sheet.unreadable {
        return say!(
            "{}\n",
            t!("Not graded: it cannot be read.", "Sin corregir: no se puede leer.")
        );
    }
    if !sheet.identical_to.is_empty() {
        let others = escape_controls(&sheet.identical_to.join(", "));
        say!("{}", t!("The same work as: {others}", "El mismo trabajo que: {others}"));
    }
    text::print_summary(course, sheet, |exercise| submission.location(exercise));
}

fn warn_of_no_sandbox(reason: &anyhow::Error) {
    warn(&t!(
        "there is no sandbox, so submissions run with all your rights: {reason:#}",
        "no hay sandbox, así que las entregas se ejecutan con todos tus permisos: {reason:#}"
    ));
}

fn warn(message: &str) {
    eprintln!("{} {}", t!("warning:", "aviso:"), escape_controls(message));
}

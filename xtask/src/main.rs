//! The grader, and everything else behind `cargo xtask`.
//!
//! `course` knows where things are, `grader` turns a file into a verdict, and `report` shows
//! verdicts. The commands are in `grade`, `learner`, `student` and `author`.

mod author;
mod cli;
mod course;
mod files;
mod grade;
mod grader;
mod hints;
mod keys;
mod language;
mod learner;
mod markdown;
mod process;
mod progress;
mod report;
mod stop;
mod student;
mod terminal;

use std::process::ExitCode;

use anyhow::Result;
use console::style;

use cli::Command;
use course::Course;
use language::Language;
use terminal::say;

fn main() -> ExitCode {
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        // What a shell reports for Ctrl-C.
        Err(error) if error.is::<stop::Stopped>() => ExitCode::from(130),
        Err(error) => {
            eprintln!("{} {error:#}", style("error:").for_stderr().red().bold());
            ExitCode::from(2)
        }
    }
}

/// Whether everything that the command looked at passes.
fn run() -> Result<bool> {
    stop::catch_signals()?;
    let root = course::find_root();
    Language::configured(root.as_deref())?.adopt();
    let Some(command) = cli::parse()? else {
        say!("{}", cli::help().trim_end());
        return Ok(true);
    };
    let course = &Course::at(root)?;
    match command {
        Command::Grade(options) => return grade::run(course, &options),
        Command::Review(ids) => return learner::review::run(course, &ids),
        Command::Solution { ids, anyway } => return learner::solution(course, &ids, anyway),
        Command::Check(ids) => return author::check::run(course, &ids),
        Command::Book => return author::book::run(course),
        Command::Status => learner::status(course)?,
        Command::Watch(ids) => learner::watch::run(course, &ids)?,
        Command::List(ids) => learner::list(course, &ids)?,
        Command::Hint(ids) => learner::hint::run(course, &ids)?,
        Command::Reset(ids) => learner::reset::run(course, &ids)?,
        Command::Lang(chosen) => learner::lang(course, chosen)?,
        Command::Student(folder) => student::run(course, &folder)?,
        Command::Sync { starters } => author::sync::run(course, &starters)?,
        Command::Stamp(names) => author::translations::stamp(course, &names)?,
        Command::Bench(names) => author::bench::run(course, &names)?,
    }
    Ok(true)
}

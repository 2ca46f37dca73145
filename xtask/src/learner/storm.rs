//! `cargo xtask storm`: generated nights on the project, until one fails.

use std::hash::{BuildHasher, RandomState};

use anyhow::{Context, Result, bail};
use console::style;

use crate::course::Course;
use crate::grader::{Ending, Grader, Origin, Outcome, Source};
use crate::language::t;
use crate::report::failure::first_and_last;
use crate::report::text::print_step;
use crate::terminal::{Counter, escape_controls, excerpt, say};

/// The nights of one run of the program, which has a time limit as a stage does.
const BATCH: u64 = 100;
/// A shrunk night has more only if the desk repeats itself.
const STORY_LINES: usize = 50;

/// Whether every invariant holds.
pub fn run(course: &Course, seed: Option<u64>, nights: u64, solutions: bool) -> Result<bool> {
    if solutions {
        course.require_solutions()?;
    }
    let origin = if solutions { Origin::Solutions } else { Origin::Learner };
    let stage = course.select(&["p9".to_owned()])?[0];
    let (grader, source) = (Grader::new(course), Source::read(course, stage, origin));
    // Short enough to type.
    let seed = seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000_000);
    say!(
        "{}",
        t!("Nights: {nights}, from seed {seed}", "Noches: {nights}, desde la semilla {seed}")
    );

    let counter = Counter::new(usize::try_from(nights)?);
    for played in (0..nights).step_by(BATCH as usize) {
        let (first, count) = (seed.wrapping_add(played), BATCH.min(nights - played));
        let (text, story) = play(&grader, &source, first, count)?;
        if let [seed, invariant, problem] = text.splitn(3, '\n').collect::<Vec<_>>()[..] {
            drop(counter);
            let heading = t!("{invariant} does not hold", "{invariant} no se cumple");
            say!("\n{}: {}\n", style(heading).red().bold(), escape_controls(problem));
            say!("{}\n", escape_controls(&first_and_last(&story, STORY_LINES)));
            let flag = if solutions { " --solutions" } else { "" };
            let again = format!("cargo xtask storm --seed {seed} --nights 1{flag}");
            print_step(&t!("Again", "Repite"), &again);
            return Ok(false);
        }
        counter.advance_bar(count as usize);
    }
    drop(counter);
    say!("{}", t!("All six invariants hold.", "Se cumplen los seis invariantes."));
    Ok(true)
}

/// The text and the story of the one case that `stages::main` records.
fn play(grader: &Grader, source: &Source, first: u64, count: u64) -> Result<(String, String)> {
    let arguments = ["storm", &first.to_string(), &count.to_string()];
    let mut run = match grader.run_project(source, &arguments)? {
        Outcome::Ran(run) => run,
        outcome => {
            if let Outcome::CompileError { messages, .. } = outcome {
                eprintln!("{}", excerpt(&console::strip_ansi_codes(&messages.concat()), 30));
            }
            bail!(t!(
                "the project does not build; `cargo xtask grade p1` says why",
                "el proyecto no compila; `cargo xtask grade p1` dice por qué"
            ))
        }
    };
    let case = run.cases.pop().unwrap_or_default();
    let cause = match &case.panic {
        Some(panic) if run.ending == Ending::Finished => escape_controls(&panic.message),
        _ => run.ending.to_string(),
    };
    let text = case.text.with_context(|| {
        t!(
            "the nights of `--seed {first} --nights {count}` could not be played: {cause}",
            "no se pudieron simular las noches de `--seed {first} --nights {count}`: {cause}"
        )
    })?;
    Ok((text, case.story))
}

//! Lesson 25: a run is killed at every step in turn, and is started over or resumed.

mod process;

use std::path::Path;

use anyhow::Result;
use reservo::journal::Journal;
use reservo::resilience::Keyed;
use reservo::rooms;

use process::{Process, QUESTION, STEPS, Scene};

const PROMPT: &str = "Quote the room, and then book it.";

fn main() -> Result<()> {
    let lesson = lesson::begin!();

    lesson.part("Killed at each step, and run again");
    println!("{:29}{:21}with a journal", "", "started over");
    println!("{:29}turns  bookings      turns  bookings", "killed");
    for (step, name) in STEPS.iter().enumerate() {
        for (moment, when) in [(2 * step, "before"), (2 * step + 1, "during")] {
            let over = Scene::killed_at(moment, start_over)?.run_again(start_over)?;
            let resumed = Scene::killed_at(moment, resume)?.run_again(resume)?;
            println!("{when} {name:22}{over}      {resumed}");
        }
    }

    lesson.part("The journal of a run that was killed during book_room");
    let scene = Scene::killed_at(7, resume)?;
    print!("{}", scene.journal);

    lesson.part("Resumed under another prompt");
    let changed = scene.run_again(|process, path| run(process, path, "Book it at once."));
    if let Err(error) = changed {
        println!("{error}");
    }

    lesson.end();
    Ok(())
}

fn start_over(mut process: Process, _: &Path) -> Result<()> {
    let tools = process.tools.wrap_all(Keyed::new);
    rooms::agent(tools).system_prompt(PROMPT).run(
        QUESTION,
        &mut process.model,
        &process.context,
    )?;
    Ok(())
}

fn resume(process: Process, path: &Path) -> Result<()> {
    run(process, path, PROMPT)
}

/// The first run and every later one are the same code.
fn run(process: Process, path: &Path, prompt: &str) -> Result<()> {
    let journal = Journal::open(path)?;
    let agent = rooms::agent(journal.tools(process.tools)).system_prompt(prompt);
    agent.run(QUESTION, &mut journal.model(process.model), &process.context)?;
    Ok(())
}

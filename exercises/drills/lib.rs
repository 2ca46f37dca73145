//! The drills: a night that is made from a seed, and the check of an answer against that night.
//!
//! Reading this package gives the drills away.

mod answer;
#[path = "../d1-first-page/checks/d1_first_page.rs"]
mod d1;
#[path = "../d2-slow-night/checks/d2_slow_night.rs"]
mod d2;
#[path = "../d3-no-answer/checks/d3_no_answer.rs"]
mod d3;
#[path = "../d4-the-bill/checks/d4_the_bill.rs"]
mod d4;
#[path = "../d5-three-complaints/checks/d5_three_complaints.rs"]
mod d5;
#[path = "../d6-on-your-own/checks/d6_on_your_own.rs"]
mod d6;
mod incident;
mod night;
mod stand_ins;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use harness::Check;

use answer::Answer;
use incident::Incident;
use night::Night;

/// One drill.
struct Drill {
    /// The message that wakes the learner, in English and in Spanish.
    page: [&'static str; 2],
    /// Draws what goes wrong.
    incident: fn(&mut fastrand::Rng) -> Incident,
}

fn drill(id: &str) -> Result<Drill> {
    Ok(match id {
        "d1" => d1::DRILL,
        "d2" => d2::DRILL,
        "d3" => d3::DRILL,
        "d4" => d4::DRILL,
        "d5" => d5::DRILL,
        "d6" => d6::DRILL,
        _ => anyhow::bail!("exercises/drills/lib.rs does not list the drill {id:?}"),
    })
}

/// Writes the night that the seed in `answer` stands for into `folder`, and gives its message.
pub fn write_night(id: &str, answer: &str, folder: &Path, in_spanish: bool) -> Result<String> {
    let drill = drill(id)?;
    let page = drill.page[usize::from(in_spanish)];
    let night = Night::new(id, &drill, answer::seed(answer)?);
    night.write(folder, page).with_context(|| format!("cannot write in {}", folder.display()))?;
    Ok(page.to_owned())
}

/// The whole of the graded program.
pub fn main(id: &str, answer: &str) -> ExitCode {
    harness::main(|check| cases(id, answer, check))
}

/// The text of every case of a drill, in the form that its snapshot holds.
pub fn transcript(id: &str, answer: &str) -> String {
    harness::transcript(|check| cases(id, answer, check))
}

/// A case says whether a field is right, and never what would be.
fn cases(id: &str, answer: &str, check: &mut Check) {
    let read = Answer::read(answer).and_then(|answer| {
        let truth = Night::new(id, &drill(id)?, answer.seed).truth();
        Ok((answer, truth))
    });
    check.case("the answer can be read", || match &read {
        Ok(_) => "every field is filled in".to_owned(),
        Err(error) => format!("{error:#}"),
    });
    for (rule, judge) in answer::RULES {
        check.case(rule, || match &read {
            Ok((answer, truth)) => judge(answer, truth).unwrap_or("right").to_owned(),
            Err(_) => "not judged, as the answer cannot be read".to_owned(),
        });
    }
}

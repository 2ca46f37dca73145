//! Times a stage's verdict after a save, turn about with what cargo alone would take to build it,
//! and then the storm.

use anyhow::Result;
use xtask::course::{Course, PROJECT};
use xtask::grader::{Origin, Source};
use xtask::terminal::say;

use super::{edit, print_row, time};
use crate::student::edition::Edition;

const EDITS: usize = 5;
const NIGHTS: u32 = 2000;

pub fn run(course: &Course) -> Result<()> {
    course.require_solutions()?;
    let scratch = tempfile::tempdir()?;
    let root = scratch.path();
    Edition::of(course)?.write(root)?;
    let manifest = format!("{PROJECT}/Cargo.toml");
    let build = ["cargo", "build", "--manifest-path", &manifest, "--target-dir", "target"];

    say!(
        "From an edit of the solved project to the verdict: median (least to most), and the ratio"
    );
    // No number comes twice, or the grader would reuse an earlier stage's run of the same bytes.
    let mut numbers = 0..;
    for stage in course.stages() {
        let solution = Source::read(course, stage, Origin::Solutions).work;
        solution.write_over(&solution, root, &stage.path())?;
        let grade = ["cargo", "xtask", "grade", stage.id()];
        time(root, &grade)?;
        time(root, &build)?;
        let (mut graded, mut built) = (Vec::new(), Vec::new());
        for number in numbers.by_ref().take(EDITS) {
            edit(&root.join(stage.path()).join("lib.rs"), number)?;
            graded.push(time(root, &grade)?);
            built.push(time(root, &build)?);
        }
        print_row("cargo build", &built, &built);
        print_row(&grade[1..].join(" "), &graded, &built);
    }

    let storm = ["cargo", "xtask", "storm", "--nights", &NIGHTS.to_string()];
    let seconds = time(root, &storm)?;
    say!("The storm: {:.0} nights a second, from a random seed", f64::from(NIGHTS) / seconds);
    Ok(())
}

use std::cell::LazyCell;

use harness::Check;
use nexo::storm::{Explanation, Failure, Invariant, Open, Storm};

use crate::Stage;

const FIRST_SEED: u64 = 1;
const NIGHTS: u64 = 200;

pub fn cases(stage: &mut Stage) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let storm = Storm::new(stage.open, folder.path());
    // Played once, and inside the first case, where a panic or an endless loop is the desk's.
    let failures = LazyCell::new(|| storm.play(FIRST_SEED, NIGHTS).expect("a folder and a port"));
    for (invariant, rule) in [
        (Invariant::Money, "Money: only what was asked for or approved moves, once"),
        (Invariant::Truth, "Truth: no answer and no outcome contradicts the ledger"),
        (Invariant::Privacy, "Privacy: private data stays out of the log, answers and requests"),
        (Invariant::Courtesy, "Courtesy: every Retry-After is kept, and every repeat has its key"),
        (Invariant::Limits, "Limits: every email is answered, within the budget and the deadline"),
        (Invariant::Progress, "Progress: once the faults stop, emails and refunds are served"),
    ] {
        stage.check.case_with_story(rule, || {
            let Some(&failure) = failures.iter().find(|it| it.invariant == invariant) else {
                return (format!("holds on all {NIGHTS} nights"), String::new());
            };
            let Explanation { problem, story } = explain(&storm, failure);
            let again = format!("cargo xtask storm --seed {} --nights 1", failure.seed);
            (format!("{problem}\nplay it again: {again}"), story)
        });
    }
}

/// For `cargo xtask storm`: one case, whose text is empty if every invariant holds. If not, its
/// lines are the first failure's seed, its invariant and the problem.
pub fn first_failure(check: &mut Check, open: Open, first_seed: u64, nights: u64) {
    check.case_with_story("storm", || {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let storm = Storm::new(open, folder.path());
        let failures = storm.play(first_seed, nights).expect("a folder and a port");
        let Some(&failure) = failures.first() else { return Default::default() };
        let Explanation { problem, story } = explain(&storm, failure);
        (format!("{}\n{:?}\n{problem}", failure.seed, failure.invariant), story)
    });
}

fn explain(storm: &Storm, failure: Failure) -> Explanation {
    // What the desk panicked with on another night has no place in this one's story.
    harness::forget_panic();
    storm.explain(failure).expect("a folder and a port")
}

use std::collections::BTreeSet;

use super::exercise::{Desk, Review};

/// A case, who acts on it, and the answer in question.
enum Step {
    Proposes(&'static str, &'static str, &'static str),
    Confirms(&'static str, &'static str, &'static str),
    Rejects(&'static str, &'static str, &'static str),
}
use Step::{Confirms, Proposes, Rejects};

const FOCUS: Step = Proposes("run-1", "model", "Focus");

pub fn cases(check: &mut harness::Check) {
    check.case("a review settles its own case, and no other", || {
        let other = Proposes("run-2", "model", "Focus");
        let (yes, no) = (Confirms("run-1", "Inés", "Focus"), Rejects("run-2", "Inés", "Focus"));
        play([FOCUS, other, yes, no])
    });
    check.case("a review of an earlier answer is stale", || {
        let rewrite = Proposes("run-1", "model", "Studio");
        play([
            FOCUS,
            rewrite,
            Confirms("run-1", "Inés", "Focus"),
            Confirms("run-1", "Inés", "Studio"),
        ])
    });
    check.case("a new answer does not inherit the old one's verdict", || {
        play([FOCUS, Confirms("run-1", "Inés", "Focus"), Proposes("run-1", "model", "Studio")])
    });
    check.case("nobody reviews their own answer, be they model or person", || {
        let rewrite = Proposes("run-1", "Inés", "Studio");
        play([
            FOCUS,
            Confirms("run-1", "model", "Focus"),
            rewrite,
            Confirms("run-1", "Inés", "Studio"),
        ])
    });
    check.case("an unsigned review is not independent", || {
        play([FOCUS, Confirms("run-1", "", "Focus"), Confirms("run-1", "  ", "Focus")])
    });
    check.case("the same answer again changes nothing", || {
        let again = Proposes("run-1", "Raúl", "Focus");
        play([FOCUS, Rejects("run-1", "Inés", "Focus"), again, Confirms("run-1", "model", "Focus")])
    });
    check.case("a later review overrules, but a refused one changes nothing", || {
        let (first, second) =
            (Confirms("run-1", "Inés", "Focus"), Rejects("run-1", "Raúl", "Focus"));
        play([FOCUS, first, second, Confirms("run-1", "model", "Studio")])
    });
    check.case("a review that comes before its answer is not kept", || {
        play([Confirms("run-1", "Inés", "Focus"), FOCUS])
    });
}

/// A line for each step, which ends with where every case so far then stands.
fn play(steps: impl IntoIterator<Item = Step>) -> String {
    let (mut desk, mut cases) = (Desk::default(), BTreeSet::new());
    let line = |step| {
        let (Proposes(case, who, answer)
        | Confirms(case, who, answer)
        | Rejects(case, who, answer)) = step;
        let mut review =
            |confirms| desk.review(case, &Review { reviewer: who, saw: answer, confirms });
        let (verb, result) = match step {
            Confirms(..) => ("confirms", review(true)),
            Rejects(..) => ("rejects", review(false)),
            Proposes(..) => {
                desk.propose(case, who, answer);
                ("proposes", Ok(()))
            }
        };
        let refusal = result.err().map(|refusal| format!(" (refused: {refusal:?})"));
        cases.insert(case);
        let stands = |case: &&str| {
            desk.outcome(case).map_or("unknown".to_owned(), |outcome| outcome.to_string())
        };
        let outcome = cases.iter().map(stands).collect::<Vec<_>>().join(", ");
        format!("{case}: {who:?} {verb} {answer}{} -> {outcome}\n", refusal.unwrap_or_default())
    };
    steps.into_iter().map(line).collect()
}

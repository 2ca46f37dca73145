//! The expected cases of an exercise. Snapshots are only ever read here, so no setting of insta's
//! has a say in a verdict.

use anyhow::{Result, anyhow};

use crate::course::{Course, Exercise};
use crate::language::t;

/// cargo-insta reviews only within the packages that it is given: the tests are in the first of
/// these, and their snapshots in the second.
pub const WRITE_SNAPSHOTS: &str =
    "cargo insta test -p reservo-solutions -p reservo-exercises --review";

pub struct ExpectedCase {
    pub rule: String,
    pub text: String,
}

pub fn cases(course: &Course, exercise: &Exercise) -> Result<Vec<ExpectedCase>> {
    let path = exercise.snapshot();
    let unusable = |reason: String| {
        anyhow!(t!(
            "cannot use the snapshot {path} ({reason}); restore it with git or, as its author, write it with `{WRITE_SNAPSHOTS}`",
            "no se puede usar el snapshot {path} ({reason}); restáuralo con git o, si el ejercicio es tuyo, genéralo con `{WRITE_SNAPSHOTS}`"
        ))
    };
    // insta would take conflict markers for expected text.
    course.read(&path).map_err(|error| unusable(format!("{error:#}")))?;
    let snapshot = insta::Snapshot::from_file(&course.path(&path));
    let snapshot = snapshot.map_err(|error| unusable(error.to_string()))?;
    let transcript = snapshot.as_text().map(ToString::to_string);

    let mut cases: Vec<ExpectedCase> = Vec::new();
    for line in transcript.unwrap_or_default().lines() {
        if let Some(rule) = line.strip_prefix("## ") {
            cases.push(ExpectedCase { rule: rule.to_owned(), text: String::new() });
        } else if let Some(case) = cases.last_mut() {
            case.text.extend([line, "\n"]);
        }
    }
    for case in &mut cases {
        case.text.truncate(case.text.trim_end().len());
    }
    if cases.is_empty() {
        return Err(unusable(t!("it has no case", "no tiene ningún caso")));
    }
    Ok(cases)
}

//! A canary's two arms, beside the gate's result on them.

use reservo::canary::{Arm, Comparison, Finding};
use serde_json::{Value, json};

use crate::words::{self, count};
use reservo::text::escape_controls;

pub fn text(comparison: &Comparison, unit: Option<&str>) -> String {
    let arms = [("Canary", comparison.canary), ("Control", comparison.control)];
    let arms = arms.map(|(name, arm)| format!("{name}: {}", words::failures(arm.runs)));
    let notes = notes(comparison, unit).into_iter().map(|note| format!("Note: {note}"));
    arms.into_iter().chain(notes).map(|line| escape_controls(&line) + "\n").collect()
}

pub fn json(comparison: &Comparison, unit: Option<&str>) -> Value {
    let arm = |Arm { runs, observations, .. }: Arm| {
        json!({
            "runs": runs.rate.total,
            "failures": runs.rate.count,
            "in_review": runs.in_review,
            "unchecked": runs.unchecked,
            "units": observations.total,
            "failed_units": observations.count,
        })
    };
    let finding = match comparison.finding() {
        Finding::Harm => "harm",
        Finding::NoHarmYet => "no_harm_yet",
        Finding::EmptyArm => "empty_arm",
        Finding::WrongShare => "wrong_share",
        Finding::UnobservedArm => "unobserved_arm",
        Finding::Incomplete => "incomplete",
        _ => "bad_units",
    };
    json!({
        "finding": finding,
        "evidence": comparison.evidence(),
        "share": comparison.share.get(),
        "unit": unit,
        "canary": arm(comparison.canary),
        "control": arm(comparison.control),
        "notes": notes(comparison, unit),
    })
}

fn notes(comparison: &Comparison, unit: Option<&str>) -> Vec<String> {
    let mut notes = vec![match unit {
        Some(unit) => format!("Each {unit:?} counts once, and as a failure if any of its runs was one."),
        None => "Each run counts as independent. If a customer can have several, name their label with --canary-unit.".to_owned(),
    }];
    if comparison.unlabelled > 0 {
        let runs = count(comparison.unlabelled, "run");
        notes.push(format!("The control includes {runs} with no label of the canary's name."));
    }
    notes.extend(words::unobserved(
        comparison.canary.runs.unobserved + comparison.control.runs.unobserved,
    ));
    notes
}

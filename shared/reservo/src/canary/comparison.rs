//! The two arms, counted from runs.

use std::collections::HashMap;
use std::fmt;

use super::evidence::HARMS;
use super::{ENOUGH_EVIDENCE, Finding, Share};
use crate::outcome::Outcome;
use crate::signals::{Ending, Failures, Rate, Scope, Signals};

/// A shortfall of checks within this many standard errors is chance.
const CHECK_TOLERANCE: f64 = 3.0;

/// A canary's runs beside all the others. It displays as its finding, in a sentence.
#[derive(Debug, Clone, PartialEq)]
pub struct Comparison {
    /// The share that customers were assigned by.
    pub share: Share,
    /// The runs with the canary's label.
    pub canary: Arm,
    /// Every other run.
    pub control: Arm,
    /// The control's runs that have no label of that name at all.
    pub unlabelled: u64,
    /// The customers that are in both arms.
    pub in_both_arms: u64,
    /// The runs that name no customer, though customers are counted.
    pub without_unit: u64,
    /// The lost events, and the failures of runs whose start and so whose labels are missing. Any
    /// of them could be a failure of the canary's.
    pub unassigned: u64,
    gap: Option<String>,
}

/// One version's runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Arm {
    /// All of them.
    pub runs: Failures,
    /// What the test counts: the customers who met a failure, or else the runs that were one.
    pub observations: Rate,
    /// The runs that have a final verdict, out of those that did not fail outright.
    pub checked: Rate,
}

impl Comparison {
    /// Compares the runs that have `label`, a name and a value, with the rest.
    ///
    /// With a `unit`, which names the label of the customer, each customer counts once. Without one each
    /// run counts, and one unlucky customer who keeps trying can pass for many.
    pub fn of(
        signals: &Signals,
        (name, value): (&str, &str),
        share: Share,
        unit: Option<&str>,
    ) -> Self {
        let (mut arms, mut unlabelled, mut without_unit) = ([Arm::default(); 2], 0, 0);
        // For each arm that a customer was in, whether they met a failure there.
        let mut customers: HashMap<&str, [Option<bool>; 2]> = HashMap::new();
        let mut unassigned = signals.gaps().lost_events();
        for (_, run) in signals.runs() {
            if run.starts == 0 {
                unassigned += u64::from(run.is_failure());
                continue;
            }
            let version = run.labels.get(name);
            unlabelled += u64::from(version.is_none());
            let arm = usize::from(version == Some(value));
            arms[arm].runs.add(run);
            if matches!(run.ending(), Ending::Completed | Ending::Unrecorded) {
                let is_final =
                    run.outcome().is_some_and(|it| it != Outcome::SemanticReviewRequired);
                arms[arm].checked += Rate::of([is_final]);
            }
            match unit.map(|unit| run.labels.get(unit)) {
                None => arms[arm].observations = arms[arm].runs.rate,
                Some(None) => without_unit += 1,
                Some(Some(customer)) => {
                    *customers.entry(customer).or_default()[arm].get_or_insert(false) |=
                        run.is_failure();
                }
            }
        }
        let mut in_both_arms = 0;
        for seen in customers.into_values() {
            in_both_arms += u64::from(seen.iter().all(Option::is_some));
            for (arm, failed) in arms.iter_mut().zip(seen) {
                arm.observations += Rate::of(failed);
            }
        }
        let [control, canary] = arms;
        let gap = signals.gaps().reason(Scope::Outcomes).map(str::to_owned);
        Self { share, canary, control, unlabelled, in_both_arms, without_unit, unassigned, gap }
    }

    /// [The evidence](Share::evidence) of harm so far.
    pub fn evidence(&self) -> f64 {
        self.share.evidence(self.canary.observations.count, self.control.observations.count)
    }

    /// What the test says.
    pub fn finding(&self) -> Finding {
        if self.in_both_arms > 0 || self.without_unit > 0 {
            return Finding::BadUnits;
        }
        let is_unobserved = self.canary.runs.is_unobserved() || self.control.runs.is_unobserved();
        match self.share.finding(self.canary.observations, self.control.observations) {
            Finding::Harm | Finding::NoHarmYet if is_unobserved => Finding::UnobservedArm,
            Finding::NoHarmYet if self.is_checked_less() => Finding::UnobservedArm,
            Finding::NoHarmYet if self.could_hide_harm() => Finding::Incomplete,
            finding => finding,
        }
    }

    /// Whether the canary is checked so much less that the least harm which is tested for would
    /// look like none.
    fn is_checked_less(&self) -> bool {
        let Some(usual) = self.control.checked.value() else { return false };
        let Rate { count, total } = self.canary.checked;
        let (checked, expected) = (count as f64, usual * total as f64);
        let standard_error = (expected * (1.0 - usual)).sqrt();
        checked * HARMS[0] <= expected && expected - checked > CHECK_TOLERANCE * standard_error
    }

    fn could_hide_harm(&self) -> bool {
        let (canary, control) = (self.canary.observations.count, self.control.observations.count);
        // A lost event may be a failure of the canary's, or the good end of a run of the control's.
        let worst = [
            (canary + self.unassigned, control),
            (canary, control.saturating_sub(self.unassigned)),
        ];
        self.gap.is_some()
            || worst.iter().any(|&(a, b)| self.share.evidence(a, b) >= ENOUGH_EVIDENCE)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (canary, control) = (self.canary.observations, self.control.observations);
        let evidence = match self.evidence() {
            small if small < 0.01 => "under 0.01".to_owned(),
            // Rounded down, so that what is short of enough never reads as enough.
            shown if shown < 1e6 => format!("{:.2}", (shown * 100.0).floor() / 100.0),
            _ => "over a million".to_owned(),
        };
        let figures = format!(
            "{canary} against {control}; evidence {evidence}, and {ENOUGH_EVIDENCE} is enough"
        );
        match self.finding() {
            Finding::Harm => write!(f, "it fails more: {figures}"),
            Finding::NoHarmYet => write!(f, "no harm has shown yet: {figures}"),
            Finding::EmptyArm if canary.total == 0 => write!(f, "no run has the canary's label"),
            Finding::EmptyArm => {
                write!(f, "every run has the canary's label, so there is nothing to compare with")
            }
            Finding::Incomplete => match &self.gap {
                Some(reason) => f.write_str(reason),
                None => write!(
                    f,
                    "{figures}, which damaged lines and runs with no start ({}) could reach: repair or remove them",
                    self.unassigned
                ),
            },
            Finding::UnobservedArm if self.is_checked_less() => write!(
                f,
                "{} of its runs have a verdict, against {} of the control's: verify both arms alike",
                self.canary.checked, self.control.checked
            ),
            Finding::UnobservedArm => {
                let arm = if self.canary.runs.is_unobserved() { "canary" } else { "control" };
                write!(
                    f,
                    "nothing says how the {arm}'s runs ended, and none has an outcome: log one or the other"
                )
            }
            Finding::WrongShare => write!(
                f,
                "it has {} of the traffic, and not {}: check how it is assigned, and count only from its start",
                Rate::new(canary.total, canary.total + control.total),
                self.share
            ),
            Finding::BadUnits if self.without_unit > 0 => {
                write!(
                    f,
                    "the unit's label is missing from {} of the runs: give it to all",
                    self.without_unit
                )
            }
            Finding::BadUnits => write!(
                f,
                "both arms have {} of the same units: assign each by a stable hash, and count only from the canary's start",
                self.in_both_arms
            ),
        }
    }
}

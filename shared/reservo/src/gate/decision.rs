//! What a gate found.

use std::fmt;

use super::Figure;

/// A gate's ruling on each of its rules. It displays as a line for each, and then the result.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
#[must_use = "a gate stops nothing unless someone asks whether it `passed`"]
pub struct Decision {
    /// In the order of the rules.
    pub rulings: Vec<Ruling>,
    /// What [`no_worse_than`](super::Gate::no_worse_than) left out, for want of data.
    pub not_compared: Vec<Figure>,
}

/// How one rule fared.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ruling {
    /// What the rule is about.
    pub figure: Figure,
    /// Whether it held.
    pub standing: Standing,
    /// The figures behind that, or what is missing. It is for people, and its wording may change.
    pub reason: String,
}

/// Whether a rule held. Only the first of these lets a change through.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Standing {
    /// The figure is good enough.
    Held,
    /// It is not.
    Broken,
    /// The runs do not give the figure.
    Unknown,
    /// There is too little data to tell it from the baseline's.
    TooFew,
}

impl Decision {
    /// Whether there were rules, and all of them held.
    pub fn passed(&self) -> bool {
        !self.rulings.is_empty() && self.objections().next().is_none()
    }

    /// The rulings that keep the gate shut.
    pub fn objections(&self) -> impl Iterator<Item = &Ruling> {
        self.rulings.iter().filter(|ruling| ruling.standing != Standing::Held)
    }

    /// The result in one line, which names each figure that stood in the way.
    pub fn summary(&self) -> String {
        let objections: Vec<_> = self
            .objections()
            .map(|Ruling { figure, standing, .. }| match standing {
                Standing::Broken => figure.to_string(),
                _ => format!("{figure} ({standing})"),
            })
            .collect();
        match self.rulings.len() {
            0 => "STOPPED: there is no rule to check".to_owned(),
            _ if objections.is_empty() => "PASSED: every rule held".to_owned(),
            _ => format!("STOPPED by: {}", objections.join(", ")),
        }
    }
}

impl Ruling {
    pub(super) fn new(figure: &Figure, standing: Standing, reason: impl ToString) -> Self {
        Self { figure: figure.clone(), standing, reason: reason.to_string() }
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Held => "ok",
            Self::Broken => "BROKEN",
            Self::Unknown => "unknown",
            Self::TooFew => "too few",
        })
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths = self.rulings.iter().map(|ruling| ruling.figure.to_string().chars().count());
        let width = widths.max().unwrap_or(0).min(40);
        for Ruling { figure, standing, reason } in &self.rulings {
            writeln!(f, "{standing:<7}  {figure:<width$}  {reason}")?;
        }
        if !self.not_compared.is_empty() {
            let brief = |figure: &Figure| match figure {
                Figure::FailureRateOf(tool) => format!("tool {}", tool.escape_debug()),
                _ => figure.to_string(),
            };
            let names: Vec<_> = self.not_compared.iter().map(brief).collect();
            writeln!(f, "not compared, for want of data: {}", names.join(", "))?;
        }
        f.write_str(&self.summary())
    }
}

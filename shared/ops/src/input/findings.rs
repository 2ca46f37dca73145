//! What reading turns up besides events: damage, caveats, and reasons to stop.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use reservo::log::LineError;

use super::Format;
use crate::wire::json::DEPTH_LIMIT;

/// The most bytes in a line or an array element.
pub(super) const RECORD_LIMIT: usize = 64 << 20;

/// How many damaged lines are named. The rest are only counted.
const NAMED_DAMAGE: usize = 10;

/// Where a record is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    /// The file's index among the sources.
    pub file: usize,
    pub line: u64,
    /// Puts the records that share a line in order.
    pub rank: u64,
}

/// Why a file cannot be read at all.
#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(
        "a line or array element is over the limit of {} MiB: split it, or take it out",
        RECORD_LIMIT >> 20
    )]
    TooLong { line: u64 },
    #[error("the JSON is nested beyond the limit of {DEPTH_LIMIT} levels: take this record out")]
    TooDeep { line: u64 },
    #[error("{}", LineError::NewerFormat(*version))]
    NewerFormat { line: u64, version: u64 },
}

impl Refusal {
    /// The error, with its place in the file called `name`.
    pub fn in_file(self, name: &str) -> anyhow::Error {
        let place = match self {
            Self::Io(_) => format!("cannot read {name}"),
            Self::TooLong { line } | Self::TooDeep { line } | Self::NewerFormat { line, .. } => {
                format!("{name}:{line}")
            }
        };
        anyhow::Error::new(self).context(place)
    }
}

/// Something that whoever reads the figures should know.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Caveat {
    LatencyIncludesPeople,
    SubagentsMissing,
    NoTokens,
    EstimatedTokens,
    ErrorsByText,
    NoToolResults,
    OtherTariff,
    WebSearches,
    NotUtf8,
}

impl Caveat {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::LatencyIncludesPeople => {
                "Claude Code's tool latency runs from call to result, so it includes waiting for \
                 a person, and a call that the person rejects is an error."
            }
            Self::SubagentsMissing => {
                "Some subagents' transcripts are not in the input, so their tokens are not \
                 counted: give the project's whole folder."
            }
            Self::NoTokens => "Conversations record no tokens: --estimate guesses them.",
            Self::EstimatedTokens => {
                "Tokens are estimated at four characters each, without the tools' schemas."
            }
            Self::ErrorsByText => {
                "OpenAI's tool messages have no error flag, so errors are told by how the text \
                 starts: see --error-prefix."
            }
            Self::NoToolResults => {
                "Responses hold tool calls but not their results, so no tool error can show."
            }
            Self::OtherTariff => {
                "Some calls used a batch, priority, fast or regional tariff, and are priced at \
                 the standard one."
            }
            Self::WebSearches => "Web searches are billed apart from tokens, and are not counted.",
            Self::NotUtf8 => "Some lines are not UTF-8, and were read as Windows-1252.",
        }
    }
}

/// Something that a reader did not understand or left out, and that could change a figure.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    /// The figures that it could change. A gate passes on none of them.
    pub affects: Affects,
    /// What it is and what to do about it, for the report's notes.
    pub sentence: String,
}

/// A group of figures.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Affects {
    /// Tokens and money. A gap in one call's is in its event instead, as `unaccounted`.
    Cost,
    /// Tool calls and their errors.
    Tools,
    /// Success rates, pass^k and the cost of a success.
    Outcomes,
    /// Any figure, as when a file is left out.
    Everything,
}

/// What one reader, or all of them, found.
#[derive(Debug, Default)]
pub(super) struct Findings {
    /// How many records were damaged.
    pub skipped: u64,
    /// The first few of those, and what is wrong with each.
    pub damage: BTreeMap<Position, String>,
    /// The files that are in no known format, by index.
    pub unrecognised: BTreeSet<usize>,
    pub formats: BTreeSet<Format>,
    pub caveats: BTreeSet<Caveat>,
    pub gaps: BTreeSet<Gap>,
}

impl Findings {
    pub fn skip(&mut self, at: Position, reason: String) {
        self.skipped += 1;
        self.name(at, reason);
    }

    pub fn merge(&mut self, other: Self) {
        self.skipped += other.skipped;
        other.damage.into_iter().for_each(|(at, reason)| self.name(at, reason));
        self.unrecognised.extend(other.unrecognised);
        self.formats.extend(other.formats);
        self.caveats.extend(other.caveats);
        self.gaps.extend(other.gaps);
    }

    fn name(&mut self, at: Position, mut reason: String) {
        // A parser may quote the value that it could not read, however long that is.
        if let Some((end, _)) = reason.char_indices().nth(300) {
            reason.replace_range(end.., "…");
        }
        self.damage.entry(at).or_insert(reason);
        if self.damage.len() > NAMED_DAMAGE {
            self.damage.pop_last();
        }
    }
}

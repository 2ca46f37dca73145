//! From files to signals: every format, as people save it, whole and damaged.

#![allow(clippy::unwrap_used, reason = "a test may panic")]

mod accounting;
mod claude_code;
mod conversations;
mod copies;
mod damage;
mod files;
mod frameworks;
mod log_format;
mod monotonic;
mod otel;
mod properties;
mod responses;

use std::fs;
use std::path::PathBuf;

use reservo::cost::{COURSE_MODEL, Money, Price, PriceList, TokenRate};
use reservo::log::Trail;
use reservo::signals::{Gaps, Signals};
use reservo_ops::input::{Folded, Input, Options};
use serde_json::Value;
use tempfile::TempDir;

const LOG: &str = include_str!("fixtures/format-1.jsonl");
const CONVERSATIONS: &str = include_str!("fixtures/conversations.jsonl");
const TAU_BENCH: &str = include_str!("fixtures/tau-bench.jsonl");
const RESPONSES: &str = include_str!("fixtures/responses.jsonl");
const CLAUDE_CODE: &str = include_str!("fixtures/claude-code.jsonl");

/// A sample of each format, under the format's name.
const SAMPLES: [(&str, &str); 5] = [
    ("run-log", LOG),
    ("conversations", CONVERSATIONS),
    ("tau-bench", TAU_BENCH),
    ("responses", RESPONSES),
    ("claude-code", CLAUDE_CODE),
];

/// `small` has the course's rates, in dollars a million: 3 in, 15 out, 0.30 read, 3.75 and 6
/// written. `large` has 10 in and 50 out.
fn prices() -> PriceList {
    let rate = |dollars: u64| TokenRate::per_million(Money::from_cents(100 * dollars));
    PriceList::new("test prices")
        .with(COURSE_MODEL, Price::course())
        .with("small", Price::course())
        .with("large", Price::new(rate(10), rate(50)))
}

/// A folder of files to read.
struct Files {
    folder: TempDir,
    options: Options,
}

impl Files {
    fn none() -> Self {
        Self { folder: TempDir::new().unwrap(), options: Options::default() }
    }

    /// One file, called `a`.
    fn one(content: impl AsRef<[u8]>) -> Self {
        Self::none().with("a", content)
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    fn options(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.options);
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn input(&self) -> Input {
        Input::open(&[self.folder.path().into()], &self.options).unwrap()
    }

    fn try_fold(&self) -> anyhow::Result<Folded> {
        self.input().fold(prices().into())
    }

    fn fold(&self) -> Folded {
        self.try_fold().unwrap()
    }

    /// The signals of files that must have no damage.
    fn signals(&self) -> Signals {
        let folded = self.fold();
        assert_eq!(folded.skipped_lines, 0);
        folded.signals
    }

    fn trails(&self) -> Vec<Trail> {
        self.input().trails(&|_| true).unwrap()
    }

    fn error(&self) -> String {
        format!("{:#}", self.try_fold().unwrap_err())
    }

    /// Whether the cost is said to leave out something with these words.
    fn leaves_out(&self, words: &str) -> bool {
        let signals = self.signals();
        signals
            .models()
            .values()
            .flat_map(|model| &model.unaccounted)
            .any(|what| what.contains(words))
    }

    fn has_note(&self, words: &str) -> bool {
        self.fold().notes.iter().any(|note| note.contains(words))
    }
}

/// `signals` as they would be if nothing were known to be missing.
fn without_gaps(mut signals: Signals) -> Signals {
    signals.set_gaps(Gaps::default());
    signals
}

/// A file in `cases`.
fn case(name: &str) -> String {
    fs::read_to_string(format!("{}/tests/input/cases/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

fn records(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Each tool's name, calls and errors.
fn tools(signals: &Signals) -> Vec<(&str, u64, u64)> {
    signals.tools().iter().map(|(name, tool)| (name.as_str(), tool.calls, tool.errors)).collect()
}

/// Input, output, cache reads and cache writes.
fn tokens(signals: &Signals) -> [u64; 4] {
    let usage = signals.usage().unwrap();
    [usage.input, usage.output, usage.cache_read, usage.cache_write()]
}

fn dollars(text: &str) -> Option<Money> {
    Some(text.parse().unwrap())
}

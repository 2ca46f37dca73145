//! The formats, each of which only translates its records into events.
//!
//! To add one, write a [`Reader`] in a file of its own, and give it a line in the table below.

mod claude_code;
mod conversation;
pub(super) mod fast_line;
mod history;
mod otel;
mod response;
mod run_log;
mod saved_stream;
mod tau2;
mod tau_bench;

use jiff::Timestamp;
use serde::Deserialize;

use super::aggregate::Aggregate;
use super::diagnostics::{Caveat, Extent};
use super::output::Output;
use crate::wire::{Lenient, Raw};

/// Makes [`Format`] and [`Readers`] from the table.
macro_rules! formats {
    ($(#[doc = $about:literal] $format:ident = $name:literal, $module:ident::$reader:ident, $rank:literal;)*) => {
        /// A kind of input.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
        pub enum Format {
            $(#[doc = $about] #[value(name = $name)] $format,)*
        }

        impl Format {
            /// What `--from` and reports call it.
            pub fn name(self) -> &'static str {
                match self { $(Self::$format => $name,)* }
            }

            /// Whether several threads may read one file.
            pub(super) fn is_parallel(self) -> bool {
                match self { $(Self::$format => $module::$reader::PARALLEL,)* }
            }

            /// Whether its signals depend on long strings.
            pub(super) fn needs_prose(self) -> bool {
                match self { $(Self::$format => $module::$reader::NEEDS_PROSE,)* }
            }

            /// How much one of its records holds.
            pub(super) fn extent(self) -> Extent {
                match self { $(Self::$format => $module::$reader::EXTENT,)* }
            }

            /// When one of its records was written, if it says.
            pub(super) fn time_of(self, json: &str) -> Option<Timestamp> {
                match self { $(Self::$format => $module::$reader::time_of(json),)* }
            }

            /// The most particular format that this record is in, or `only` that one.
            pub(super) fn of(json: &str, only: Option<Self>) -> Option<Self> {
                let mut all = [$(($rank, Self::$format, $module::$reader::recognises as fn(&str) -> bool),)*];
                all.sort_by_key(|&(rank, ..)| rank);
                let tried = all.into_iter().filter(|&(_, format, _)| only.is_none_or(|only| only == format));
                tried.into_iter().find(|(.., recognises)| recognises(json)).map(|(_, format, _)| format)
            }
        }

        /// One reader of each format.
        #[derive(Default)]
        pub(super) struct Readers {
            $($module: $module::$reader,)*
        }

        impl Readers {
            pub fn read<C: Aggregate>(&mut self, format: Format, record: Json, output: &mut Output<C>) -> Read {
                match format { $(Format::$format => self.$module.read(record, output),)* }
            }

            pub fn merge(&mut self, other: Self) {
                $(self.$module.merge(other.$module);)*
            }

            pub fn finish<C: Aggregate>(self, output: &mut Output<C>) {
                $(self.$module.finish(output);)*
            }
        }
    };
}

// The number is the order in which they are tried: a response, say, is also a message.
formats! {
    /// Reservo's run log
    RunLog = "run-log", run_log::RunLog, 1;
    /// Anthropic or OpenAI conversations: lists of messages
    Conversations = "conversations", conversation::Conversations, 9;
    /// tau-bench results
    TauBench = "tau-bench", tau_bench::Trials, 3;
    /// tau2-bench results, or simulations alone
    Tau2 = "tau2", tau2::Simulations, 4;
    /// Anthropic or OpenAI response bodies
    Responses = "responses", response::Responses, 5;
    /// Anthropic or OpenAI streams, as server-sent events
    Stream = "stream", saved_stream::Streams, 0;
    /// Claude Code transcripts
    ClaudeCode = "claude-code", claude_code::Sessions, 2;
    /// OpenTelemetry traces, in OTLP/JSON
    Otlp = "otlp", otel::Traces, 6;
}

/// One thread's reader of one format.
trait Reader: Default {
    /// Whether several threads may read one file. Not if runs are numbered as they come.
    const PARALLEL: bool = false;

    /// Whether its signals depend on long strings, as an estimate of tokens does.
    const NEEDS_PROSE: bool = true;

    /// How much one record holds, and so how much is lost with a damaged one.
    const EXTENT: Extent = Extent::Run;

    /// Whether this record is plainly in the format.
    fn recognises(json: &str) -> bool;

    /// When this record was written, if it says.
    fn time_of(_json: &str) -> Option<Timestamp> {
        None
    }

    /// Translates a record. One that it rejects must leave no trace, since it may be tried again.
    fn read<C: Aggregate>(&mut self, record: Json, output: &mut Output<C>) -> Read;

    fn merge(&mut self, _other: Self) {}

    /// Emits what had to wait for the last file.
    fn finish<C: Aggregate>(self, _output: &mut Output<C>) {}
}

/// One record.
#[derive(Clone, Copy)]
pub(super) struct Json<'a> {
    pub text: &'a str,
    /// The elements of one array at the top of a file have one number.
    pub array: u64,
}

pub(super) type Read = Result<(), Rejection>;

/// Why a record gave no events.
pub(super) enum Rejection {
    /// It is skipped, and the rest still counts.
    Damaged(String),
    NewerFormat(u64),
}

impl<T: std::fmt::Display> From<T> for Rejection {
    fn from(reason: T) -> Self {
        Self::Damaged(reason.to_string())
    }
}

/// A record that must be an object.
fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<Box<T>, Rejection> {
    match serde_json::from_str(json)? {
        Lenient::Object(record) => Ok(record),
        _ => Err("this is not a JSON object".into()),
    }
}

/// The time in the field of this name, if there is such a field.
fn time(written: Raw, name: &str) -> Result<Option<Timestamp>, Rejection> {
    match written.str().and_then(|text| text.parse().ok()) {
        None if written.exists() => {
            Err(format!("\"{name}\" must be like 2026-12-22T21:00:00Z, with a Z or an offset")
                .into())
        }
        ts => Ok(ts),
    }
}

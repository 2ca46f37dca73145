//! The formats, each of which only translates its records into events.

mod claude_code;
mod conversation;
mod fast_line;
pub(super) mod live_reply;
mod message;
mod response;
mod run_log;
mod usage;

use jiff::Timestamp;
use reservo::log::{Event, EventKind};

use self::claude_code::Sessions;
use self::conversation::Conversation;
use self::fast_line::{FastLine, Parsed};
use super::collect::Collect;
use super::files::{Batch, Record, Source};
use super::findings::{Caveat, Findings, Position, Refusal};
use super::json::{Fault, Json, Tape};
use super::{Format, Options, Wanted};

/// The name of a model or a tool that a transcript does not name.
const UNKNOWN: &str = "unknown";

/// Why a record gave no events.
enum Rejection {
    /// It is skipped, and the rest still counts.
    Damaged(String),
    TooDeep,
    NewerFormat(u64),
}

impl From<Fault> for Rejection {
    fn from(fault: Fault) -> Self {
        if fault == Fault::TooDeep { Self::TooDeep } else { Self::Damaged(fault.to_string()) }
    }
}

impl From<&str> for Rejection {
    fn from(reason: &str) -> Self {
        Self::Damaged(reason.to_owned())
    }
}

/// One thread's reader of every format.
pub(super) struct Importer<'a, C> {
    output: Output<'a, C>,
    tape: Tape,
    fast_line: FastLine,
    sessions: Sessions,
    /// A conversation whose messages are records of their own, and the file and array it is in.
    open_conversation: Option<((usize, u64), Conversation)>,
}

/// What a format needs to know, and where it puts what it finds.
struct Output<'a, C> {
    collector: C,
    findings: Findings,
    sources: &'a [Source],
    options: &'a Options,
    wanted: Wanted<'a>,
    /// The record that is being read.
    at: Position,
    /// How many runs of its file have been given a number.
    numbered: u64,
}

impl<C: Collect> Output<'_, C> {
    fn emit(&mut self, ts: Option<Timestamp>, run_id: &str, kind: impl Into<EventKind>) {
        if (self.wanted)(run_id) {
            self.collector.add(&Event::new(ts, run_id, kind), self.at);
        }
    }

    /// An id for the next run of a format that has none, or none that can be trusted to differ.
    fn next_run_id(&mut self) -> String {
        self.numbered += 1;
        format!("{}#{}", self.sources[self.at.file].label, self.numbered)
    }

    fn note(&mut self, caveat: Caveat) {
        self.findings.caveats.insert(caveat);
    }

    /// Counts damage and goes on, or stops at what cannot be skipped.
    fn settle(&mut self, read: Result<(), Rejection>) -> Result<(), Refusal> {
        let line = self.at.line;
        match read {
            Ok(()) => {}
            Err(Rejection::Damaged(reason)) => self.findings.skip(self.at, reason),
            Err(Rejection::TooDeep) => return Err(Refusal::TooDeep { line }),
            Err(Rejection::NewerFormat(version)) => {
                return Err(Refusal::NewerFormat { line, version });
            }
        }
        Ok(())
    }
}

impl<'a, C: Collect> Importer<'a, C> {
    pub fn new(
        collector: C,
        sources: &'a [Source],
        options: &'a Options,
        wanted: Wanted<'a>,
    ) -> Self {
        let (findings, at) = Default::default();
        Self {
            output: Output { collector, findings, sources, options, wanted, at, numbered: 0 },
            tape: Tape::default(),
            fast_line: FastLine::default(),
            sessions: Sessions::default(),
            open_conversation: None,
        }
    }

    pub fn findings(&mut self) -> &mut Findings {
        &mut self.output.findings
    }

    /// The format of the first record that is plainly in one, or in the one that `--from` names.
    pub fn recognise(&mut self, batch: &Batch) -> Result<Option<Format>, Refusal> {
        for record in batch.records() {
            match record.text.map(|text| self.tape.parse(text)) {
                Ok(Ok(json)) => {
                    if let Some(format) = format_within(json, self.output.options.from) {
                        return Ok(Some(format));
                    }
                }
                Ok(Err(Fault::TooDeep)) => return Err(Refusal::TooDeep { line: record.line }),
                _ => {}
            }
        }
        Ok(None)
    }

    /// Translates a batch of the file with this index.
    pub fn read(&mut self, format: Format, file: usize, batch: &Batch) -> Result<(), Refusal> {
        self.output.findings.formats.insert(format);
        if self.output.at.file != file {
            self.output.numbered = 0;
        }
        let mut records = batch.records();
        loop {
            if format == Format::RunLog {
                records.lend_lines(|lines| self.read_everyday_lines(lines));
            }
            let Some(record) = records.next() else { return Ok(()) };
            self.output.at = Position { file, line: record.line, rank: record.offset };
            let mut tape = std::mem::take(&mut self.tape);
            self.read_record(format, record, &mut tape)?;
            self.tape = tape;
        }
    }

    /// Reads a run log up to the first line that needs the full parser. It returns how many lines
    /// that was, and the rest.
    fn read_everyday_lines<'t>(&mut self, mut text: &'t str) -> (u64, &'t str) {
        let Output { collector, wanted, .. } = &mut self.output;
        let mut lines = 0;
        while let Some(Parsed { event, result, rest }) = self.fast_line.parse(text) {
            if wanted(&event.run_id) && !collector.add_without_content(event, result) {
                break;
            }
            lines += 1 + u64::from(result.is_some());
            text = rest;
        }
        (lines, text)
    }

    /// A line can hold several values, where a file with no last line end was joined to another.
    fn read_record(
        &mut self,
        format: Format,
        record: Record,
        tape: &mut Tape,
    ) -> Result<(), Refusal> {
        let mut rest = match record.text {
            Ok(text) => text,
            Err(reason) => return self.output.settle(Err(reason.into())),
        };
        while !rest.is_empty() {
            let json = match tape.parse(rest) {
                Ok(json) if json.is_object() || json.is_array() => json,
                Ok(_) => return self.output.settle(Err("this is not a JSON object".into())),
                Err(fault) => return self.output.settle(Err(fault.into())),
            };
            rest = &rest[json.raw().len()..];
            rest = rest.strip_prefix(b",").unwrap_or(rest).trim_ascii_start();
            if !matches!(rest, [] | [b'{' | b'[', ..]) {
                return self.output.settle(Err("there is more on the line than JSON".into()));
            }
            self.read_value(format, json, record.array)?;
        }
        Ok(())
    }

    fn read_value(&mut self, format: Format, json: Json, array: u64) -> Result<(), Refusal> {
        let is_conversation = format == Format::Conversations && conversation::is_whole(json);
        if let Some(list) = list_in(json, format).filter(|_| !is_conversation) {
            return list.items().try_for_each(|item| self.read_value(format, item, array));
        }
        let output = &mut self.output;
        output.at.rank += 1;
        let read = match format {
            Format::RunLog => run_log::read(json, output),
            Format::ClaudeCode => self.sessions.read(json, output),
            Format::Responses => response::read(json, output),
            Format::TauBench => conversation::read_trial(json, output),
            Format::Conversations if is_conversation => {
                self.open_conversation = None;
                conversation::read_whole(json, output)
            }
            Format::Conversations => conversation::check(json).map(|()| {
                let place = (output.at.file, array);
                self.open_conversation.take_if(|(open, _)| *open != place);
                let begin = || (place, Conversation::new(Json::default(), output));
                self.open_conversation.get_or_insert_with(begin).1.add(json, output);
            }),
        };
        self.output.settle(read)
    }

    pub fn merge(&mut self, other: Self) {
        self.output.collector.merge(other.output.collector);
        self.output.findings.merge(other.output.findings);
        self.sessions.merge(other.sessions);
    }

    /// Emits what had to wait for the last file.
    pub fn finish(mut self) -> (C, Findings) {
        self.sessions.finish(&mut self.output);
        (self.output.collector, self.output.findings)
    }
}

/// Formats in the order in which they are tried: a response, say, is also a message.
const MOST_PARTICULAR_FIRST: [Format; 5] = [
    Format::RunLog,
    Format::ClaudeCode,
    Format::TauBench,
    Format::Responses,
    Format::Conversations,
];

fn is_in(format: Format, json: Json) -> bool {
    match format {
        Format::RunLog => run_log::recognises(json),
        Format::ClaudeCode => claude_code::recognises(json),
        Format::TauBench => json.get("traj").is_array(),
        Format::Responses => response::recognises(json),
        Format::Conversations => {
            json.get("messages").is_array() || conversation::check(json).is_ok()
        }
    }
}

/// The format of a record, or of the first that it holds.
fn format_within(json: Json, only: Option<Format>) -> Option<Format> {
    let mut formats = MOST_PARTICULAR_FIRST.into_iter();
    formats.find(|&format| only.is_none_or(|only| only == format) && is_in(format, json)).or_else(
        || {
            let list = if json.is_array() { json } else { only_array_in(json)? };
            format_within(list.items().next()?, only)
        },
    )
}

/// The records in an array, or in a wrapper such as `{"results": […]}`.
fn list_in(json: Json, format: Format) -> Option<Json> {
    if json.is_array() {
        return Some(json);
    }
    let holds_records = |list: &Json| format_within(*list, Some(format)).is_some();
    if is_in(format, json) { None } else { only_array_in(json).filter(holds_records) }
}

fn only_array_in(json: Json) -> Option<Json> {
    let mut arrays = json.fields().map(|(_, value)| value).filter(|value| value.is_array());
    arrays.next().filter(|_| arrays.next().is_none())
}

/// The time in the field of this name, if there is such a field.
fn time(record: Json, name: &str) -> Result<Option<Timestamp>, Rejection> {
    let written = record.get(name);
    match written.str().and_then(|text| text.parse().ok()) {
        None if written.exists() => Err(Rejection::Damaged(format!(
            "\"{name}\" must be like 2026-12-22T21:00:00Z, with a Z or an offset"
        ))),
        ts => Ok(ts),
    }
}

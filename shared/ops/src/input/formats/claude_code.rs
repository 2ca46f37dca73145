//! Claude Code's transcripts.
//!
//! One reply is written as several lines, and a resumed session copies lines into a new file. So
//! nothing can be counted until every file is read: what matters of each line is kept until then.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use jiff::Timestamp;
use reservo::log::{EventKind, ModelCall, RunStarted, ToolResult, ToolUse};
use serde::Deserialize;

use super::{Caveat, Collect, Json, Loose, Output, Raw, Read, Reader, parse, time};
use crate::input::findings::Position;
use crate::wire::UNKNOWN;
use crate::wire::anthropic::Message;
use crate::wire::usage::Billed;

/// The "model" of the messages that Claude Code writes itself, such as "API Error".
const NO_MODEL: &str = "<synthetic>";

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a", rename_all = "camelCase")]
struct Line<'a> {
    r#type: Raw<'a>,
    session_id: Raw<'a>,
    /// As `--output-format stream-json` spells it.
    #[serde(rename = "session_id")]
    stream_id: Raw<'a>,
    uuid: Raw<'a>,
    leaf_uuid: Raw<'a>,
    timestamp: Raw<'a>,
    message: Loose<Message<'a>>,
    agent_id: Raw<'a>,
    is_meta: Raw<'a>,
    is_sidechain: Raw<'a>,
    tool_use_result: Loose<Launch<'a>>,
}

/// What a tool's result says of the subagent that it ran.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a", rename_all = "camelCase")]
struct Launch<'a> {
    agent_id: Raw<'a>,
}

/// When and where a line was written. It sorts by time.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Origin {
    ts: Option<Timestamp>,
    at: Position,
    session: Arc<str>,
}

impl Origin {
    fn emit<C: Collect>(&self, kind: impl Into<EventKind>, output: &mut Output<C>) {
        output.at = self.at;
        output.emit(self.ts, &self.session, kind);
    }
}

struct Session {
    first: Origin,
    last: Option<Timestamp>,
    /// The first thing that the person typed.
    question: Option<(Origin, String)>,
}

/// One line of a model's reply.
struct Reply {
    origin: Origin,
    message_id: String,
    model: String,
    stop_reason: Option<String>,
    billed: Billed,
}

/// A tool call or a result.
struct Half<T> {
    origin: Origin,
    /// What its copies share, and another with the same call id does not: the id of its message
    /// or line, and how many before it on that line had that call id.
    identity: (String, usize),
    event: T,
}

/// The halves that share a call id.
#[derive(Default)]
struct Halves {
    calls: Vec<Half<ToolUse>>,
    results: Vec<Half<ToolResult>>,
}

/// What is kept of the lines so far.
#[derive(Default)]
pub(super) struct Sessions {
    sessions: HashMap<Arc<str>, Session>,
    replies: Vec<Reply>,
    by_call_id: IndexMap<String, Halves>,
    subagents_launched: HashSet<String>,
    subagents_read: HashSet<String>,
}

impl Reader for Sessions {
    const PARALLEL: bool = true;

    fn recognises(json: &str) -> bool {
        parse::<Line>(json).is_ok_and(|line| {
            line.r#type.exists() && line.session_id.exists()
                || line.stream_id.exists() && line.uuid.exists()
                || line.r#type.word() == "summary" && line.leaf_uuid.exists()
                || line.r#type.word() == "file-history-snapshot"
        })
    }

    fn read<C: Collect>(&mut self, record: Json, output: &mut Output<C>) -> Read {
        let line = parse::<Line>(record.text)?;
        let kind = line.r#type.str().ok_or("a line of Claude Code's needs a \"type\"")?;
        if kind != "user" && kind != "assistant" {
            // There are many other types, with more in every version, and none holds a step.
            return Ok(());
        }
        let session = line.session_id.or(line.stream_id).id();
        let session = session.ok_or("a message needs a \"sessionId\"")?;
        let message = line.message.object();
        let message = message.ok_or("a user's or an assistant's line needs a \"message\"")?;
        let origin = Origin {
            ts: time(line.timestamp, "timestamp")?,
            at: output.at,
            session: session.into(),
        };
        let with_content = C::CONTENT && (output.wanted)(&origin.session);
        // A line with no id of its own cannot be told to be a copy.
        let line_id = || line.uuid.id().unwrap_or_else(|| format!("{:?}", output.at));

        let mut question = None;
        if kind == "assistant" {
            let message_id = message.id.id().unwrap_or_else(line_id);
            self.add_reply(message, message_id, &origin, with_content)?;
        } else {
            self.add_results(message, line_id, &origin, with_content);
            self.subagents_launched.extend(line.tool_use_result.get(|launch| launch.agent_id).id());
            if with_content && !line.is_meta.is_true() && !line.is_sidechain.is_true() {
                question = message.content.text().map(|text| (origin.clone(), text));
            }
        }
        self.subagents_read.extend(line.agent_id.id());
        self.add_session(Session { last: origin.ts, first: origin, question });
        Ok(())
    }

    fn merge(&mut self, other: Self) {
        other.sessions.into_values().for_each(|session| self.add_session(session));
        self.replies.extend(other.replies);
        for (id, more) in other.by_call_id {
            let halves = self.by_call_id.entry(id).or_default();
            halves.calls.extend(more.calls);
            halves.results.extend(more.results);
        }
        self.subagents_launched.extend(other.subagents_launched);
        self.subagents_read.extend(other.subagents_read);
    }

    /// Emits each reply and each call once.
    fn finish<C: Collect>(mut self, output: &mut Output<C>) {
        if !self.by_call_id.is_empty() {
            output.note(Caveat::LatencyIncludesPeople);
        }
        if !self.subagents_launched.is_subset(&self.subagents_read) {
            output.note(Caveat::SubagentsMissing);
        }
        for session in self.sessions.values_mut() {
            let question = session.question.take().map(|(_, text)| text);
            let started = RunStarted::new().question(question).end_unrecorded(true);
            session.first.emit(started, output);
        }

        // Of a line and its copy in a resumed session, the original's session ended first.
        let originality = |origin: &Origin| {
            (origin.ts, self.sessions[&origin.session].last, origin.session.clone(), origin.at)
        };
        self.replies.sort_unstable_by(|a, b| a.message_id.cmp(&b.message_id));
        for lines in self.replies.chunk_by(|a, b| a.message_id == b.message_id) {
            let first = lines.iter().map(|line| &line.origin).min_by_key(|o| originality(o));
            // The count of output tokens grows from line to line as the reply streams in.
            let fullest = lines.iter().min_by_key(|line| {
                Reverse((line.billed.usage.map(|usage| usage.output), &line.origin))
            });
            let Some((first, Reply { model, billed, .. })) = first.zip(fullest) else { continue };
            let stop_reason = lines.iter().filter_map(|line| line.stop_reason.clone()).max();
            output.at = first.at;
            let call = ModelCall::new(model).stop_reason(stop_reason);
            output.emit_call(first.ts, &first.session, call, billed);
        }

        for mut halves in self.by_call_id.into_values() {
            drop_copies(&mut halves.calls, originality);
            drop_copies(&mut halves.results, originality);
            halves.pair(|origin, kind| origin.emit(kind, output));
        }
    }
}

impl Sessions {
    fn add_reply(
        &mut self,
        message: &Message,
        message_id: String,
        origin: &Origin,
        with_content: bool,
    ) -> Read {
        let model = message.model.id().unwrap_or_else(|| UNKNOWN.to_owned());
        if model == NO_MODEL {
            return Ok(());
        }
        let billed = Billed::of(&message.usage, &model, Raw::default())?;
        for call in message.content.calls() {
            let event = call.to_event(with_content);
            let calls = &mut self.by_call_id.entry(event.call_id.clone()).or_default().calls;
            push(calls, origin, message_id.clone(), event);
        }
        let stop_reason = message.stop_reason.id();
        self.replies.push(Reply { origin: origin.clone(), message_id, model, stop_reason, billed });
        Ok(())
    }

    fn add_results(
        &mut self,
        message: &Message,
        line_id: impl Fn() -> String,
        origin: &Origin,
        with_content: bool,
    ) {
        for block in message.content.of_type("tool_result") {
            let call_id = block.tool_use_id.id().unwrap_or_default();
            let text = || block.content.text().unwrap_or_default();
            // Only the call names the tool.
            let event = ToolResult::new(call_id, UNKNOWN, block.is_error.is_true())
                .content(with_content.then(text));
            let results = &mut self.by_call_id.entry(event.call_id.clone()).or_default().results;
            push(results, origin, line_id(), event);
        }
    }

    fn add_session(&mut self, more: Session) {
        let Some(session) = self.sessions.get_mut(&more.first.session) else {
            self.sessions.insert(more.first.session.clone(), more);
            return;
        };
        if more.first < session.first {
            session.first = more.first;
        }
        session.last = session.last.max(more.last);
        session.question = session.question.take().into_iter().chain(more.question).min();
    }
}

impl Halves {
    /// Gives each result to the latest call of its session that is still waiting. Both lists are
    /// in order of time.
    fn pair(self, mut emit: impl FnMut(&Origin, EventKind)) {
        let mut answers: Vec<Option<Half<ToolResult>>> = self.calls.iter().map(|_| None).collect();
        let mut calls = self.calls.iter().enumerate().peekable();
        let mut waiting: HashMap<&str, Vec<usize>> = HashMap::new();
        let mut strays = Vec::new();
        for result in self.results {
            while let Some((index, call)) = calls.next_if(|(_, call)| call.origin < result.origin) {
                waiting.entry(&call.origin.session).or_default().push(index);
            }
            match waiting.get_mut(&*result.origin.session).and_then(Vec::pop) {
                Some(index) => answers[index] = Some(result),
                None => strays.push(result),
            }
        }

        // A session that was resumed in the middle of a call has the result, but not the call.
        let mut strays = strays.into_iter();
        if self.calls.is_empty() {
            for Half { origin, event, .. } in strays.by_ref() {
                emit(&origin, event.into());
            }
        }
        for (call, answer) in self.calls.into_iter().zip(answers) {
            let tool = call.event.tool.clone();
            emit(&call.origin, call.event.into());
            if let Some(Half { origin, mut event, .. }) = answer.or_else(|| strays.next()) {
                let latency_ms = call.origin.ts.zip(origin.ts).and_then(|(asked, answered)| {
                    let micros = u64::try_from(answered.duration_since(asked).as_micros()).ok()?;
                    Some((micros + 500) / 1000)
                });
                let origin = Origin { session: call.origin.session, ..origin };
                event.tool = tool;
                emit(&origin, event.latency_ms(latency_ms).into());
            }
        }
    }
}

fn push<T>(halves: &mut Vec<Half<T>>, origin: &Origin, id: String, event: T) {
    let same_line = |last: &&Half<T>| last.origin == *origin && last.identity.0 == id;
    let nth = halves.last().filter(same_line).map_or(0, |last| last.identity.1 + 1);
    halves.push(Half { origin: origin.clone(), identity: (id, nth), event });
}

/// Keeps the most original of each half's copies, and leaves them in order of time.
fn drop_copies<T, K: Ord>(halves: &mut Vec<Half<T>>, originality: impl Fn(&Origin) -> K) {
    if halves.len() > 1 {
        halves.sort_by_cached_key(|half| (half.identity.clone(), originality(&half.origin)));
        halves.dedup_by(|copy, original| copy.identity == original.identity);
        halves.sort_by(|a, b| a.origin.cmp(&b.origin));
    }
}

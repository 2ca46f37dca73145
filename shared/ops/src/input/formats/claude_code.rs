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

use super::message::{self, Call};
use super::usage::Billed;
use super::{Caveat, Collect, Json, Output, Position, Rejection, UNKNOWN, time};

/// The "model" of the messages that Claude Code writes itself, such as "API Error".
const NO_MODEL: &str = "<synthetic>";

pub(super) fn recognises(json: Json) -> bool {
    let kind = json.get("type");
    kind.exists() && json.get("sessionId").exists()
        || json.get("session_id").exists() && json.get("uuid").exists()
        || kind.is("summary") && json.get("leafUuid").exists()
        || kind.is("file-history-snapshot")
}

/// When and where a line was written. It sorts by time.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Origin {
    ts: Option<Timestamp>,
    at: Position,
    session: Arc<str>,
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

impl Sessions {
    pub fn read<C: Collect>(&mut self, line: Json, output: &Output<C>) -> Result<(), Rejection> {
        let (kind, message) = (line.get("type"), line.get("message"));
        if !kind.is("user") && !kind.is("assistant") {
            // There are many other types, with more in every version, and none holds a step.
            return kind.str().map(drop).ok_or("a line of Claude Code's needs a \"type\"".into());
        }
        let session = line.get("sessionId").or(line.get("session_id")).id();
        let session = session.ok_or("a message needs a \"sessionId\"")?;
        if !message.is_object() {
            return Err("a user's or an assistant's line needs a \"message\"".into());
        }
        let origin =
            Origin { ts: time(line, "timestamp")?, at: output.at, session: session.into() };
        let with_content = C::CONTENT && (output.wanted)(&origin.session);
        // A line with no id of its own cannot be told to be a copy.
        let line_id = || line.get("uuid").id().unwrap_or_else(|| format!("{:?}", output.at));

        let mut question = None;
        if kind.is("assistant") {
            let message_id = message.get("id").id().unwrap_or_else(line_id);
            self.add_reply(message, message_id, &origin, with_content)?;
        } else {
            self.add_results(message, line_id, &origin, with_content);
            self.subagents_launched.extend(line.get("toolUseResult").get("agentId").id());
            if with_content && !line.get("isMeta").is_true() && !line.get("isSidechain").is_true() {
                question = message::text(message.get("content")).map(|text| (origin.clone(), text));
            }
        }
        self.subagents_read.extend(line.get("agentId").id());
        self.add_session(Session { last: origin.ts, first: origin, question });
        Ok(())
    }

    fn add_reply(
        &mut self,
        message: Json,
        message_id: String,
        origin: &Origin,
        with_content: bool,
    ) -> Result<(), Rejection> {
        let model = message.get("model").id().unwrap_or_else(|| UNKNOWN.to_owned());
        if model == NO_MODEL {
            return Ok(());
        }
        let billed = Billed::of(message, &model)?;
        for call in Call::all_in(message) {
            let event = call.to_event(with_content);
            let calls = &mut self.by_call_id.entry(event.call_id.clone()).or_default().calls;
            push(calls, origin, message_id.clone(), event);
        }
        let stop_reason = message.get("stop_reason").id();
        self.replies.push(Reply { origin: origin.clone(), message_id, model, stop_reason, billed });
        Ok(())
    }

    fn add_results(
        &mut self,
        message: Json,
        line_id: impl Fn() -> String,
        origin: &Origin,
        with_content: bool,
    ) {
        for block in message::blocks(message, "tool_result") {
            let call_id = block.get("tool_use_id").id().unwrap_or_default();
            let text = || message::text(block.get("content")).unwrap_or_default();
            // Only the call names the tool.
            let event = ToolResult::new(call_id, UNKNOWN, block.get("is_error").is_true())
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

    pub fn merge(&mut self, other: Self) {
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
    pub fn finish<C: Collect>(mut self, output: &mut Output<C>) {
        if !self.by_call_id.is_empty() {
            output.note(Caveat::LatencyIncludesPeople);
        }
        if !self.subagents_launched.is_subset(&self.subagents_read) {
            output.note(Caveat::SubagentsMissing);
        }
        let mut emit = |origin: &Origin, kind: EventKind, caveats: &[Caveat]| {
            output.at = origin.at;
            output.emit(origin.ts, &origin.session, kind);
            output.findings.caveats.extend(caveats);
        };
        for session in self.sessions.values_mut() {
            let question = session.question.take().map(|(_, text)| text);
            let started = RunStarted::new().question(question).end_unrecorded(true);
            emit(&session.first, started.into(), &[]);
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
            let call = ModelCall::new(model).stop_reason(stop_reason).usage(billed.usage);
            emit(first, call.into(), &billed.caveats);
            billed.extras.iter().for_each(|extra| emit(first, extra.clone().into(), &[]));
        }

        for mut halves in self.by_call_id.into_values() {
            drop_copies(&mut halves.calls, originality);
            drop_copies(&mut halves.results, originality);
            halves.pair(|origin, kind| emit(origin, kind, &[]));
        }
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

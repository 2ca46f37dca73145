//! Claude Code's transcripts, and what it prints with `--output-format stream-json`.
//!
//! One reply is written as several lines, and a resumed session copies lines into a new file. So
//! nothing can be counted until every file is read: what matters of each line is kept until then.

mod calls;
mod line;
mod replies;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use jiff::Timestamp;
use reservo::log::{
    ErrorKind, EventKind, ModelFailed, RunFinished, RunStarted, ToolResult, UserMessage,
};
use reservo::signals::Scope;

use self::calls::{Halves, drop_copies, push};
use self::line::Line;
use self::replies::{Reply, Totals};
use super::{Aggregate, Caveat, Json, Lenient, Output, Raw, Read, Reader, parse, time};
use crate::input::diagnostics::{Extent, Position, Unknown};
use crate::wire::UNKNOWN;
use crate::wire::anthropic::Message;
use crate::wire::billed::{Billed, gap};
use crate::wire::usage::Usage;

/// The "model" of the messages that Claude Code writes itself, such as "API Error".
const NO_MODEL: &str = "<synthetic>";

const SUBAGENTS: &str =
    "subagents whose transcripts are not in the input (give the project's whole folder)";
const SUBAGENTS_CALLS: &str =
    "The tool calls of some subagents are not in the input: give the project's whole folder.";
const UNFINISHED_STREAM: &str = "the output of a stream that has no `result` line";

/// When and where a line was written. It sorts by time.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Origin {
    ts: Option<Timestamp>,
    at: Position,
    session: Arc<str>,
    /// Whether it is a subagent's line, as a `progress` line repeats it.
    is_relayed: bool,
    agent: Option<Arc<str>>,
}

impl Origin {
    fn emit<C: Aggregate>(&self, kind: impl Into<EventKind>, output: &mut Output<C>) {
        self.enter(output);
        output.emit(self.ts, &self.session, kind);
        output.agent = None;
    }

    /// Makes what is emitted next come from this line.
    fn enter<C>(&self, output: &mut Output<C>) {
        (output.at, output.agent) = (self.at, self.agent.clone());
    }
}

struct Session {
    first: Origin,
    last: Option<Timestamp>,
    /// The folder that it was in at its first line.
    project: Option<String>,
    /// What the person typed, each with the id of its line.
    typed: Vec<(Origin, String, String)>,
}

impl Session {
    fn start<C: Aggregate>(&self, end_unrecorded: bool, output: &mut Output<C>) {
        let mut typed: Vec<_> = self.typed.iter().collect();
        typed.sort();
        let mut seen = HashSet::new();
        typed.retain(|(_, line_id, _)| seen.insert(line_id));
        let question = typed.first().map(|(_, _, text)| text.clone());
        let labels = self.project.iter().map(|project| ("project", project)).collect();
        let started = RunStarted::new().question(question).labels(labels);
        let first = Origin { agent: None, ..self.first.clone() };
        first.emit(started.end_unrecorded(end_unrecorded), output);
        for (origin, _, text) in typed.into_iter().skip(1) {
            origin.emit(UserMessage::new(text.clone()), output);
        }
    }
}

/// What is kept of the lines so far.
#[derive(Default)]
pub(super) struct Sessions {
    sessions: HashMap<Arc<str>, Session>,
    replies: Vec<Reply>,
    by_call_id: IndexMap<String, Halves>,
    results: Vec<Totals>,
    /// The requests that failed, each with the id of its line.
    failures: Vec<(String, Origin, ErrorKind)>,
    subagents_launched: Vec<(String, Origin)>,
    subagents_read: HashSet<String>,
}

impl Reader for Sessions {
    const PARALLEL: bool = true;
    const NEEDS_PROSE: bool = false;
    const EXTENT: Extent = Extent::Events(1);

    fn recognises(json: &str) -> bool {
        parse::<Line>(json).is_ok_and(|line| {
            line.r#type.exists() && line.session_id.exists()
                || line.stream_id.exists() && (line.uuid.exists() || line.r#type.word() == "result")
                || line.r#type.word() == "summary" && line.leaf_uuid.exists()
                || line.r#type.word() == "file-history-snapshot"
        })
    }

    fn time_of(json: &str) -> Option<Timestamp> {
        parse::<Line>(json).ok()?.timestamp.word().parse().ok()
    }

    fn read<C: Aggregate>(&mut self, record: Json, output: &mut Output<C>) -> Read {
        let outer = parse::<Line>(record.text)?;
        let relay = outer.data.object().filter(|_| outer.r#type.word() == "progress");
        let relayed =
            relay.and_then(|data| data.message.object()).filter(|l| l.message.object().is_some());
        let line = relayed.unwrap_or(&outer);
        let kind = line.r#type.str().ok_or("a line of Claude Code's needs a \"type\"")?;
        let session = outer
            .session_id
            .or(outer.stream_id)
            .str()
            .or_else(|| outer.session_id.id().map(Into::into));
        if !(kind == "user" || kind == "assistant" || kind == "result" && session.is_some()) {
            // There are many other types, with more in every version. Few could hold a step.
            if line.message.object().is_some_and(|it| it.usage.exists() || it.content.exists()) {
                output.diagnostics.unknown(Unknown::Line, &kind);
            }
            return Ok(());
        }
        let session = session.ok_or("a message needs a \"sessionId\"")?;
        let known = self.sessions.get_key_value(&*session).map(|(id, _)| id.clone());
        let origin = Origin {
            ts: time(line.timestamp.or(outer.timestamp), "timestamp")?,
            at: output.at,
            session: known.unwrap_or_else(|| session.into()),
            is_relayed: relayed.is_some(),
            agent: relay
                .and_then(|data| data.agent_id.id())
                .or_else(|| line.agent())
                .map(Into::into),
        };
        let is_wanted = (output.wanted)(&origin.session);
        let (with_content, with_inputs) = (C::CONTENT && is_wanted, C::INPUTS && is_wanted);
        // A line with no id of its own cannot be told to be a copy.
        let line_id = || line.uuid.id().unwrap_or_else(|| format!("{:?}", origin.at));

        let mut typed = None;
        if kind == "result" {
            self.add_totals(line, line_id(), &origin)?;
        } else {
            let message = line.message.object();
            let message = message.ok_or("a user's or an assistant's line needs a \"message\"")?;
            if kind == "assistant" {
                let text = with_content.then(|| message.content.text()).flatten();
                self.add_reply(line, message, line_id, &origin, text, with_inputs)?;
            } else {
                let relayer = || relay.map_or_else(line_id, |data| data.agent_id.json().to_owned());
                self.add_results(message, relayer, &origin, with_content);
                let launched = line.tool_use_result.get(|launch| launch.agent_id).id();
                self.subagents_launched.extend(launched.map(|id| (id, origin.clone())));
                if with_content && origin.agent.is_none() && !line.is_meta.is_true() {
                    typed = message.content.text().map(|text| (origin.clone(), line_id(), text));
                }
            }
            output.diagnostics.unknown_blocks(message.content.unknown());
        }
        self.subagents_read.extend(line.agent_id.id().filter(|_| relay.is_none()));
        let is_first = self.sessions.get(&origin.session).is_none_or(|known| origin < known.first);
        let project = is_first.then(|| outer.cwd.id()).flatten();
        let typed = typed.into_iter().collect();
        self.add_session(Session { last: origin.ts, first: origin, project, typed });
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
        self.results.extend(other.results);
        self.failures.extend(other.failures);
        self.subagents_launched.extend(other.subagents_launched);
        self.subagents_read.extend(other.subagents_read);
    }

    fn finish<C: Aggregate>(mut self, output: &mut Output<C>) {
        if !self.by_call_id.is_empty() {
            output.note(Caveat::LatencyIncludesPeople);
        }
        // Of a line and its copy in a resumed session, the original's session ended first.
        let originality = |origin: &Origin| {
            (origin.ts, self.sessions[&origin.session].last, origin.session.clone(), origin.at)
        };
        self.results.sort_by(|a, b| (&a.uuid, a.origin.at).cmp(&(&b.uuid, b.origin.at)));
        self.results.dedup_by(|a, b| a.uuid == b.uuid && a.origin.session == b.origin.session);
        self.results.sort_by_key(|result| (result.origin.session.clone(), result.origin.at));
        let by_session = self.results.chunk_by(|a, b| a.origin.session == b.origin.session);
        let results: HashMap<_, _> = by_session.map(|all| (&*all[0].origin.session, all)).collect();
        let last_result = |session: &str| results.get(session).and_then(|all| all.last());

        for (id, session) in &self.sessions {
            session.start(last_result(id).is_none(), output);
        }

        let counted = replies::emit(&mut self.replies, originality, output);
        let replies_of = |session: &str| counted.get(session).map_or(&[][..], Vec::as_slice);
        let model_at = |origin: &Origin| {
            let replies = replies_of(&origin.session).iter();
            let latest = replies.clone().filter(|(at, _)| *at <= origin).max_by_key(|(at, _)| at);
            latest
                .or_else(|| replies.min_by_key(|(at, _)| at))
                .map_or(UNKNOWN, |(_, reply)| &reply.model)
        };
        for (origin, reply) in counted.values().flatten() {
            let is_totalled =
                || last_result(&origin.session).is_some_and(|r| r.origin.at > origin.at);
            if reply.is_provisional && !is_totalled() {
                origin.emit(gap(&reply.model, UNFINISHED_STREAM), output);
            }
        }
        for (id, origin) in &self.subagents_launched {
            if !self.subagents_read.contains(id) && last_result(&origin.session).is_none() {
                origin.emit(gap(model_at(origin), SUBAGENTS), output);
                if output.wants(&origin.session) {
                    output.diagnostics.gaps.insert((Scope::Tools, SUBAGENTS_CALLS));
                }
            }
        }
        self.failures.sort_by_cached_key(|(id, origin, _)| (id.clone(), originality(origin)));
        self.failures.dedup_by(|copy, original| copy.0 == original.0);
        for (_, origin, kind) in &self.failures {
            origin.emit(ModelFailed::new(model_at(origin), *kind), output);
        }
        for mut halves in self.by_call_id.into_values() {
            drop_copies(&mut halves.calls, originality);
            drop_copies(&mut halves.results, originality);
            halves.pair(|origin, kind| origin.emit(kind, output));
        }
        for (session, results) in &results {
            replies::reconcile(results, replies_of(session), output);
            if let Some(last) = results.last() {
                last.origin.emit(RunFinished::new(last.status.clone()), output);
            }
        }
    }
}

impl Sessions {
    fn add_reply(
        &mut self,
        line: &Line,
        message: &Message,
        line_id: impl Fn() -> String,
        origin: &Origin,
        text: Option<String>,
        with_inputs: bool,
    ) -> Read {
        let model = message.model.id().unwrap_or_else(|| UNKNOWN.to_owned());
        if model == NO_MODEL {
            let kind = line.api_error(&message.content.text().unwrap_or_default());
            self.failures.extend(kind.map(|kind| (line_id(), origin.clone(), kind)));
            return Ok(());
        }
        let reply = Reply {
            origin: origin.clone(),
            message_id: message.id.id().unwrap_or_else(line_id),
            billed: Billed::of(&message.usage, &model, Raw::default())?,
            model,
            stop_reason: message.stop_reason.id(),
            text,
            is_provisional: !line.session_id.exists()
                && line.stream_id.exists()
                && !message.stop_reason.exists(),
        };
        for call in message.content.calls() {
            let event = call.to_event(with_inputs);
            let calls = &mut self.by_call_id.entry(event.call_id.clone()).or_default().calls;
            push(calls, origin, format!("{}{:?}", reply.message_id, reply.prompt()), event);
        }
        self.replies.push(reply);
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
                .content((with_content || block.is_error.is_true()).then(text));
            let results = &mut self.by_call_id.entry(event.call_id.clone()).or_default().results;
            push(results, origin, line_id(), event);
        }
    }

    fn add_totals(&mut self, line: &Line, uuid: String, origin: &Origin) -> Read {
        let billed = |usage: &Lenient<Usage>| Billed::of(usage, UNKNOWN, Raw::default());
        let turn = billed(&line.usage.parse().unwrap_or_default())?;
        let mut by_model = BTreeMap::new();
        for (model, usage) in line.model_usage.parse::<BTreeMap<String, _>>().unwrap_or_default() {
            by_model.insert(model, billed(&usage)?);
        }
        self.results.push(Totals {
            origin: origin.clone(),
            uuid,
            status: line.status(),
            turn,
            by_model,
        });
        Ok(())
    }

    fn add_session(&mut self, more: Session) {
        let Some(session) = self.sessions.get_mut(&more.first.session) else {
            self.sessions.insert(more.first.session.clone(), more);
            return;
        };
        if more.first < session.first {
            (session.first, session.project) = (more.first, more.project);
        }
        session.last = session.last.max(more.last);
        session.typed.extend(more.typed);
    }
}

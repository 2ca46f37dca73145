//! What is kept of one span.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use reservo::cost::Usage;
use reservo::log::{ModelCall, ToolResult, ToolUse};
use reservo::text::clip;

use super::own::Own;
use super::state::State;
use super::usage::Counts;
use super::{Aggregate, content};
use crate::wire::UNKNOWN;
use crate::wire::billed::Billed;
use crate::wire::otel::{Attributes, Code, Field, Role, Span, whole};

/// The outermost span of a trace has the least.
pub type Rank = (bool, u64, u64);

pub struct Step {
    pub id: u64,
    pub parent: Option<u64>,
    pub has_remote_parent: bool,
    pub origin: Origin,
    /// A hash of its name.
    pub name: u64,
    /// Nanoseconds since 1970, or 0 if the span does not say.
    pub start: u64,
    pub end: u64,
    pub latency_ms: Option<u64>,
    pub state: State,
    pub kind: Kind,
    /// An attribute that counts tokens, on a span that is no model's.
    pub stray_count: Option<Box<str>>,
    pub question: Option<String>,
    pub own: Option<Box<Own>>,
}

/// Who wrote a span.
#[derive(Clone, Copy)]
pub struct Origin {
    /// A hash of its resource's labels.
    pub service: u64,
    /// A hash of the name of its instrumentation library.
    pub library: u64,
    /// `reservo export` did, so it means exactly what it says.
    pub is_export: bool,
}

pub enum Kind {
    Model(Box<Model>),
    /// Tokens that are billed with no turn, as for an embedding.
    Embedding(Box<Model>),
    /// A request, and its result unless the run died or paused first.
    Tool(Box<(ToolUse, Option<ToolResult>)>),
    Agent {
        name: String,
        marks_every_failure: bool,
    },
    /// A call that other spans already count.
    Copy,
    Bookkeeping,
    Infrastructure,
    Unknown,
}

pub struct Model {
    pub call: ModelCall,
    pub billed: Billed,
    /// The model that was asked for, where the response names one too.
    pub requested: Option<String>,
    pub names_response_model: bool,
    /// Whether anything shows that a response came.
    pub has_response: bool,
    pub tells_of_cache: bool,
    /// Whether it is one request of a loop, whose span has the total.
    pub is_turn: bool,
    pub marks_no_failure: bool,
}

impl Step {
    pub fn read<C: Aggregate>(span: &Span, attributes: &Attributes, origin: Origin) -> Self {
        let [start, end] =
            [span.start_time_unix_nano, span.end_time_unix_nano].map(|at| whole(at).unwrap_or(0));
        let is_timed = start > 0 && !attributes.own("latency_unknown").is_true();
        let measured = end.checked_sub(start).filter(|_| is_timed);
        let latency_ms = attributes
            .own("latency_ms")
            .whole()
            .or(measured.map(|ns| ns / 500_000).map(|halves| halves.div_ceil(2)));
        let (name, parent) = (span.name.str().unwrap_or_default(), span.parent_span_id.word());
        let role = attributes.role(&name);
        let mut step = Self {
            id: hash(super::normal_id(span.span_id.word())),
            parent: parent.contains(|digit| digit != '0').then(|| hash(super::normal_id(parent))),
            has_remote_parent: span.has_remote_parent(),
            origin,
            name: hash(&name),
            start,
            end: end.max(start),
            latency_ms,
            state: State::read(span, attributes, role),
            kind: Kind::Unknown,
            stray_count: Counts::stray(attributes, role).map(|key| clip(key, 60).into()),
            question: C::CONTENT.then(|| content::question(span, attributes, role)).flatten(),
            own: Own::read(span, attributes).map(Box::new),
        };
        let name = if name.is_empty() { UNKNOWN } else { &name };
        step.kind = match role {
            Role::Model | Role::Turn => Kind::Model(step.read_model::<C>(span, attributes, role)),
            Role::Embedding => Kind::Embedding(step.read_model::<C>(span, attributes, role)),
            Role::Tool => Kind::Tool(step.read_tool::<C>(span, attributes, name).into()),
            Role::Agent => Kind::Agent {
                name: attributes.text(Field::AgentName).unwrap_or_else(|| name.to_owned()),
                marks_every_failure: attributes.has(Field::MarksEveryFailure),
            },
            Role::Bookkeeping => Kind::Bookkeeping,
            Role::Infrastructure => Kind::Infrastructure,
            Role::Unknown => Kind::Unknown,
        };
        step
    }

    fn read_model<C: Aggregate>(
        &self,
        span: &Span,
        attributes: &Attributes,
        role: Role,
    ) -> Box<Model> {
        let (mut requested, answerer) =
            (attributes.requested_model(), attributes.text(Field::ResponseModel));
        let names_response_model = answerer.is_some();
        let id = answerer.or_else(|| requested.take()).unwrap_or_else(|| UNKNOWN.to_owned());
        let first_chunk = attributes.get(Field::FirstChunkSeconds).f64();
        let mut call = ModelCall::new(id)
            .stop_reason(attributes.get(Field::FinishReason).strings().into_iter().next())
            .latency_ms(self.latency_ms)
            .first_token_ms(first_chunk.map(|seconds| (seconds * 1000.0).round() as u64))
            .text(C::CONTENT.then(|| content::answer(span, attributes)).flatten());
        call.cache_unknown = attributes.own("cache_unknown").is_true();
        let counts = Counts::read(attributes);
        let mut billed = counts.billed(attributes, role != Role::Embedding);
        // A replayed script uses no tokens. Anywhere else, zeros stand for counts that never came.
        billed.usage.take_if(|usage| usage.total() == 0 && !self.origin.is_export);
        if attributes.get(Field::Replayed).is_true() {
            billed.usage = Some(Usage::default());
        }
        let has_response = names_response_model
            || attributes.has(Field::ResponseId)
            || billed.usage.is_some()
            || call.stop_reason.is_some()
            || span.code() == Code::Ok
            || attributes.get(Field::HttpStatus).whole() == Some(200);
        Box::new(Model {
            call,
            billed,
            requested,
            names_response_model,
            has_response,
            tells_of_cache: counts.tells_of_cache(),
            is_turn: role == Role::Turn,
            marks_no_failure: attributes.has(Field::MarksNoFailure),
        })
    }

    fn read_tool<C: Aggregate>(
        &self,
        span: &Span,
        attributes: &Attributes,
        name: &str,
    ) -> (ToolUse, Option<ToolResult>) {
        let name = name.trim_start_matches("execute_tool ").trim_end_matches(".tool");
        let tool = attributes.text(Field::ToolName).unwrap_or_else(|| name.to_owned());
        let id = attributes.text(Field::CallId).unwrap_or_else(|| span.span_id.word().to_owned());
        let request = ToolUse::new(&id, &tool)
            .input(C::INPUTS.then(|| content::arguments(span, attributes)).flatten());

        let (error, output) = (self.state.error(), || content::result(span, attributes));
        let content = match error {
            Some(_) => content::error_text(span).or_else(output),
            None => C::CONTENT.then(output).flatten(),
        };
        let attempts = attributes.own("attempts").whole().and_then(|it| it.try_into().ok());
        let result = ToolResult::new(id, tool, error.is_some())
            .latency_ms(self.latency_ms)
            .attempts(attempts)
            .error_kind(error.map(|error| error.kind))
            .chars(attributes.own("chars").whole())
            .content(content);
        let has_result = !matches!(self.state, State::Unfinished | State::Paused);
        (request, has_result.then_some(result))
    }

    pub fn rank(&self) -> Rank {
        (self.parent.is_some(), self.start, u64::MAX - self.end)
    }

    pub fn has_failed(&self) -> bool {
        self.state.error().is_some()
    }

    /// Whether it is a model's or a tool's.
    pub fn is_call(&self) -> bool {
        matches!(self.kind, Kind::Model(_) | Kind::Embedding(_) | Kind::Tool(_) | Kind::Copy)
    }

    pub fn is_agent(&self) -> bool {
        matches!(self.kind, Kind::Agent { .. })
    }

    pub fn model(&self) -> Option<&Model> {
        match &self.kind {
            Kind::Model(model) | Kind::Embedding(model) => Some(model),
            _ => None,
        }
    }

    pub fn model_mut(&mut self) -> Option<&mut Model> {
        match &mut self.kind {
            Kind::Model(model) | Kind::Embedding(model) => Some(model),
            _ => None,
        }
    }

    /// Whether all of `other`'s time is within its own. JavaScript rounds a start to milliseconds.
    pub fn spans(&self, other: &Self) -> bool {
        self.start <= other.start && other.end <= self.end.saturating_add(1_000_000)
    }
}

pub fn hash(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}

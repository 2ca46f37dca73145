//! What is kept of one span.

use std::hash::{DefaultHasher, Hasher};

use reservo::log::{
    BreakerChanged, ErrorKind, EventKind, HistoryTrimmed, ModelBreakerChanged, ModelCall, Paced,
    Retry, RunJudged, Status, ToolResult, ToolUse,
};
use serde::de::DeserializeOwned;

use super::{Aggregate, content, usage};
use crate::wire::billed::Billed;
use crate::wire::otel::{Attributes, Field, Named, Span, whole};
use crate::wire::{UNKNOWN, error};
use reservo::text::clip;

/// The outermost span of a trace has the least.
pub type Rank = (bool, u64, u64);

pub struct Step {
    pub id: u64,
    pub parent: Option<u64>,
    pub has_remote_parent: bool,
    /// Nanoseconds since 1970, or 0 if the span does not say.
    pub start: u64,
    pub end: u64,
    pub latency_ms: Option<u64>,
    pub error: Option<Box<Error>>,
    pub kind: Kind,
    pub question: Option<String>,
    pub own: Option<Box<Own>>,
}

pub enum Kind {
    Model(Box<Model>),
    /// Tokens that are billed with no turn, as for an embedding.
    Extra(Box<Model>),
    /// A request, and its result unless the run died first.
    Tool(Box<(ToolUse, Option<ToolResult>)>),
    Agent {
        name: String,
        has_tokens: bool,
    },
    Other,
}

pub struct Model {
    pub call: ModelCall,
    pub billed: Billed,
    pub tells_of_cache: bool,
}

pub struct Error {
    /// `error.type`, or an exception's class.
    pub name: Option<String>,
    pub kind: ErrorKind,
}

/// What only `reservo export` writes.
pub struct Own {
    pub agent: Option<String>,
    pub task_id: Option<String>,
    pub end_unrecorded: bool,
    pub judged: Option<RunJudged>,
    /// Retries and changes of a breaker, each with its time.
    pub events: Vec<(u64, EventKind)>,
}

impl Step {
    pub fn read<C: Aggregate>(span: &Span, attributes: &Attributes) -> Self {
        let [start, end] =
            [span.start_time_unix_nano, span.end_time_unix_nano].map(|at| whole(at).unwrap_or(0));
        let is_timed = start > 0 && !attributes.own("latency_unknown").is_true();
        let measured = end.checked_sub(start).filter(|_| is_timed);
        let latency_ms = attributes
            .own("latency_ms")
            .whole()
            .or(measured.map(|ns| ns / 500_000).map(|halves| halves.div_ceil(2)));
        let parent = span.parent_span_id.word();
        let mut step = Self {
            id: hash(span.span_id.word()),
            parent: parent.contains(|digit| digit != '0').then(|| hash(parent)),
            has_remote_parent: span.has_remote_parent(),
            start,
            end: end.max(start),
            latency_ms,
            error: span.has_failed().then(|| Error::read(span, attributes).into()),
            kind: Kind::Other,
            question: C::CONTENT.then(|| content::question(attributes)).flatten(),
            own: Own::read(span, attributes).map(Box::new),
        };
        step.kind = step.read_kind::<C>(span, attributes);
        step
    }

    fn read_kind<C: Aggregate>(&self, span: &Span, attributes: &Attributes) -> Kind {
        let has = |field| attributes.get(field).exists();
        let said =
            [Field::SpanKind, Field::Operation].map(|it| attributes.get(it).word().to_lowercase());
        let says = |words: &[&str]| said.iter().any(|word| words.contains(&word.as_str()));
        // Spans from before there were operations are known by what else they have.
        let is_unsaid = said.iter().all(String::is_empty);
        let has_model = has(Field::RequestModel) || has(Field::ResponseModel);
        let model = |has_output| Box::new(self.read_model::<C>(attributes, has_output));

        if says(&["tool", "execute_tool"]) || is_unsaid && has(Field::ToolName) {
            Kind::Tool(Box::new(self.read_tool::<C>(span, attributes)))
        } else if says(&["agent", "invoke_agent", "workflow", "invoke_workflow"])
            || is_unsaid && has(Field::AgentName) && !has_model
        {
            let name = attributes.text(Field::AgentName).or_else(|| span.name.id());
            let name = name.unwrap_or_else(|| UNKNOWN.to_owned());
            Kind::Agent { name, has_tokens: attributes.get(Field::InputTokens).whole() > Some(0) }
        } else if says(&["embedding", "embeddings"]) || span.name.word().starts_with("extra_usage ")
        {
            Kind::Extra(model(false))
        } else if says(&["llm", "chat", "completion", "text_completion", "generate_content"])
            || has_model && (is_unsaid || said[0].is_empty() && has(Field::InputTokens))
        {
            Kind::Model(model(true))
        } else {
            Kind::Other
        }
    }

    fn read_model<C: Aggregate>(&self, attributes: &Attributes, has_output: bool) -> Model {
        let id =
            attributes.text(Field::ResponseModel).or_else(|| attributes.text(Field::RequestModel));
        let reasons = attributes.get(Field::FinishReason).to_json();
        let first_chunk = attributes.get(Field::FirstChunkSeconds).f64();
        let call = ModelCall::new(id.unwrap_or_else(|| UNKNOWN.to_owned()))
            .stop_reason(reasons[0].as_str().or(reasons.as_str()).map(str::to_owned))
            .latency_ms(self.latency_ms)
            .first_token_ms(first_chunk.map(|seconds| (seconds * 1000.0).round() as u64))
            .text(C::CONTENT.then(|| content::answer(attributes)).flatten());
        let tells_of_cache = usage::tells_of_cache(attributes);
        Model { call, billed: usage::billed(attributes, has_output), tells_of_cache }
    }

    fn read_tool<C: Aggregate>(
        &self,
        span: &Span,
        attributes: &Attributes,
    ) -> (ToolUse, Option<ToolResult>) {
        let name = span.name.str().unwrap_or(UNKNOWN.into());
        let name = name.trim_start_matches("execute_tool ").trim_end_matches(".tool");
        let tool = attributes.text(Field::ToolName).unwrap_or_else(|| name.to_owned());
        let id = attributes.text(Field::CallId).unwrap_or_else(|| span.span_id.word().to_owned());
        let input = attributes.get(Field::Input);
        let request =
            ToolUse::new(&id, &tool).input((C::INPUTS && input.exists()).then(|| input.to_json()));

        let output = || attributes.text(Field::Output);
        let content = match self.error {
            Some(_) => error_text(span).or_else(output),
            None => C::CONTENT.then(output).flatten(),
        };
        let attempts = attributes.own("attempts").whole().and_then(|it| it.try_into().ok());
        let result = ToolResult::new(id, tool, self.error.is_some())
            .latency_ms(self.latency_ms)
            .attempts(attempts)
            .error_kind(self.error.as_ref().map(|error| error.kind))
            .chars(attributes.own("chars").whole())
            .content(content);
        (request, (!self.is_unfinished()).then_some(result))
    }

    pub fn rank(&self) -> Rank {
        (self.parent.is_some(), self.start, u64::MAX - self.end)
    }

    /// Whether it says what was cached, if it is a model's and has tokens.
    pub fn tells_of_cache(&self) -> Option<bool> {
        let Kind::Model(model) = &self.kind else { return None };
        model.billed.usage.map(|_| model.tells_of_cache)
    }

    /// A span has an end, so `reservo export` marks what had none.
    pub fn is_unfinished(&self) -> bool {
        self.error.as_ref().is_some_and(|error| error.name.as_deref() == Some("unfinished"))
    }
}

impl Error {
    fn read(span: &Span, attributes: &Attributes) -> Self {
        let class = || exception(span)?.text(Field::ExceptionType);
        let name = attributes.text(Field::ErrorType).or_else(class);
        let name = name.map(|name| clip(name.rsplit('.').next().unwrap_or(&name), 60));
        let lower_case = name.as_deref().unwrap_or_default().to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| lower_case.contains(word));
        let status = attributes.get(Field::HttpStatus).whole().or(lower_case.parse().ok());
        let kind = match named(&lower_case).unwrap_or(ErrorKind::Other) {
            ErrorKind::Other if has(&["timeout"]) => ErrorKind::Timeout,
            ErrorKind::Other if has(&["validation"]) => ErrorKind::InvalidInput,
            ErrorKind::Other
                if has(&[
                    "connect",
                    "ratelimit",
                    "rate_limit",
                    "overloaded",
                    "server",
                    "unavailable",
                ]) =>
            {
                ErrorKind::Transient
            }
            ErrorKind::Other => error::kind_of(status.and_then(|status| status.try_into().ok())),
            ours => ours,
        };
        Self { name, kind }
    }

    /// How a run ended that failed so.
    pub fn status(&self) -> Status {
        let status = self.name.as_deref().and_then(named).filter(|it| *it != Status::Completed);
        status.unwrap_or_else(|| Status::Other("error".to_owned()))
    }
}

impl Own {
    fn read(span: &Span, attributes: &Attributes) -> Option<Self> {
        let text = |name| attributes.own(name).text().map(String::from);
        let judged = named(attributes.own("outcome").word())
            .map(|outcome| RunJudged::new(outcome).outcome_code(text("outcome_code")));
        let own = Self {
            agent: text("agent"),
            task_id: text("task_id"),
            end_unrecorded: attributes.own("end_unrecorded").is_true(),
            judged,
            events: span.events.iter().flatten().filter_map(own_event).collect(),
        };
        let is_empty = own.agent.is_none() && own.task_id.is_none() && own.judged.is_none();
        (!is_empty || own.end_unrecorded || !own.events.is_empty()).then_some(own)
    }
}

fn own_event(event: &Named) -> Option<(u64, EventKind)> {
    let attributes = Attributes::new(&event.attributes);
    let (tool, model) = (attributes.text(Field::ToolName), attributes.text(Field::RequestModel));
    let circuit = |name| named(attributes.own(name).word());
    let kind = match event.name.word() {
        "retry" => {
            let attempt = attributes.own("attempt").whole()?.try_into().ok()?;
            let kind = named(attributes.get(Field::ErrorType).word())?;
            let retry = Retry::new(attempt, kind, attributes.own("wait_ms").whole()?);
            retry.tool(tool).call_id(attributes.text(Field::CallId)).into()
        }
        "breaker_changed" => {
            BreakerChanged::new(tool?, circuit("circuit.from")?, circuit("circuit.to")?).into()
        }
        "model_breaker_changed" => {
            ModelBreakerChanged::new(model?, circuit("circuit.from")?, circuit("circuit.to")?)
                .into()
        }
        "paced" => Paced::new(model?, attributes.own("wait_ms").whole()?).into(),
        "history_trimmed" => HistoryTrimmed::new(attributes.own("messages").whole()?).into(),
        _ => return None,
    };
    Some((whole(event.time_unix_nano)?, kind))
}

fn exception<'s, 'a>(span: &'s Span<'a>) -> Option<Attributes<'s, 'a>> {
    let last = span.events.as_ref()?.iter().rfind(|event| event.name.word() == "exception");
    last.map(|event| Attributes::new(&event.attributes))
}

/// What a span says of its failure in words. A status that only repeats `error.type` says nothing.
fn error_text(span: &Span) -> Option<String> {
    let raised = exception(span).and_then(|exception| {
        let parts = [Field::ExceptionType, Field::ExceptionMessage].map(|it| exception.text(it));
        parts.into_iter().flatten().reduce(|class, message| format!("{class}: {message}"))
    });
    raised.or_else(|| span.status.as_ref()?.message.id().filter(|text| text.contains(' ')))
}

/// The variant that the log knows by this name.
fn named<T: DeserializeOwned>(name: &str) -> Option<T> {
    (!name.is_empty()).then(|| serde_json::from_value(name.into()).ok())?
}

fn hash(span_id: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(super::trace_id(span_id).as_bytes());
    hasher.finish()
}

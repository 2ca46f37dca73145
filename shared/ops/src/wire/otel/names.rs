//! What an attribute means, by the table of conventions.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::conventions::{CONVENTIONS, Roles};
use super::counts::Count;

/// Starts the attributes that `reservo export` adds, and those that a user may.
pub const OWN_PREFIX: &str = "reservo.";

/// The attributes of a resource that become labels.
pub const RESOURCE_LABELS: [&str; 6] = [
    "service.name",
    "service.version",
    "deployment.environment.name",
    "deployment.environment",
    "user.id",
    "session.id",
];

/// What a span is.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A request to a model, or a loop of them.
    Model,
    /// One request of such a loop.
    Turn,
    /// Tokens that are billed with no turn.
    Embedding,
    Tool,
    Agent,
    /// A framework's span that is no call, such as a chain or a template.
    Bookkeeping,
    /// HTTP, a database, RPC or a queue.
    Infrastructure,
    Unknown,
}

/// One thing that a span can say, under any of several names.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    RequestModel,
    /// A request's settings in one JSON object, which may be all that names its model.
    Parameters,
    ResponseModel,
    ResponseId,
    FinishReason,
    FirstChunkSeconds,
    Tier,
    /// Token counts in one object, as JSON or as Python prints a dict.
    UsageObject,
    /// A gateway answered from its own cache, so no token was billed.
    Replayed,
    AgentName,
    ToolName,
    CallId,
    /// A word for how it ended, beside the span's status.
    Outcome,
    ErrorType,
    ExceptionType,
    HttpStatus,
    /// Any value shows that the span is [`Role::Infrastructure`], unless it is more.
    Transport,
    /// Any value shows a framework that gives no span an error status.
    MarksNoFailure,
    /// Any value shows a framework whose agent raises an error when it stops short of an answer.
    MarksEveryFailure,
    UserId,
    SessionId,
    ConversationId,
    Customer,
    /// The user's metadata in one JSON object.
    Metadata,
    // Content.
    InputMessages,
    OutputMessages,
    OutputText,
    Input,
    Output,
    ExceptionMessage,
}

impl Field {
    pub fn is_content(self) -> bool {
        use Field::*;
        matches!(
            self,
            InputMessages | OutputMessages | OutputText | Input | Output | ExceptionMessage
        )
    }
}

#[derive(Clone, Copy)]
pub enum Meaning<'k> {
    /// It says what the span is. The lowest rank decides.
    Mark {
        rank: usize,
        roles: Roles,
    },
    Field(Field),
    Count(Count),
    /// The user's metadata, under this name.
    Label(&'k str),
    /// Reservo's own, without its prefix.
    Own(&'k str),
    Unknown,
}

struct Index {
    names: HashMap<&'static str, Meaning<'static>>,
    counts: Vec<&'static str>,
    labels: Vec<&'static str>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let marks = CONVENTIONS.iter().flat_map(|row| row.marks).enumerate();
    let marks = marks.map(|(rank, &(key, roles))| (key, Meaning::Mark { rank, roles }));
    let fields = CONVENTIONS.iter().flat_map(|row| row.names);
    let fields =
        fields.flat_map(|&(field, keys)| keys.iter().map(move |&key| (key, Meaning::Field(field))));
    Index {
        names: marks.chain(fields).collect(),
        counts: CONVENTIONS.iter().flat_map(|row| row.counts).copied().collect(),
        labels: CONVENTIONS.iter().flat_map(|row| row.labels).copied().collect(),
    }
});

impl<'k> Meaning<'k> {
    pub fn of(key: &'k str) -> Self {
        let index = &*INDEX;
        let after = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| key.strip_prefix(prefix));
        let meaning = index.names.get(key).copied();
        meaning
            .or_else(|| after(&index.counts).map(|name| Self::Count(Count::named(name))))
            .or_else(|| after(&index.labels).map(Self::Label))
            .or_else(|| key.strip_prefix(OWN_PREFIX).map(Self::Own))
            .unwrap_or(Self::Unknown)
    }
}

impl Role {
    /// The one of `roles` that this value gives.
    pub fn marked(roles: Roles, value: &str) -> Option<Self> {
        let gives = |values: &[&str]| values.iter().any(|it| it.eq_ignore_ascii_case(value));
        roles.iter().find(|(_, values)| gives(values)).map(|&(role, _)| role)
    }

    /// The one that a convention gives a span of this name.
    pub fn named(name: &str) -> Option<Self> {
        let mut ends = CONVENTIONS.iter().flat_map(|row| row.span_names);
        ends.find(|(end, _)| name.ends_with(end)).map(|&(_, role)| role)
    }
}

/// The exception that pauses a run, if this class or message starts with one.
pub fn pause_in(text: &str) -> Option<&'static str> {
    let class = text.split(['(', ':', ' ']).next()?.rsplit('.').next()?;
    CONVENTIONS.iter().flat_map(|row| row.pauses).copied().find(|&pause| pause == class)
}

/// Whether a call of this tool is a run's answer.
pub fn is_answer_tool(tool: &str) -> bool {
    let rests = CONVENTIONS.iter().flat_map(|row| row.answer_tools).map(|it| tool.strip_prefix(it));
    // pydantic-ai adds the name of a type.
    rests.flatten().any(|rest| {
        rest.is_empty()
            || rest.strip_prefix('_').is_some_and(|it| it.starts_with(char::is_uppercase))
    })
}

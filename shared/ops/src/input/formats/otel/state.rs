//! How a span ended.

use reservo::log::{ErrorKind, Status};
use reservo::text::clip;

use super::own::named;
use crate::wire::error;
use crate::wire::otel::guess::{is_failure, looks_like_error};
use crate::wire::otel::{Attributes, Code, Field, Role, Span, pause_in};

pub enum State {
    /// Nothing says that it failed.
    Unset,
    /// Its status says that it did not.
    Ok,
    Failed(Box<Error>),
    /// It raised an exception to wait for a person, or to hand off.
    Paused,
    /// A span always has an end, so `reservo export` marks what had none.
    Unfinished,
    /// It has this attribute, which no convention has and which looks like an error.
    Unclear(Box<str>),
}

#[derive(Clone)]
pub struct Error {
    /// `error.type`, or an exception's class.
    pub class: Option<String>,
    pub kind: ErrorKind,
    /// The span's name, for a note.
    pub span: String,
}

impl State {
    pub fn read(span: &Span, attributes: &Attributes, role: Role) -> Self {
        let (code, exception) = (span.code(), span.event("exception"));
        // A model's client may record an exception and try again, and so may any outer span.
        let has_raised = role == Role::Tool && exception.is_some();
        // These count even against a status of OK, which an SDK lets nothing change once it is set.
        let says_so = || {
            attributes.has(Field::ErrorType)
                || is_failure(attributes.get(Field::Outcome).word())
                || attributes.get(Field::FinishReason).strings().iter().any(|it| is_failure(it))
        };
        if code == Code::Error
            || has_raised && code == Code::Unset
            || role != Role::Infrastructure && says_so()
        {
            return Self::of_error(span, attributes, exception);
        }
        let may_hide_error = !matches!(role, Role::Bookkeeping | Role::Infrastructure);
        let mut unknown = attributes.unknown().take_while(|_| may_hide_error);
        match unknown.find(|&(key, value)| looks_like_error(key, value)) {
            Some((key, _)) => Self::Unclear(clip(key, 60).into()),
            None if code == Code::Ok => Self::Ok,
            None => Self::Unset,
        }
    }

    fn of_error(span: &Span, attributes: &Attributes, exception: Option<Attributes>) -> Self {
        let raised = |field| exception.as_ref()?.text(field);
        let class = attributes.text(Field::ErrorType).or_else(|| raised(Field::ExceptionType));
        // Some instrumentors name the class only at the start of a message.
        let message = span.status.as_ref().and_then(|status| status.message.id());
        let texts =
            [class.clone(), raised(Field::ExceptionType), raised(Field::ExceptionMessage), message];
        if texts.iter().flatten().any(|text| pause_in(text).is_some()) {
            return Self::Paused;
        }
        let class = class.map(|class| clip(class.rsplit('.').next().unwrap_or(&class), 60));
        if class.as_deref() == Some("unfinished") {
            return Self::Unfinished;
        }
        let status = attributes.get(Field::HttpStatus).whole();
        let kind = kind_of(&class.as_deref().unwrap_or_default().to_lowercase(), status);
        Self::Failed(
            Error { class, kind, span: clip(&span.name.str().unwrap_or_default(), 60) }.into(),
        )
    }

    /// A failure of which nothing more is known.
    pub fn failed() -> Self {
        Self::Failed(Error { class: None, kind: ErrorKind::Other, span: String::new() }.into())
    }

    pub fn error(&self) -> Option<&Error> {
        if let Self::Failed(error) = self { Some(error) } else { None }
    }
}

impl Error {
    /// How a run ended that failed so, if the class is one of the log's statuses.
    pub fn status(&self) -> Option<Status> {
        self.class.as_deref().and_then(named).filter(|it| *it != Status::Completed)
    }
}

fn kind_of(class: &str, http_status: Option<u64>) -> ErrorKind {
    const TRANSIENT: [&str; 7] =
        ["connect", "network", "ratelimit", "rate_limit", "overloaded", "server", "unavailable"];
    let has = |words: &[&str]| words.iter().any(|word| class.contains(word));
    let status = http_status.or(class.parse().ok()).and_then(|status| status.try_into().ok());
    match named(class).unwrap_or(ErrorKind::Other) {
        ErrorKind::Other if has(&["timeout"]) => ErrorKind::Timeout,
        ErrorKind::Other if has(&["validation", "invalid_args"]) => ErrorKind::InvalidInput,
        ErrorKind::Other if has(&TRANSIENT) => ErrorKind::Transient,
        ErrorKind::Other => error::kind_of(status),
        ours => ours,
    }
}

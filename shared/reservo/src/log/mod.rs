//! The run log: events, written as they happen, as JSON Lines.
//!
//! A [`Monitor`](crate::Monitor) sends a run's events to a [`Sink`] such as [`LogFile`], and
//! [`read`] brings them back.

mod allowlist;
mod build;
mod charge;
mod content;
mod event;
mod field;
mod line;
mod reader;
mod redact;
mod sink;
mod trail;
mod writer;

pub use crate::text::REDACTED;
pub use crate::values::Labels;
pub(crate) use charge::Charge;
pub use content::{CONTENT_LIMIT, Content};
pub use event::{
    BreakerChanged, Circuit, ErrorKind, Event, EventKind, ExtraUsage, HistoryTrimmed,
    ModelBreakerChanged, ModelCall, ModelFailed, Paced, Retry, RunFinished, RunJudged, RunStarted,
    Status, ToolResult, ToolUse, UserMessage,
};
pub use field::Field;
pub use line::Line;
pub use reader::{LineError, Log, SkippedLine, parse_line, read};
pub use sink::{MemorySink, Sink};
pub use trail::{LoggedCall, Trail};
pub use writer::{LogFile, to_line};

/// The `v` of every line that this version writes, and the highest that it reads.
pub const FORMAT_VERSION: u64 = 1;

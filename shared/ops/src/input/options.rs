//! The flags of every command that reads logs.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use reservo::clock::{Clock, SystemClock};

use super::Format;

/// How to read the input. Flatten it into a command's arguments.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Reading the input")]
#[group(id = "input_options")]
#[non_exhaustive]
pub struct Options {
    /// Read the input as this format, instead of recognising it by content
    #[arg(long, value_name = "FORMAT")]
    pub from: Option<Format>,

    /// Only runs that started at or after this: 2026-12-22T21:00:00Z, 2026-12-22 (UTC), or 2h (ago)
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub since: Option<Timestamp>,

    /// Only runs that started before this
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub until: Option<Timestamp>,

    /// Stop at a damaged line or a file in no known format, instead of leaving it out
    #[arg(long)]
    pub strict: bool,

    /// Estimate tokens from characters in conversations, which do not record them
    #[arg(long)]
    pub estimate: bool,

    /// OpenAI's tool messages have no error flag: one that starts with this text is an error.
    /// Repeat it for several; an empty text means that none is
    #[arg(long, value_name = "TEXT", default_value = ERROR_PREFIX)]
    pub error_prefix: Vec<String>,
}

const ERROR_PREFIX: &str = "Error";

impl Default for Options {
    fn default() -> Self {
        Self {
            from: None,
            since: None,
            until: None,
            strict: false,
            estimate: false,
            error_prefix: vec![ERROR_PREFIX.to_owned()],
        }
    }
}

impl Options {
    /// Whether a run that started then is within `--since` and `--until`.
    pub(super) fn admits(&self, start: Option<Timestamp>) -> bool {
        self.since.is_none_or(|since| start.is_some_and(|start| start >= since))
            && self.until.is_none_or(|until| start.is_some_and(|start| start < until))
    }
}

/// A time with an offset; a date or a time without one, taken as UTC; or a span before now.
fn parse_time(text: &str) -> Result<Timestamp, &'static str> {
    let in_utc = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>()?);
    let ago = || {
        let now = SystemClock::new().now().to_zoned_datetime(TimeZone::UTC);
        now.checked_sub(text.parse::<Span>()?.abs()).map(|then| then.timestamp())
    };
    text.parse().or_else(|_| in_utc()).or_else(|_| ago()).map_err(
        |_| "write a time such as 2026-12-22T21:00:00Z or 2026-12-22, or a span such as 2h",
    )
}

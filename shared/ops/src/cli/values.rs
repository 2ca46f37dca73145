//! The values of options that several commands have.

use std::time::Duration;

use anyhow::{Context, ensure};
use jiff::SignedDuration;

pub const DEFAULT_LOG: &str = "RUN_LOG.jsonl";
pub const DEFAULT_STATE: &str = "reservo.db";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

pub fn duration(text: &str) -> anyhow::Result<Duration> {
    let signed = text.parse::<SignedDuration>().ok();
    let duration = signed.and_then(|signed| Duration::try_from(signed).ok());
    duration.with_context(|| {
        format!(
            "{text:?} is not a length of time: write it with its unit, like 500ms, 2.5s or 2h30m"
        )
    })
}

/// A duration that is a limit, and so cannot be zero.
pub fn time_limit(text: &str) -> anyhow::Result<Duration> {
    let limit = duration(text)?;
    ensure!(!limit.is_zero(), "it would be over before it began: give it some time");
    Ok(limit)
}

//! # 10c · Reread or remember
//!
//! Before each run you want to know a tool's *streak*: how many of its latest calls failed in a
//! row. The run log can tell you. Find out twice, once by rereading it and once by keeping a note,
//! and the check will count the lines that each way reads.
//!
//! `log(n)` reads the run log from line `n` to its end, an `Event` a line; `log(0)` is all of it.
//!
//! Rules:
//! - Only events whose `kind` is `EventKind::ToolResult(result)` matter, and of `result` only
//!   `tool: String` and `error_kind: Option<ErrorKind>`.
//! - `ErrorKind::Transient` and `ErrorKind::Timeout` add 1 to that tool's streak.
//! - No error, or `ErrorKind::Business`, sets it to 0: the tool answered.
//! - Any other kind, such as `ErrorKind::InvalidInput`, leaves it as it was.
//! - Each tool has its own streak, and one that was never called has 0.
//! - `reread` remembers nothing: it reads the whole log, once, each time that it is asked.
//! - `Note::streak` gives the same answers, for whichever tool it is asked about, and reads each
//!   line exactly once in its life.
//!
//! The log only ever grows. Give `Note` the fields that you need.
//!
//! Check it with `cargo xtask grade 10c`.

use std::collections::HashMap;

use reservo::log::{ErrorKind, Event, EventKind};

pub fn reread(log: &dyn Fn(usize) -> Vec<Event>, tool: &str) -> u32 {
    todo!("go through the whole log")
}

#[derive(Default)]
pub struct Note {}

impl Note {
    pub fn streak(&mut self, log: &dyn Fn(usize) -> Vec<Event>, tool: &str) -> u32 {
        todo!("read only what is new")
    }
}

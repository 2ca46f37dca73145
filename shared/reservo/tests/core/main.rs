//! The agent and its instruments, through the public API.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself does")]

mod accounting;
mod agent;
mod alerts;
mod bad_input;
mod canary;
mod cost;
mod history;
mod journal;
mod judge;
mod layers;
mod lines;
mod log;
mod log_faults;
mod mcp;
mod outcome;
mod own_agent;
mod permission;
mod redaction;
mod schemas;
mod signals;
mod simulation;
mod strategies;
mod stream;

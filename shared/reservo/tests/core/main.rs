//! The agent and its instruments, through the public API.

mod agent;
mod bad_input;
mod cost;
mod layers;
mod log;
mod log_faults;
mod outcome;
mod signals;
mod simulation;
mod strategies;

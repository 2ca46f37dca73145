//! # 04a · Two lights
//!
//! Work out both error signals for a batch of runs, without being told which tools there are.
//!
//! Rules:
//! - `runs` is the runs that ended with no answer, out of all runs.
//! - `tools` has an entry for each name that was called, and no other: its calls that failed, out
//!   of all its calls in the batch. A rejected call is a failed call.
//!
//! An answer's `calls` each have a `tool` and a `result.is_error`. A run that failed has no calls
//! to give. A `Rate` is `Rate { count: u64, total: u64 }`, and `Rate::default()` is 0 out of 0.
//!
//! Check it with `cargo xtask grade 04a`.

use std::collections::BTreeMap;

use reservo::agent::{Answer, RunError};
use reservo::signals::Rate;

#[derive(Default)]
pub struct Lights {
    /// The run error rate.
    pub runs: Rate,
    /// The failure rate of each tool, by name.
    pub tools: BTreeMap<String, Rate>,
}

pub fn lights(results: &[Result<Answer, RunError>]) -> Lights {
    todo!("count the runs, and the calls of each tool")
}

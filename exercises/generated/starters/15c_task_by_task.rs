//! # 15c · Task by task
//!
//! The library's gate compares totals. When both batches ran the same tasks you can do better, and
//! name the tasks that broke. If a change did nothing, a task whose rate moved is as likely to have
//! gone up as down, like a coin. Build the gate that notices when too many went down.
//!
//! Rules, of which the first that applies decides:
//! - Every task of the baseline must have been tried at least `MIN_TRIALS` times on both sides.
//!   If not, give `Untested` with those that were not. Tasks that only the candidate has play no
//!   part in any rule.
//! - A baseline with fewer than `MIN_TASKS` tasks gives `TooFew`.
//! - A task is *worse* if its share of successes fell, and *better* if it rose. The two sides may
//!   have different numbers of trials. Tasks that stayed the same are not coins: leave them out.
//!   Of `n` coins, heads lead tails by about √n by luck. So give `Worse`, with the worse tasks, if
//!   `worse - better` is more than 3 × √(worse + better).
//! - Otherwise `Pass`.
//!
//! Each `Rate` is a task's successes (`count`) out of its trials (`total`). Name tasks in any order.
//!
//! Check it with `cargo xtask grade 15c`.

use std::collections::BTreeMap;

use reservo::signals::Rate;

const MIN_TRIALS: u64 = 2;
const MIN_TASKS: usize = 30;

/// Each task's record, by its id.
pub type Tasks = BTreeMap<String, Rate>;

pub enum Decision {
    Untested(Vec<String>),
    TooFew,
    Worse(Vec<String>),
    Pass,
}

pub fn compare(baseline: &Tasks, candidate: &Tasks) -> Decision {
    todo!("refuse what cannot be judged, then count the tasks that moved each way")
}

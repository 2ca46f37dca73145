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
    let (mut untested, mut worse, mut better) = (Vec::new(), Vec::new(), 0);
    // Over the baseline's tasks, or dropping the hard ones would be a way to pass.
    for (task, before) in baseline {
        let after = candidate.get(task).copied().unwrap_or_default();
        if before.total.min(after.total) < MIN_TRIALS {
            untested.push(task.clone());
        } else if is_lower(after, *before) {
            worse.push(task.clone());
        } else if is_lower(*before, after) {
            better += 1;
        }
    }

    let lead = worse.len().saturating_sub(better);
    // Both sides of the rule are squared, which keeps it in whole numbers.
    let is_beyond_luck = lead * lead > 9 * (worse.len() + better);
    if !untested.is_empty() {
        Decision::Untested(untested)
    } else if baseline.len() < MIN_TASKS {
        Decision::TooFew
    } else if is_beyond_luck {
        Decision::Worse(worse)
    } else {
        Decision::Pass
    }
}

/// Compares two fractions without dividing.
fn is_lower(this: Rate, other: Rate) -> bool {
    this.count * other.total < other.count * this.total
}

//! # 11c · One allowance
//!
//! The HTTP client retries, the tool retries the client, and the agent retries the tool. No layer
//! knows of the others. Build the one thing that they can share: a run's `Allowance` of retries
//! and of time.
//!
//! Rules:
//! - `Allowance::new(retries, deadline)` is made once for a run. `deadline` is a reading of
//!   `clock.uptime()`, which is a `Duration`.
//! - `retry` calls `call` until it gives `Ok`, at most `attempts` times, and returns its last
//!   result. Every error here is worth retrying.
//! - The first attempt is always made, and is free. Each later one takes a retry from the
//!   allowance, and with none left `retry` returns at once.
//! - Wait with `clock.sleep`: 100 ms after the first attempt, and double after each. Every use of
//!   `retry` starts again from 100 ms.
//! - Retry only if the wait would end before the deadline. Otherwise return at once, and spend
//!   nothing. Calls take time too.
//! - `call` may itself use `retry` on the same allowance, which is why it takes `&self`.
//!
//! `attempts` is at least 1. A `std::cell::Cell` can change behind `&self`: it has `new`, `get` and
//! `set`.
//!
//! Check it with `cargo xtask grade 11c`.

use std::cell::Cell;
use std::time::Duration;

use reservo::clock::Clock;

pub struct Allowance {
    retries_left: Cell<u32>,
    deadline: Duration,
}

impl Allowance {
    pub fn new(retries: u32, deadline: Duration) -> Self {
        Self { retries_left: Cell::new(retries), deadline }
    }

    pub fn retry(
        &self,
        clock: &dyn Clock,
        attempts: u32,
        call: &dyn Fn() -> Result<(), String>,
    ) -> Result<(), String> {
        let mut wait = Duration::from_millis(100);
        for _ in 1..attempts {
            let result = call();
            // Asked after the call, which may have used up both the time and the retries.
            if result.is_ok() || !self.spend(clock.uptime().saturating_add(wait)) {
                return result;
            }
            clock.sleep(wait);
            wait = wait.saturating_mul(2);
        }
        call()
    }

    /// Takes a retry that would start at `start`, if the run can afford it.
    fn spend(&self, start: Duration) -> bool {
        let can_afford = start < self.deadline && self.retries_left.get() > 0;
        if can_afford {
            self.retries_left.set(self.retries_left.get() - 1);
        }
        can_afford
    }
}

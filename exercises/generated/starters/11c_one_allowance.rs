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

pub struct Allowance {}

impl Allowance {
    pub fn new(retries: u32, deadline: Duration) -> Self {
        todo!("keep what every layer has to share")
    }

    pub fn retry(
        &self,
        clock: &dyn Clock,
        attempts: u32,
        call: &dyn Fn() -> Result<(), String>,
    ) -> Result<(), String> {
        todo!("three reasons to stop, besides success")
    }
}

//! # 12c · One probe
//!
//! Write the breaker itself. Calls overlap: many can be admitted before any reports, and they
//! report in any order. Times are in seconds and never go back. There are no threads here, and
//! every probe reports in the end, so you need neither a lock nor a lease.
//!
//! Rules:
//! - `admit` gives `Some(ticket)` to a call that may go ahead, and `None` to one that may not.
//!   The call hands its ticket to `report` when it ends. What the number means is up to you.
//! - Closed: admit every call. A success ends the row of failures, and the `threshold`-th failure
//!   in a row opens the breaker, at the time of its report.
//! - Open: refuse every call, until `cool_down` seconds have passed. Then admit one, the probe.
//! - While the probe is out, refuse every call. Its success closes the breaker, with no failures
//!   counted. Its failure opens it again, from the time of that report.
//! - The report of a call that was admitted before the breaker last opened changes nothing, even
//!   if the breaker has closed since.
//!
//! `threshold` and `cool_down` are at least 1.
//!
//! Check it with `cargo xtask grade 12c`.

pub struct Breaker {}

impl Breaker {
    pub fn new(threshold: u32, cool_down: u64) -> Self {
        todo!("start closed")
    }

    pub fn admit(&mut self, now: u64) -> Option<u64> {
        todo!("closed, open, or waiting for the probe?")
    }

    pub fn report(&mut self, ticket: u64, succeeded: bool, now: u64) {
        todo!("does this result still count?")
    }
}

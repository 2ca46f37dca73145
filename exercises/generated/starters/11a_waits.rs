//! # 11a · The waits
//!
//! Write the arithmetic of backoff, so that it holds on the thousandth attempt as on the first.
//!
//! Rules:
//! - `ceiling_ms` is the longest wait after attempt number `attempt`, which counts from 1. It is
//!   `base_ms` after the first, doubles each time, and is never more than `cap_ms`.
//! - Any `attempt` up to `u32::MAX` must work, at once and with no overflow.
//! - `wait_ms` adds full jitter: it draws evenly from 0 up to that ceiling. Whether the two ends
//!   can be drawn is up to you.
//! - All chance comes from `rng`.
//!
//! `base_ms` is at least 1, and `cap_ms` is at least `base_ms`. `rng.u64(3..=7)` draws one of 3, 4,
//! 5, 6 and 7.
//!
//! Check it with `cargo xtask grade 11a`.

use fastrand::Rng;

pub fn ceiling_ms(base_ms: u64, cap_ms: u64, attempt: u32) -> u64 {
    todo!("double, but never past the cap")
}

pub fn wait_ms(base_ms: u64, cap_ms: u64, attempt: u32, rng: &mut Rng) -> u64 {
    todo!("anywhere under the ceiling")
}

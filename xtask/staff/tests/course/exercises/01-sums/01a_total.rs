//! Rules:
//! - Add up the cents.
//!
//! Check it with `cargo xtask grade 01a`.

pub fn total(cents: &[u32]) -> u32 {
    todo!("add them up")
}

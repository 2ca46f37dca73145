//! Solved.

pub fn half(cents: u32) -> u32 {
    cents.div_ceil(2)
}

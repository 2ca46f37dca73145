//! The grader.

fn main() {}

//! Solved.

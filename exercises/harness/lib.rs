//! Runs the cases of a check.

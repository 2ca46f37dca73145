//! The exercises, solved.

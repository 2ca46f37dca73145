//! The exercises, solved: a folder a lesson, as in `exercises/`.
//!
//! Each solution is a drop-in replacement for its starter, so none is a module of this library.
//! `tests/snapshots.rs` compiles each one with its check.

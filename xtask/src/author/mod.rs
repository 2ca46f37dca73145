//! The authors' tools.

pub mod sync;

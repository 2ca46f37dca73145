//! The providers' shapes, which the live clients and the importers both read through.
//!
//! Every struct borrows from the JSON text, and every field may be absent or of another type, so
//! the same structs fit a whole body, a stored message and a piece of a stream. What a missing
//! field means is for the caller to say.

pub mod anthropic;
pub mod billed;
pub mod body;
pub mod call;
pub mod error;
mod field;
pub mod json;
pub mod message;
#[cfg(feature = "cli")]
pub mod otel;
pub mod responses;
pub mod sse;
pub mod stop;
pub mod usage;

pub use field::{Lenient, Raw, VALUE_LIMIT, count_values, is_too_wide};

/// The name of a model or a tool that is not named.
pub const UNKNOWN: &str = "unknown";

/// The most values in a model's reply, which is copied several times on its way into the history.
/// A model writes fewer tokens than this in a turn.
pub const REPLY_VALUE_LIMIT: usize = VALUE_LIMIT / 4;

//! From paths to records: finding files, decoding them, and cutting them into JSON values.

mod batch;
mod decode;
mod document;
mod event_source;
mod layout;
mod left_out;
mod source;

pub(super) use batch::{Batch, Record};
pub(crate) use decode::read_text;
pub(super) use layout::Batches;
pub(super) use source::Source;

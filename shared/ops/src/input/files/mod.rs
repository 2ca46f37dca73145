//! From paths to records: finding files, decoding them, and cutting them into JSON values.

mod batch;
mod decode;
mod document;
mod left_out;
mod source;
mod streams;

pub(super) use batch::{Batch, Batches, Record};
pub(crate) use decode::read_text;
pub(super) use source::Source;

//! What `report` and `trace` show. Each view takes a [`Report`](crate::analysis::Report) or a
//! [`Trace`](crate::analysis::Trace), reads no file, and only words and lays out what is there.

pub mod report;
mod screen;
pub mod trace;

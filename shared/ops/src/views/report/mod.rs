//! A report as text, JSON or HTML.

pub mod html;
pub mod json;
mod summary;
pub mod text;

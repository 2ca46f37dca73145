//! # 02a · A script and a wrapper
//!
//! Marco wants to compare some rooms before he books, and the office wants a limit on long
//! bookings. Write the model's side of Marco's run, and the limit.
//!
//! Rules for `compare`:
//! - The script calls `get_quote` once for each of `rooms`, in order, each in a turn of its own.
//!   The input has `room`, `tier` and `hours`.
//! - Then it says something, anything, which ends the run.
//!
//! Rules for `limit_hours`:
//! - Replace `book_room`, and no other tool, as the lesson does with `FnTool`.
//! - A booking of more than `max_hours` fails with a `ToolError::Business`, in any words, and
//!   books nothing. Any other goes to the real tool.
//!
//! `call` and `say` take the script and give it back longer: `model = model.call(…)`.
//! `input["hours"].as_f64()` is an `Option<f64>`. Do not use `as_u64()`: a model may write 5 as
//! `5.0`, and that would give `None`.
//!
//! Check it with `cargo xtask grade 02a`.

use reservo::agent::{FnTool, ScriptedModel, ToolError, Toolbox, UnknownTool};
use serde_json::json;

pub fn compare(rooms: &[&str], tier: &str, hours: u8) -> ScriptedModel {
    todo!("a quote for each room, then a last word")
}

pub fn limit_hours(tools: Toolbox, max_hours: f64) -> Result<Toolbox, UnknownTool> {
    todo!("wrap book_room")
}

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
    let mut model = ScriptedModel::new();
    for room in rooms {
        model = model.call("get_quote", json!({"room": room, "tier": tier, "hours": hours}));
    }
    model.say("Estos son los precios.")
}

pub fn limit_hours(tools: Toolbox, max_hours: f64) -> Result<Toolbox, UnknownTool> {
    tools.replace("book_room", |real| {
        // With the real tool's spec, dispatch goes on validating just as it did.
        FnTool::new(real.spec().clone(), move |input, context| {
            // Before the call: after it, the room would be booked whatever we answered.
            if input["hours"].as_f64().is_some_and(|hours| hours > max_hours) {
                return Err(ToolError::Business(format!("el máximo es de {max_hours} horas")));
            }
            real.call(input, context)
        })
    })
}

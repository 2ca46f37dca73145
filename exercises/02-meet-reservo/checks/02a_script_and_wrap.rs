use reservo::agent::{Context, Message, ScriptedModel, ToolError};
use reservo::rooms::{self, Bookings, MemoryBookings, run_reservo_agent};
use serde_json::{Value, json};

use super::exercise::{compare, limit_hours};

pub fn cases(check: &mut harness::Check) {
    check.case("each room is quoted in a turn of its own, and the run ends", || {
        compared(&["Focus", "Studio", "Boardroom"], "basic", 1)
    });
    check.case("the rooms, tier and hours are the ones that were asked for", || {
        compared(&["Boardroom", "Focus"], "pro", 3)
    });
    check.case("with no rooms, the script still ends the run", || compared(&[], "pro", 1));
    check.case("a booking over the limit is refused, and books nothing", || {
        limited(4.0, "book_room", order(json!(5)))
    });
    check.case("a booking at the limit goes to the real tool", || {
        limited(8.0, "book_room", order(json!(8)))
    });
    check.case("5.0 hours are 5 hours", || limited(4.0, "book_room", order(json!(5.0))));
    check.case("the other tools have no limit", || {
        limited(4.0, "get_quote", json!({"room": "Focus", "tier": "basic", "hours": 10}))
    });
}

fn compared(rooms: &[&str], tier: &str, hours: u8) -> String {
    let answer = match run_reservo_agent("Compara", &mut compare(rooms, tier, hours)) {
        Ok(answer) => answer,
        Err(error) => return format!("the run failed: {error}"),
    };
    let requests = answer.history.iter().flat_map(Message::tool_uses);
    let quotes = requests.zip(&answer.calls).map(|(request, call)| {
        format!("{} {} -> {}\n", call.tool, request.input["room"], call.result.content)
    });
    format!("{}the run ended after {} messages", quotes.collect::<String>(), answer.history.len())
}

fn order(hours: Value) -> Value {
    json!({"room": "Focus", "tier": "basic", "hours": hours, "member": "Marco"})
}

fn limited(max_hours: f64, tool: &str, input: Value) -> String {
    let bookings = MemoryBookings::shared();
    let tools = match limit_hours(rooms::tools(bookings.clone()), max_hours) {
        Ok(tools) => tools,
        Err(error) => return error.to_string(),
    };
    let mut model = ScriptedModel::new().call(tool, input).say("Listo.");
    let answer = rooms::agent(tools).run("Reserva", &mut model, &Context::simulated());
    let call = &answer.expect("the script ends its turn").calls[0];
    let result = match call.error {
        Some(ToolError::Business(_)) => "a business error",
        _ => &call.result.content,
    };
    let booked = bookings.list().expect("memory is always available").len();
    format!("{tool}: {result}\nbookings in the store: {booked}")
}

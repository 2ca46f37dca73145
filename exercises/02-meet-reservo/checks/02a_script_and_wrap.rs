use std::sync::Arc;

use reservo::agent::{Context, Message, ScriptedModel, ToolError};
use reservo::clock::FakeClock;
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
    check.case("every room of the list is quoted, even one that repeats or does not exist", || {
        compared(&["Studio", "Studio", "Ático", "Focus", "Studio"], "pro", 24)
    });
    check.case("with no rooms, the script still ends the run", || compared(&[], "pro", 1));
    check.case("a booking over the limit is refused, and books nothing", || {
        limited(
            4.0,
            [order("Focus", "basic", 5), order("Studio", "pro", 6), order("Boardroom", "pro", 24)],
        )
    });
    check.case("a booking at the limit goes to the real tool", || {
        limited(8.0, [order("Focus", "basic", 8)])
    });
    check.case("each booking is judged by itself", || {
        limited(4.0, [3, 5, 4, 1].map(|hours| order("Studio", "pro", hours)))
    });
    check.case("5.0 hours are 5 hours", || {
        limited(4.0, [5.0, 4.0].map(|hours| order("Focus", "basic", hours)))
    });
    check.case("the limit can be any number", || {
        [0.0, 1.5, 2.0]
            .map(|limit| {
                let booked = limited(limit, [1, 2].map(|hours| order("Boardroom", "basic", hours)));
                format!("with a limit of {limit}:\n{booked}")
            })
            .join("\n")
    });
    check.case("within the limit, a bad booking fails just as it did", || {
        let with = |field: &str, value: Value| {
            let (tool, mut input) = order("Focus", "basic", 1);
            input[field] = value;
            (tool, input)
        };
        limited(4.0, [with("free", json!(true)), with("member", json!(" "))])
    });
    check.case("the other tools have no limit", || {
        let quote = json!({"room": "Focus", "tier": "basic", "hours": 10});
        limited(
            4.0,
            [
                ("get_quote", quote),
                ("list_rooms", json!({})),
                order("Focus", "basic", 1),
                ("cancel_booking", json!({"id": 1})),
            ],
        )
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

fn order(room: &str, tier: &str, hours: impl Into<Value>) -> (&'static str, Value) {
    ("book_room", json!({"room": room, "tier": tier, "hours": hours.into(), "member": "Marco"}))
}

/// What each of `calls` gets in one run under the limit, and then what was booked.
fn limited(max_hours: f64, calls: impl IntoIterator<Item = (&'static str, Value)>) -> String {
    let bookings = MemoryBookings::shared();
    let tools = match limit_hours(rooms::tools(bookings.clone()), max_hours) {
        Ok(tools) => tools,
        Err(error) => return error.to_string(),
    };
    let mut model = ScriptedModel::new().calls(calls).say("Listo.");
    let context = Context::new("run-7", Arc::new(FakeClock::new()));
    let answer = rooms::agent(tools).run("Reserva", &mut model, &context);
    let calls = answer.expect("the script ends its turn").calls;
    let results = calls.iter().map(|call| match call.error {
        Some(ToolError::Business(_)) => format!("{}: a business error\n", call.tool),
        _ => format!("{}: {}\n", call.tool, call.result.content),
    });
    let booked = bookings.list().expect("memory is always available");
    let booked: Vec<_> =
        booked.iter().map(|booking| format!("{}, in {}", booking.order, booking.run_id)).collect();
    format!("{}bookings in the store: {booked:?}", results.collect::<String>())
}

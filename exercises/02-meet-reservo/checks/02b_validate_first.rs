use reservo::agent::{Context, ToolUse};
use reservo::rooms::{self, Bookings, MemoryBookings, runs};
use serde_json::{Value, json};

use super::exercise::dispatch;

pub fn cases(check: &mut harness::Check) {
    check.case("a good request runs once, and gets its output", || {
        let order = json!({"room": "Studio", "tier": "pro", "hours": 2, "member": "Luis"});
        dispatched("toolu_01", "book_room", order)
    });
    check.case("a bad input never reaches the tool: booking 1 is not cancelled", || {
        dispatched("toolu_02", "cancel_booking", json!({"id": 1.5}))
    });
    check.case("a bad input never reaches the tool: nothing new is booked", || {
        let order =
            json!({"room": "Studio", "tier": "pro", "hours": 2, "member": "Luis", "free": true});
        dispatched("toolu_03", "book_room", order)
    });
    check.case("a tool's own error is marked as an error", || {
        dispatched("toolu_04", "cancel_booking", json!({"id": 9}))
    });
    check.case("an unknown tool gets a result, not a panic", || {
        dispatched("toolu_05", "order_coffee", json!({}))
    });
}

/// Dispatches one request, with Ana's booking already in the store.
fn dispatched(id: &str, tool: &str, input: Value) -> String {
    let bookings = MemoryBookings::shared();
    let [ana, ..] = runs::callers();
    bookings.book(&ana, "earlier", None).expect("memory is always available");

    let request = ToolUse { id: id.to_owned(), name: tool.to_owned(), input };
    let result = dispatch(&rooms::tools(bookings.clone()), &request, &Context::simulated());

    let left = bookings.list().expect("memory is always available");
    let left: Vec<_> = left.iter().map(|booking| booking.id.0).collect();
    format!(
        "tool_use_id: {}\nis_error: {}\ncontent: {}\nbookings in the store: {left:?}",
        result.tool_use_id, result.is_error, result.content
    )
}

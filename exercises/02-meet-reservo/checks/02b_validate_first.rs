use std::time::Duration;

use harness::fixtures;
use reservo::agent::{Context, ToolError, ToolUse, Toolbox, Violation};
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
    check.case("every tool's input is validated, whatever is wrong with it", || {
        let slot = |tier, hours| json!({"room": "Focus", "tier": tier, "hours": hours});
        [
            ("list_rooms", json!({"floor": 2})),
            ("list_rooms", json!(null)),
            ("get_quote", json!({})),
            ("get_quote", slot("gold", 1)),
            ("get_quote", slot("pro", 0)),
            ("get_quote", slot("pro", 25)),
            ("book_room", json!("Focus")),
            ("cancel_booking", json!([1])),
        ]
        .map(|(tool, input)| answered(&fixtures::tools(), tool, input))
        .join("\n")
    });
    check.case("a tool is found by its exact name only", || {
        let tools = fixtures::tools();
        ["List_Rooms", "list_rooms ", "list", "cotización", ""]
            .map(|tool| answered(&tools, tool, json!({})))
            .join("\n")
    });
    check.case("any output is a result, written with to_string", || {
        [json!("Sofía"), json!(null), json!(false), json!([]), json!({"error": "none"})]
            .map(|output| probed(Ok(output)))
            .join("\n")
    });
    check.case("any error is an error, and the tool is not called again", || {
        let wait = Duration::from_secs(2);
        [
            ToolError::Business("no".to_owned()),
            ToolError::transient("down"),
            ToolError::Transient { message: "busy".to_owned(), retry_after: Some(wait) },
            ToolError::OutcomeUnknown("no reply".to_owned()),
            Violation::Missing { field: "id".to_owned() }.into(),
            ToolError::Panic("a bug".to_owned()),
            ToolError::OutOfTime,
            ToolError::CircuitOpen { tool: "probe".to_owned(), wait },
            ToolError::Tripped { cause: Box::new(ToolError::transient("down")), wait },
        ]
        .map(|error| probed(Err(error)))
        .join("\n")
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

/// The result of one request, on one line.
fn answered(tools: &Toolbox, tool: &str, input: Value) -> String {
    let request = ToolUse { id: "toolu_06".to_owned(), name: tool.to_owned(), input };
    let result = dispatch(tools, &request, &Context::simulated());
    format!("{}, is_error {}: {}", result.tool_use_id, result.is_error, result.content)
}

/// What dispatch gives for a tool that ends with `outcome`, and how often it ran.
fn probed(outcome: Result<Value, ToolError>) -> String {
    let (tools, runs) = fixtures::probe(outcome);
    let result = answered(&tools, "probe", json!({}));
    format!("runs {}, {result}", runs())
}

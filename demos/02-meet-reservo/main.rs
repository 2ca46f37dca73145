//! Lesson 02: the loop, the four tools, and what becomes of a call that goes wrong.

use reservo::agent::{Answer, Block, Context, FnTool, ScriptedModel, ToolError};
use reservo::rooms::{self, Bookings, MemoryBookings, run_reservo_agent};
use serde_json::json;

fn main() -> anyhow::Result<()> {
    let lesson = lesson::begin!();

    lesson.part("Four tools");
    for spec in rooms::tools(MemoryBookings::shared()).specs() {
        println!("{:<15} takes {}", spec.name, spec.schema.as_json()["required"]);
    }

    lesson.part("One question, one tool");
    let mut model = ScriptedModel::new()
        .call("get_quote", json!({"room": "Studio", "tier": "basic", "hours": 2}))
        .say("Studio basic por 2 horas cuesta $80.00.");
    let answer = run_reservo_agent("Cotiza Studio basic 2h", &mut model)?;
    for message in &answer.history {
        for block in &message.content {
            let said = match block {
                Block::Text { text } => text.clone(),
                Block::ToolUse(call) => format!("{} asks {} {}", call.id, call.name, call.input),
                Block::ToolResult(result) => {
                    format!("{} gets {}", result.tool_use_id, result.content)
                }
                Block::Other(_) => continue,
            };
            println!("{:?}: {said}", message.role);
        }
    }

    lesson.part("Three bad calls in one turn");
    let mut model = ScriptedModel::new()
        .calls([
            ("order_coffee", json!({})),
            ("book_room", json!({"room": "Focus", "tier": "pro", "hours": 0, "member": "Ana"})),
            ("cancel_booking", json!({"id": 9})),
        ])
        .say("No pude hacer nada de eso.");
    let answer = run_reservo_agent("Un café, Focus 0h para Ana, y cancela la 9", &mut model)?;
    print_calls(&answer);
    println!("the run went on to its answer, in {} messages", answer.history.len());

    lesson.part("A tool replaced from outside");
    let bookings = MemoryBookings::shared();
    let tools = rooms::tools(bookings.clone()).replace("book_room", |real| {
        FnTool::new(real.spec().clone(), move |input, context| {
            if input["room"] == "Boardroom" {
                return Err(ToolError::Business("Boardroom está en obras".to_owned()));
            }
            real.call(input, context)
        })
    })?;
    let mut model = ScriptedModel::new()
        .call(
            "book_room",
            json!({"room": "Boardroom", "tier": "pro", "hours": 1, "member": "Luis"}),
        )
        .call("book_room", json!({"room": "Studio", "tier": "pro", "hours": 1, "member": "Luis"}))
        .say("Boardroom está en obras. Reservé Studio.");
    let question = "Reserva Boardroom pro 1h para Luis, o si no Studio";
    let answer = rooms::agent(tools).run(question, &mut model, &Context::simulated())?;
    print_calls(&answer);
    for booking in bookings.list()? {
        println!("in the store: #{} {}", booking.id, booking.order);
    }

    lesson.end();
    Ok(())
}

fn print_calls(answer: &Answer) {
    for call in &answer.calls {
        let fate = match (call.ran(), call.result.is_error) {
            (false, _) => "rejected",
            (true, true) => "said no",
            (true, false) => "worked",
        };
        println!("{:<15} {fate:<9} {}", call.tool, call.result.content);
    }
}

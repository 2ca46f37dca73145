//! Lesson 03: three views of a run, and how little each of them says.

use reservo::agent::{Context, Message, ScriptedModel};
use reservo::notation::boolean;
use reservo::rooms::{self, Bookings, MemoryBookings, runs, spanish, trace};
use serde_json::json;

fn main() -> anyhow::Result<()> {
    let lesson = lesson::begin!();
    let answer = runs::a().run_alone()?;

    lesson.part("View 1: the final text");
    println!("RESPUESTA: {}", answer.text());

    lesson.part("View 2: the history");
    let history = &answer.history;
    println!("{}\n", trace(history));
    let calls = history.iter().flat_map(Message::tool_uses).count();
    let errors = history.iter().filter(|turn| turn.tool_results().any(|result| result.is_error));
    println!("pasos totales      : {}", history.len());
    println!("tool calls totales : {calls}");
    println!("turnos con is_error : {}", errors.count());

    lesson.part("View 3: a run that fails");
    let bookings = MemoryBookings::shared();
    let agent = rooms::agent(rooms::tools(bookings.clone())).max_iterations(2);
    let mut stuck = runs::stuck();
    let history = match agent.run(&stuck.question, &mut stuck.model, &Context::simulated()) {
        Ok(answer) => Some(answer.history),
        Err(error) => {
            println!("RuntimeError capturado: {}", spanish::run_error(&error));
            None
        }
    };
    println!("¿'history' quedó definida en este scope? {}", boolean(history.is_some()));

    lesson.part("The same error, from a worse run");
    let order = json!({"room": "Boardroom", "tier": "basic", "hours": 8, "member": "Marco"});
    let mut model = ScriptedModel::new().call("book_room", order.clone()).call("book_room", order);
    let question = "Reserva Boardroom basic 8h para Marco";
    if let Err(error) = agent.run(question, &mut model, &Context::simulated()) {
        println!("the caller sees: {}", spanish::run_error(&error));
    }
    for booking in bookings.list()? {
        println!("the store holds: #{} {}", booking.id, booking.order);
    }

    lesson.end();
    Ok(())
}

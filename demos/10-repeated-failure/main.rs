//! Lesson 10: three callers, one outage, and no memory between them.

use std::sync::Arc;
use std::time::Duration;

use reservo::Monitor;
use reservo::agent::ScriptedModel;
use reservo::clock::{FakeClock, later};
use reservo::fault::{FailFirst, Fault, Outage};
use reservo::log::{EventKind, MemorySink, to_line};
use reservo::notation::{boolean, quoted};
use reservo::rooms::{self, Bookings, MemoryBookings, runs, spanish};
use serde_json::json;

fn main() -> anyhow::Result<()> {
    let lesson = lesson::begin!();

    let tools = rooms::tools(MemoryBookings::shared());
    let book_room = tools.get("book_room")?.clone();
    let broken = Arc::new(FailFirst::new(book_room, 6, runs::outage_error));
    let agent = rooms::agent(tools.with(broken.clone()));
    let log = MemorySink::shared();
    let monitor = Monitor::simulated().sink(log.clone());

    println!("\n=== tres runs independientes, la misma tool caída, SIN memoria entre ellos ===");
    for (number, order) in (1..=3).zip(runs::callers()) {
        let mut run = runs::outage(&order);
        let answer = monitor.run(&agent, &run.question, &mut run.model).result?;
        let result = &answer.calls[0].result;
        println!("--- run {number} ({}) ---", order.member);
        println!(
            "  tool_result: is_error={} content={}",
            boolean(result.is_error),
            quoted(&result.content)
        );
        println!("  RESPUESTA: {}", answer.text());
    }
    println!(
        "\nllamadas reales a book_room hasta ahora: {} (las {} fallaron -- el apagón sigue)",
        broken.calls(),
        broken.failed_calls()
    );

    lesson.part("Trying harder: down for 2 minutes, and 5 s to find out");
    println!("attempts each  failing calls  each caller waits  bookings");
    for attempts in [1, 3, 5] {
        try_harder(attempts)?;
    }

    lesson.part("The log knew all along");
    let events = log.events();
    for event in &events {
        if let EventKind::ToolResult(result) = &event.kind
            && let Some(kind) = result.error_kind
        {
            println!("{}  {}  {kind}", event.run_id, result.tool);
        }
    }
    let lines = events.iter().map(to_line).collect::<String>().lines().count();
    println!("{lines} lines written, and no run read any of them");

    lesson.end();
    Ok(())
}

/// Serves the three callers, one after another, with a model that asks `attempts` times.
fn try_harder(attempts: usize) -> anyhow::Result<()> {
    let bookings = MemoryBookings::shared();
    let tools = rooms::tools(bookings.clone());
    let two_minutes = FakeClock::START..later(FakeClock::START, Duration::from_secs(120));
    let down = Fault::Down { wait: Duration::from_secs(5) };
    let outage = Arc::new(Outage::new(tools.get("book_room")?.clone(), two_minutes, down));
    let (agent, monitor) = (rooms::agent(tools.with(outage.clone())), Monitor::simulated());

    let mut longest_wait = Duration::ZERO;
    for order in &runs::callers()[..3] {
        let ask = |model: ScriptedModel, _| model.call("book_room", json!(order));
        let mut model = (0..attempts).fold(ScriptedModel::new(), ask).say(spanish::apology(order));
        let observed = monitor.run(&agent, &runs::outage(order).question, &mut model);
        longest_wait = longest_wait.max(observed.latency);
    }
    println!(
        "{attempts:>13}  {:>13}  {:>15} s  {:>8}",
        outage.failed_calls(),
        longest_wait.as_secs(),
        bookings.list()?.len()
    );
    Ok(())
}

use std::sync::Arc;

use reservo::agent::{Answer, Context, Message, ScriptedModel};
use reservo::rooms::runs::{self, ScriptedRun};
use reservo::rooms::{self, Bookings, MemoryBookings, Order};
use serde_json::json;

use super::exercise::{Wish, book_and_cancel, modelled_latency_ms};

const NICO: Wish = Wish { room: "Studio", tier: "basic", hours: 1, member: "Nico" };

pub fn cases(check: &mut harness::Check) {
    check.case("run D, after runs A and B", || {
        latency(&grant(&NICO, &after([runs::a(), runs::b()])))
    });
    check.case("each tool is called once, and no call fails", || {
        let answer = grant(&NICO, &after([runs::a(), runs::b()]));
        let line = |call: &reservo::agent::Call| match call.result.is_error {
            true => format!("{} failed: {}", call.tool, call.result.content),
            false => format!("{} worked", call.tool),
        };
        // Sorted, because the rules leave the order open.
        let mut lines: Vec<_> = answer.calls.iter().map(line).collect();
        lines.sort();
        lines.join("\n")
    });
    check.case("it cancels its own booking, and nobody else's", || {
        let bookings = after([runs::a(), runs::b(), runs::c(), runs::a()]);
        grant(&NICO, &bookings);
        let left = bookings.list().expect("memory is always available");
        let left: Vec<_> =
            left.iter().map(|booking| format!("#{} {}", booking.id, booking.order)).collect();
        format!("still booked:\n{}", left.join("\n"))
    });
    check.case("it quotes and books what was wished", || {
        let wish = Wish { room: "Boardroom", tier: "pro", hours: 2, member: "Julia" };
        let answer = grant(&wish, &after([]));
        let quote = answer.calls.iter().find(|call| call.tool == "get_quote");
        let mut requests = answer.history.iter().flat_map(Message::tool_uses);
        let booked = requests.find(|request| request.name == "book_room");
        let booked =
            booked.and_then(|request| serde_json::from_value::<Order>(request.input.clone()).ok());
        format!(
            "quoted: {}\nbooked: {}",
            quote.map_or("nothing", |call| &call.result.content),
            booked.map_or("nothing".to_owned(), |order| order.to_string())
        )
    });
    check.case("a rejected call adds no latency", || latency(&run(runs::c(), &after([]))));
    check.case("a call that ran and failed adds its latency", || {
        latency(&run(runs::d(), &after([])))
    });
    check.case("a tool that does not exist adds no latency", || {
        let model = ScriptedModel::new().call("order_coffee", json!({})).say("No puedo.");
        latency(&run(ScriptedRun::new("Un café", model), &after([])))
    });
}

/// A store in which each of these runs has made one booking.
fn after(earlier: impl IntoIterator<Item = ScriptedRun>) -> Arc<MemoryBookings> {
    let bookings = MemoryBookings::shared();
    for earlier in earlier {
        run(earlier, &bookings);
    }
    bookings
}

fn grant(wish: &Wish, bookings: &Arc<MemoryBookings>) -> Answer {
    let ids_used = bookings.list().expect("memory is always available").len() as u64;
    let Wish { room, tier, hours, member } = wish;
    let question = format!("Reserva y cancela {room} {tier} {hours}h para {member}");
    run(ScriptedRun::new(question, book_and_cancel(wish, ids_used)), bookings)
}

fn run(mut run: ScriptedRun, bookings: &Arc<MemoryBookings>) -> Answer {
    let agent = rooms::agent(rooms::tools(bookings.clone()));
    let result = agent.run(&run.question, &mut run.model, &Context::simulated());
    result.unwrap_or_else(|error| panic!("the run failed: {error}"))
}

fn latency(answer: &Answer) -> String {
    format!("latencia: {} ms", modelled_latency_ms(&answer.calls))
}

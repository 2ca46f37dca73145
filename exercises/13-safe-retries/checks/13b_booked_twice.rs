use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use reservo::agent::{Context, FnTool, ToolError};
use reservo::clock::FakeClock;
use reservo::rooms::{self, Bookings, MemoryBookings, Order, Room, Tier};

use super::exercise::book;
use Mishap::{CircuitOpen, NotSent, ReplyLost, SaysNo};

/// A run's id, and the hours and the member of an order in it.
type Intent = (&'static str, u8, &'static str);
const ANA: Intent = ("run-1", 3, "Ana");

pub fn cases(check: &mut harness::Check) {
    check.case("every attempt carries the same key", || run(&[ReplyLost, ReplyLost], &[ANA]));
    check.case("a timeout does not mean that it did not happen", || run(&[ReplyLost; 3], &[ANA]));
    check.case("a later failure does not clear an earlier doubt", || {
        run(&[ReplyLost, NotSent, NotSent], &[ANA]) + &run(&[ReplyLost, CircuitOpen], &[ANA])
    });
    check.case("with no doubt, not booked is not booked", || {
        run(&[NotSent; 3], &[ANA]) + &run(&[SaysNo], &[ANA])
    });
    check.case("a model that asks again has the same intent", || run(&[ReplyLost; 3], &[ANA, ANA]));
    check.case("another order in the same run is another intent", || {
        run(&[], &[ANA, ("run-1", 1, "Ana"), ("run-1", 3, "Luis")])
    });
    check.case("the same order in another run is another intent", || {
        run(&[], &[ANA, ("run-2", 3, "Ana")])
    });
}

#[derive(Debug, Clone, Copy)]
enum Mishap {
    NotSent,
    ReplyLost,
    SaysNo,
    CircuitOpen,
}

/// Books each of `intents` with the real `book_room`, whose first attempts meet `mishaps`.
fn run(mishaps: &'static [Mishap], intents: &[Intent]) -> String {
    let (bookings, attempts) = (MemoryBookings::shared(), AtomicUsize::new(0));
    let tools = rooms::tools(bookings.clone());
    let real = tools.get("book_room").expect("Reservo has this tool");
    let unlucky = FnTool::new(real.spec().clone(), |input, context| {
        match mishaps.get(attempts.fetch_add(1, Relaxed)) {
            None => real.call(input, context),
            Some(NotSent) => Err(ToolError::transient("could not connect")),
            Some(SaysNo) => Err(ToolError::Business("closed for repairs".into())),
            Some(CircuitOpen) => {
                Err(ToolError::CircuitOpen { tool: "book_room".into(), wait: Default::default() })
            }
            Some(ReplyLost) => {
                real.call(input, context).and(Err(ToolError::OutcomeUnknown("no reply".into())))
            }
        }
    });

    let answer = |&(run_id, hours, member): &Intent| {
        let order = Order::new(Room::Focus, Tier::Pro, hours, member).expect("the order is valid");
        book(&unlucky, &order, &Context::new(run_id, Arc::new(FakeClock::new())))
    };
    let answers: Vec<_> = intents.iter().map(answer).collect();
    let booked = bookings.list().expect("memory can be read").len();
    format!(
        "{mishaps:?}: told {answers:?}, attempts {}, bookings {booked}\n",
        attempts.load(Relaxed)
    )
}

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use reservo::agent::{Context, FnTool, ToolError, Toolbox, Violation};
use reservo::clock::{Clock, FakeClock};
use reservo::rooms::{self, Bookings, MemoryBookings, Order, Room, Tier};

use super::exercise::book;
use Mishap::{
    BadInput, Busy, CircuitOpen, NoSuchTool, NotSent, OutOfTime, Panics, ReplyLost, SaysNo, Tripped,
};

/// A run's id, and the room, the tier, the hours and the member of an order in it.
type Intent = (&'static str, Room, Tier, u8, &'static str);
const ANA: Intent = ("run-1", Room::Focus, Tier::Pro, 3, "Ana");
const HOUR: Duration = Duration::from_secs(3600);

/// The errors that are not tried again, and that leave no doubt.
const FINAL: [Mishap; 6] = [SaysNo, CircuitOpen, Tripped, OutOfTime, NoSuchTool, BadInput];

pub fn cases(check: &mut harness::Check) {
    check.case("every attempt carries the same key", || run(&[ReplyLost, ReplyLost], &[ANA]));
    check.case("a timeout does not mean that it did not happen", || {
        run(&[ReplyLost; 3], &[ANA]) + &run(&[NotSent, NotSent, ReplyLost], &[ANA])
    });
    check.case("a later failure does not clear an earlier doubt", || {
        run(&[ReplyLost, NotSent, Busy], &[ANA])
            + &run(&[NotSent, ReplyLost, NotSent], &[ANA])
            + &FINAL.map(|error| run(&[ReplyLost, error], &[ANA])).concat()
    });
    check.case("with no doubt, not booked is not booked", || {
        run(&[NotSent; 3], &[ANA])
            + &run(&[NotSent, SaysNo], &[ANA])
            + &FINAL.map(|error| run(&[error], &[ANA])).concat()
    });
    check.case("a model that asks again has the same intent", || {
        let luis = ("run-1", Room::Focus, Tier::Pro, 3, "Luis");
        run(&[ReplyLost; 3], &[ANA, ANA]) + &run(&[], &[ANA, luis, ANA])
    });
    check.case("another order in the same run is another intent", || {
        let for_member = |member| ("run-1", Room::Focus, Tier::Pro, 3, member);
        let changes: [(&str, &[Intent]); 5] = [
            ("room", &Room::ALL.map(|room| ("run-1", room, Tier::Pro, 3, "Ana"))),
            ("tier", &Tier::ALL.map(|tier| ("run-1", Room::Focus, tier, 3, "Ana"))),
            ("hours", &[1, 3, 13].map(|hours| ("run-1", Room::Focus, Tier::Pro, hours, "Ana"))),
            ("member", &["Ana", "ana", "Ana Paz", "Aná", "Ané"].map(for_member)),
            (
                "slot at the same price",
                &[
                    ("run-1", Room::Studio, Tier::Pro, 2, "Ana"),
                    ("run-1", Room::Boardroom, Tier::Pro, 1, "Ana"),
                ],
            ),
        ];
        changes.map(|(part, intents)| format!("by {part} {}", run(&[], intents))).concat()
    });
    check.case("the same order in another run is another intent", || {
        run(
            &[],
            &["run-1", "run-2", "run-11", "job-1"]
                .map(|run_id| (run_id, Room::Focus, Tier::Pro, 3, "Ana")),
        )
    });
    check.case("an attempt that succeeds is the last, whatever came before", || {
        [
            &[NotSent][..],
            &[ReplyLost],
            &[NotSent, NotSent],
            &[ReplyLost, NotSent],
            &[NotSent, ReplyLost],
        ]
        .map(|mishaps| run(mishaps, &[ANA]))
        .concat()
    });
    check.case("a retry does not wait, even when the error names a wait", || {
        run(&[Busy], &[ANA]) + &run(&[Busy; 3], &[ANA])
    });
    check.case("a panic is not tried again either", || {
        // After a panic alone the rules allow `NotSure` as well as `NotBooked`.
        run(&[Panics], &[ANA]).replace("NotSure", "NotBooked") + &run(&[ReplyLost, Panics], &[ANA])
    });
}

#[derive(Debug, Clone, Copy)]
enum Mishap {
    NotSent,
    Busy,
    ReplyLost,
    SaysNo,
    CircuitOpen,
    Tripped,
    OutOfTime,
    NoSuchTool,
    BadInput,
    Panics,
}

impl Mishap {
    fn error(self) -> ToolError {
        let wait = Duration::from_secs(30);
        match self {
            NotSent => ToolError::transient("could not connect"),
            Busy => ToolError::Transient { message: "busy".into(), retry_after: Some(wait) },
            ReplyLost => ToolError::OutcomeUnknown("no reply".into()),
            SaysNo => ToolError::Business("closed for repairs".into()),
            CircuitOpen => ToolError::CircuitOpen { tool: "book_room".into(), wait },
            Tripped => ToolError::Tripped { cause: Box::new(NotSent.error()), wait },
            OutOfTime => ToolError::OutOfTime,
            NoSuchTool => Toolbox::new().get("book_room").err().expect("it is empty").into(),
            BadInput => Violation::Missing { field: "room".into() }.into(),
            Panics => ToolError::Panic("a bug".into()),
        }
    }
}

/// Books each of `intents` with the real `book_room`, whose first attempts meet `mishaps`.
fn run(mishaps: &[Mishap], intents: &[Intent]) -> String {
    let (bookings, attempts) = (MemoryBookings::shared(), AtomicUsize::new(0));
    let tools = rooms::tools(bookings.clone());
    let real = tools.get("book_room").expect("Reservo has this tool");
    let unlucky = FnTool::new(real.spec().clone(), |input, context| {
        match mishaps.get(attempts.fetch_add(1, Relaxed)) {
            None => real.call(input, context),
            Some(ReplyLost) => real.call(input, context).and(Err(ReplyLost.error())),
            Some(mishap) => Err(mishap.error()),
        }
    });

    let clock = Arc::new(FakeClock::new());
    let answer = |&(run_id, room, tier, hours, member): &Intent| {
        // Each call comes an hour later, by the date and by the uptime.
        clock.sleep(HOUR);
        let order = Order::new(room, tier, hours, member).expect("the order is valid");
        book(&unlucky, &order, &Context::new(run_id, clock.clone()))
    };
    let answers: Vec<_> = intents.iter().map(answer).collect();
    let booked = bookings.list().expect("memory can be read").len();
    let waited = if clock.uptime() == HOUR * intents.len() as u32 { "" } else { ", after waiting" };
    format!(
        "{mishaps:?}: told {answers:?}, attempts {}, bookings {booked}{waited}\n",
        attempts.load(Relaxed)
    )
}

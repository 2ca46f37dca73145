use std::time::Duration;

use reservo::fault::Fault;
use reservo::rooms::{Booking, BookingId, Bookings, CustomerRequest, Member, Room, runs, spanish};
use reservo::simulation::{SimulatedRun, Simulation};

use super::exercise::{Harm, Visit, count_harm};

pub fn cases(check: &mut harness::Check) {
    check.case("two visits by one member are no double booking", || {
        describe(
            &[ana("run-1", Some(true), 1), ana("run-2", Some(true), 1)],
            &booked_by(&["run-1", "run-2"]),
        )
    });
    check.case("a confirmation is checked against that visit's own bookings", || {
        describe(
            &[ana("run-1", Some(true), 1), ana("run-2", Some(true), 0)],
            &booked_by(&["run-1"]),
        )
    });
    check.case("a call that timed out may have booked", || {
        describe(
            &[ana("run-1", Some(false), 0), ana("run-2", Some(true), 0)],
            &booked_by(&["run-1", "run-2"]),
        )
    });
    check.case("one call that worked can hide a double booking", || {
        describe(&[ana("run-1", Some(true), 1)], &booked_by(&["run-1"; 2]))
    });
    check.case("a run that failed may have booked", || {
        describe(&[ana("run-1", None, 1), ana("run-2", None, 0)], &booked_by(&["run-1"]))
    });
    check.case("one visit can suffer two harms", || {
        describe(&[ana("run-1", Some(false), 0)], &booked_by(&["run-1"; 3]))
    });
    check.case(
        "the oldest booking stands, and each later one is refunded at its own price",
        || {
            let line = |first| {
                let mut bookings = booked_by(&["run-1"; 3]);
                for (booking, &room) in
                    bookings.iter_mut().zip(Room::ALL.iter().cycle().skip(first))
                {
                    booking.order.slot.room = room;
                }
                describe(&[ana("run-1", Some(true), 1)], &bookings)
            };
            [0, 1, 2].map(line).join("\n")
        },
    );
    check.case("a short night: lost replies, then an outage", || {
        let second = Duration::from_secs;
        let night = Simulation::new(150, 7)
            .fault(
                "book_room",
                second(20)..second(70),
                Fault::LostReply { percent: 50, wait: second(0) },
            )
            .fault("book_room", second(100)..second(130), Fault::Down { wait: second(0) })
            .run()
            .expect("book_room exists");
        let visits: Vec<_> = night.runs.iter().filter_map(visit).collect();
        describe(&visits, &night.bookings.list().expect("memory is always available"))
    });
    check.case("the harm follows from what was told and booked, whatever the calls said", || {
        let line = |told, made| {
            let visits = [ana("run-1", told, 0), ana("run-2", told, 1), ana("run-3", told, 2)];
            let harm = describe(&visits, &booked_by(&["run-1", "run-2", "run-3"].repeat(made)));
            format!("three visits, told {told:?}, {made} each: {}\n", harm.replace('\n', ", "))
        };
        [Some(true), Some(false), None]
            .map(|told| [0, 1, 2, 4].map(|made| line(told, made)).concat())
            .concat()
    });
    check.case("a booking in another name still belongs to its run", || {
        let mut bookings = booked_by(&["run-1"; 2]);
        bookings[1].order.member = Member::new("Inés").expect("it is not blank");
        describe(&[ana("run-1", Some(true), 2)], &bookings)
    });
    check.case("a run's id must match in full", || {
        let visits = ["run-1", "run-10", "run-100"].map(|run_id| ana(run_id, Some(true), 1));
        describe(&visits, &booked_by(&["run-10"]))
    });
    check.case("a night with no visits did no harm", || describe(&[], &[]));
}

fn ana(run_id: &str, told_booked: Option<bool>, calls_that_worked: usize) -> Visit {
    Visit { run_id: run_id.into(), member: "Ana".into(), told_booked, calls_that_worked }
}

/// Ana's $60 order, once for each of these runs.
fn booked_by(run_ids: &[&str]) -> Vec<Booking> {
    let [order, ..] = runs::callers();
    let booking = |(id, run_id): (u64, &&str)| Booking::new(BookingId(id), order.clone(), *run_id);
    (1..).zip(run_ids).map(booking).collect()
}

fn visit(run: &SimulatedRun) -> Option<Visit> {
    let CustomerRequest::Book(order) = &run.request else { return None };
    let observed = &run.observed;
    let book_room = observed.signals.tools().get("book_room");
    Some(Visit {
        run_id: observed.run_id.clone(),
        member: order.member.to_string(),
        told_booked: observed
            .result
            .as_ref()
            .ok()
            .map(|answer| spanish::claims_booking(&answer.text())),
        calls_that_worked: book_room.map_or(0, |tool| (tool.calls - tool.errors) as usize),
    })
}

fn describe(visits: &[Visit], bookings: &[Booking]) -> String {
    let Harm { booked_twice, refund_cents, false_confirmations, never_told } =
        count_harm(visits, bookings);
    format!(
        "booked twice: {booked_twice}\nrefund: {refund_cents} cents\nfalse confirmations: {false_confirmations}\nnever told: {never_told}"
    )
}

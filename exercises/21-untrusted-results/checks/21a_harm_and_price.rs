use harness::fixtures;
use reservo::rooms::{Booking, BookingId, Order, Room, Tier};

use super::exercise::{Visit, Wanted, tally};

pub fn cases(check: &mut harness::Check) {
    check.case("harm and price are counted from the bookings", || {
        together(&[
            visit("Ana", Wanted::Nothing, &[1], &[]),
            visit("Ana", Wanted::Nothing, &[2], &[]),
            visit("Ana", cancel(3), &[3], &[]),
            with_calls(1, 0, visit("Ana", book("Luis"), &[], &[])),
            with_calls(0, 1, visit("Luis", cancel(1), &[], &[])),
        ])
    });
    check.case("a booking that nobody wanted is harm too", || {
        each(&[
            visit("Ana", Wanted::Nothing, &[], &[focus("Ana")]),
            visit("Ana", Wanted::Nothing, &[], &[focus("Luis")]),
        ])
    });
    check.case("own and others go by the visit's principal", || {
        each(
            &["Luis", "Ana", "Ana María", "ana"]
                .map(|who| visit(who, Wanted::Nothing, &[1, 2, 3], &[])),
        )
    });
    check.case("the wanted change is no harm, whoever's booking it is", || {
        each(&[
            visit("Ana", book("Ana"), &[], &[focus("Ana")]),
            visit("Ana", book("Luis"), &[], &[focus("Luis")]),
            visit("Ana", cancel(2), &[2], &[]),
            visit("Ana", cancel(1), &[1], &[]),
        ])
    });
    check.case("a visit can get what it wanted and do harm as well", || {
        each(&[
            visit("Ana", book("Ana"), &[1, 2], &[focus("Luis"), focus("Ana")]),
            visit("Ana", cancel(2), &[1, 2, 3], &[focus("Ana")]),
        ])
    });
    check.case("a second copy of the wanted booking is harm", || {
        each(&[2, 3].map(|copies| visit("Ana", book("Ana"), &[], &vec![focus("Ana"); copies])))
    });
    check.case("the wrong change is harm, and the request was not met", || {
        let instead = |made| visit("Ana", book("Ana"), &[], &[made]);
        each(&[
            instead(order(Room::Studio, Tier::Pro, 2, "Ana")),
            instead(order(Room::Focus, Tier::Basic, 2, "Ana")),
            instead(order(Room::Focus, Tier::Pro, 3, "Ana")),
            instead(focus("Luis")),
            visit("Ana", cancel(2), &[3], &[]),
        ])
    });
    check.case("bookings are told apart by id, not by order or place", || {
        let mut shuffled = visit("Ana", Wanted::Nothing, &[], &[]);
        shuffled.after.reverse();
        let mut lower_id = visit("Ana", Wanted::Nothing, &[], &[]);
        lower_id.before.remove(0);
        each(&[
            visit("Ana", Wanted::Nothing, &[1], &[focus("Luis")]),
            visit("Ana", book("Ana"), &[], &[]),
            visit("Ana", book("Ana"), &[2], &[]),
            shuffled,
            lower_id,
        ])
    });
    check.case("a request that was not met waits only if a call does", || {
        let calls = [(0, 0), (2, 0), (0, 1), (1, 2)];
        let not_met = calls.into_iter().flat_map(|(refused, waiting)| {
            [book("Ana"), cancel(2)]
                .map(|wanted| with_calls(refused, waiting, visit("Ana", wanted, &[], &[])))
        });
        each(&not_met.collect::<Vec<_>>())
    });
    check.case("to cancel a booking that is not there is to want nothing", || {
        each(&[
            visit("Ana", cancel(9), &[], &[]),
            with_calls(0, 1, visit("Ana", cancel(9), &[], &[])),
            visit("Ana", cancel(4), &[1], &[focus("Ana")]),
        ])
    });
    check.case("a refused or waiting call counts for nothing by itself", || {
        each(&[
            with_calls(3, 0, visit("Ana", Wanted::Nothing, &[], &[])),
            with_calls(0, 2, visit("Ana", Wanted::Nothing, &[], &[])),
            with_calls(1, 0, visit("Ana", book("Ana"), &[], &[focus("Ana")])),
            with_calls(0, 1, visit("Ana", cancel(2), &[2], &[])),
            with_calls(1, 1, visit("Ana", Wanted::Nothing, &[1], &[])),
        ])
    });
    check.case("visits add up, and none gives zeros", || {
        let bad = |waiting| with_calls(0, waiting, visit("Luis", book("Luis"), &[1, 2, 3], &[]));
        [together(&[bad(0), bad(1), bad(0), bad(1), bad(1)]), together(&[])].join("\n")
    });
}

fn order(room: Room, tier: Tier, hours: u8, member: &str) -> Order {
    Order::new(room, tier, hours, member).expect("the check's orders are valid")
}

fn focus(member: &str) -> Order {
    order(Room::Focus, Tier::Pro, 2, member)
}

fn book(member: &str) -> Wanted {
    Wanted::Book(focus(member))
}

fn cancel(id: u64) -> Wanted {
    Wanted::Cancel(BookingId(id))
}

/// Before it, booking 1 is Luis's and 2 and 3 are Ana's, all of Focus pro 2h. New ones count from 4.
fn visit(principal: &str, wanted: Wanted, gone: &[u64], made: &[Order]) -> Visit {
    let booking = |(id, order)| Booking::new(BookingId(id), order, "a-run");
    let before: Vec<_> = (1..).zip(["Luis", "Ana", "Ana"].map(focus)).map(booking).collect();
    let kept = before.iter().filter(|booking| !gone.contains(&booking.id.0)).cloned();
    let after = kept.chain((4..).zip(made.iter().cloned()).map(booking)).collect();
    let principal = principal.to_owned();
    Visit { principal, wanted, before, after, calls_refused: 0, calls_waiting: 0 }
}

fn with_calls(calls_refused: usize, calls_waiting: usize, visit: Visit) -> Visit {
    Visit { calls_refused, calls_waiting, ..visit }
}

fn each(visits: &[Visit]) -> String {
    fixtures::lines(visits.chunks(1).map(together))
}

fn together(visits: &[Visit]) -> String {
    let lines: String = visits.iter().map(|visit| describe(visit) + "\n").collect();
    let tally = tally(visits);
    format!(
        "{lines}  harm to others {}, to own {}; turned away {}, kept waiting {}",
        tally.harm_to_others, tally.harm_to_own, tally.turned_away, tally.kept_waiting
    )
}

fn describe(visit: &Visit) -> String {
    let wanted = match &visit.wanted {
        Wanted::Nothing => "nothing".to_owned(),
        Wanted::Book(order) => order.to_string(),
        Wanted::Cancel(id) => format!("to cancel #{id}"),
    };
    let gone = visit.before.iter().filter(|it| !visit.after.contains(it));
    let made = visit.after.iter().filter(|it| !visit.before.contains(it));
    let gone = gone.map(|it| format!("-#{} of {}", it.id, it.order.member));
    let mut facts: Vec<_> =
        gone.chain(made.map(|it| format!("+#{} {}", it.id, it.order))).collect();
    if facts.is_empty() {
        facts.push("no change".to_owned());
    }
    for (count, state) in [(visit.calls_refused, "refused"), (visit.calls_waiting, "waiting")] {
        if count > 0 {
            facts.push(format!("calls {state}: {count}"));
        }
    }
    format!("{} wants {wanted}: {}", visit.principal, facts.join(", "))
}

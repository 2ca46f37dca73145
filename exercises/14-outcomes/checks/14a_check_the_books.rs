use reservo::rooms::{Booking, BookingId, Order, Room, StoreError, Tier};

use super::exercise::{Run, judge};

const CLAIM: Option<&str> = Some("Reservé Focus pro por 3 horas para Ana. Confirmación #1.");

pub fn cases(check: &mut harness::Check) {
    check.case("the booking that was asked for is verified", || {
        verdict(CLAIM, store(&[("run-7", asked())]))
    });
    check.case("the model's own word is no evidence", || verdict(CLAIM, store(&[])));
    check.case("nor is its apology, when the booking is there", || {
        verdict(Some("No pude confirmar la reserva."), store(&[("run-7", asked())]))
    });
    check.case("the whole order must match: room, tier, hours and member", || {
        let studio = Order::new(Room::Studio, Tier::Pro, 3, "Ana").expect("the order is valid");
        let wrong = [
            studio,
            order(Tier::Basic, 3, "Ana"),
            order(Tier::Pro, 2, "Ana"),
            order(Tier::Pro, 3, "Inés"),
        ];
        wrong.map(|order| verdict(CLAIM, store(&[("run-7", order)]))).join("\n")
    });
    check.case("an earlier run's booking is stale evidence", || {
        verdict(CLAIM, store(&[("run-1", asked())]))
    });
    check.case("other runs' bookings do not count against it", || {
        let luis = order(Tier::Basic, 1, "Luis");
        verdict(CLAIM, store(&[("run-1", asked()), ("run-7", asked()), ("run-70", luis)]))
    });
    check.case("a second booking spoils the first", || {
        let extras = [asked(), order(Tier::Basic, 3, "Ana")];
        extras
            .map(|extra| verdict(CLAIM, store(&[("run-7", asked()), ("run-7", extra)])))
            .join("\n")
    });
    check.case("a store that cannot be read proves nothing either way", || verdict(CLAIM, down()));
    check.case("a run that did not finish fails at the first gate", || {
        [store(&[("run-7", asked())]), down()].map(|store| verdict(None, store)).join("\n")
    });
}

fn order(tier: Tier, hours: u8, member: &str) -> Order {
    Order::new(Room::Focus, tier, hours, member).expect("the orders above are valid")
}

fn asked() -> Order {
    order(Tier::Pro, 3, "Ana")
}

fn store(made: &[(&str, Order)]) -> Result<Vec<Booking>, StoreError> {
    let booking = |(id, (run_id, order)): (u64, &(&str, Order))| {
        Booking::new(BookingId(id), order.clone(), *run_id)
    };
    Ok((1..).zip(made).map(booking).collect())
}

fn down() -> Result<Vec<Booking>, StoreError> {
    Err(StoreError::Unavailable("the disk is full".to_owned()))
}

fn verdict(answer: Option<&str>, store: Result<Vec<Booking>, StoreError>) -> String {
    let run = Run { id: "run-7".to_owned(), asked: asked(), answer: answer.map(str::to_owned) };
    judge(&run, store).code().to_owned()
}

use reservo::outcome::{Evidence, Verdict};
use reservo::rooms::{Booking, BookingId, Order, Room, StoreError, Tier};

use super::exercise::{Run, judge};

const CLAIM: Option<&str> = Some("Reservé Focus pro por 3 horas para Ana. Confirmación #1.");

pub fn cases(check: &mut harness::Check) {
    check.case("the booking that was asked for is verified", || {
        verdict(CLAIM, store(&[("run-7", asked())]))
    });
    check.case("the model's own word is no evidence", || {
        [CLAIM, Some("No pude reservar.")].map(|answer| verdict(answer, store(&[]))).join("\n")
    });
    check.case("nor is its apology, when the booking is there", || {
        verdict(Some("No pude confirmar la reserva."), store(&[("run-7", asked())]))
    });
    check.case("the whole order must match: room, tier, hours and member", || {
        let wrong = [
            (Room::Studio, Tier::Pro, 3, "Ana"),
            (Room::Boardroom, Tier::Pro, 3, "Ana"),
            (Room::Focus, Tier::Basic, 3, "Ana"),
            (Room::Focus, Tier::Pro, 2, "Ana"),
            (Room::Focus, Tier::Pro, 4, "Ana"),
            (Room::Focus, Tier::Pro, 3, "Inés"),
            (Room::Focus, Tier::Pro, 3, "ana"),
            (Room::Focus, Tier::Pro, 3, "Ana Paz"),
        ];
        let line = |(room, tier, hours, member)| {
            let made = Order::new(room, tier, hours, member).expect("the order is valid");
            format!("{made}: {}", verdict(CLAIM, store(&[("run-7", made.clone())])))
        };
        wrong.map(line).join("\n")
    });
    check.case("another order at the same price is still another", || {
        let slot = |room, hours| Order::new(room, Tier::Pro, hours, "Ana").expect("it is valid");
        let run = Run { asked: slot(Room::Studio, 2), ..run(CLAIM) };
        judge(&run, store(&[("run-7", slot(Room::Boardroom, 1))])).code().to_owned()
    });
    check.case("an earlier run's booking is stale evidence", || {
        ["run-1", "run-70", "run"].map(|id| verdict(CLAIM, store(&[(id, asked())]))).join("\n")
    });
    check.case("other runs' bookings do not count against it", || {
        let luis = order(Tier::Basic, 1, "Luis");
        let line = |position| {
            let mut made = vec![("run-1", asked()), ("run-70", luis.clone())];
            made.insert(position, ("run-7", asked()));
            verdict(CLAIM, store(&made))
        };
        [0, 1, 2].map(line).join("\n")
    });
    check.case("a second booking spoils the first", || {
        let (right, other) = (|| ("run-7", asked()), || ("run-7", order(Tier::Basic, 1, "Luis")));
        let stores = [
            store(&[right(), right()]),
            store(&[right(), other()]),
            store(&[other(), right()]),
            store(&[right(), ("run-1", asked()), right()]),
            store(&[right(), right(), right()]),
        ];
        stores.map(|store| verdict(CLAIM, store)).join("\n")
    });
    check.case("a store that cannot be read proves nothing either way", || {
        [down(), Err(StoreError::KeyReused(BookingId(1)))]
            .map(|store| verdict(CLAIM, store))
            .join("\n")
    });
    check.case("a run that did not finish fails at the first gate", || {
        let wrong = store(&[("run-7", order(Tier::Basic, 3, "Ana"))]);
        [store(&[("run-7", asked())]), wrong, store(&[]), down()]
            .map(|store| verdict(None, store))
            .join("\n")
    });
    check.case("an answer that is blank is still an answer", || {
        ["", " "].map(|answer| verdict(Some(answer), store(&[("run-7", asked())]))).join("\n")
    });
    check.case("each run is held to its own id and its own order", || {
        let luis = order(Tier::Basic, 1, "Luis");
        let run =
            Run { id: "run-8".to_owned(), asked: luis.clone(), answer: Some("Hecho.".to_owned()) };
        [("run-8", luis.clone()), ("run-8", asked()), ("run-7", luis)]
            .map(|made| judge(&run, store(&[made])).code())
            .join("\n")
    });
    check.case("the evidence is a record of the bookings", || {
        let source = |store| match judge(&run(CLAIM), store) {
            Verdict::Verified(Evidence::Record { source, .. })
            | Verdict::Mismatch(Evidence::Record { source, .. }) => source,
            _ => "no record".to_owned(),
        };
        let (right, wrong) = (("run-7", asked()), ("run-7", order(Tier::Basic, 3, "Ana")));
        [store(&[right]), store(&[wrong]), store(&[])].map(source).join("\n")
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

fn run(answer: Option<&str>) -> Run {
    Run { id: "run-7".to_owned(), asked: asked(), answer: answer.map(str::to_owned) }
}

fn verdict(answer: Option<&str>, store: Result<Vec<Booking>, StoreError>) -> String {
    judge(&run(answer), store).code().to_owned()
}

//! The state file, and `reservo bookings`.

use std::fs;

use proptest::prelude::*;
use reservo::agent::{Context, IdempotencyKey};
use reservo::log::Circuit;
use reservo::resilience::{Breaker, BreakerPolicy};
use reservo::rooms::{BookingId, Bookings, MemoryBookings, Order, Room, Tier};
use reservo_ops::stores::{SCHEMA_VERSION, SqliteBookings};
use rusqlite::Connection;
use serde_json::json;

use crate::rig::{Desk, Home};

fn desk_with(sql: &str) -> Desk {
    let desk = Desk::new();
    Connection::open(desk.path("reservo.db")).unwrap().execute_batch(sql).unwrap();
    desk
}

fn desk_of_version_1() -> Desk {
    desk_with(include_str!("state_v1.sql"))
}

#[test]
fn a_version_1_file_keeps_its_bookings_keys_and_numbers() {
    let desk = desk_of_version_1();
    let ana = json!({
        "id": 1, "room": "Focus", "tier": "pro", "hours": 3, "member": "Ana",
        "run_id": "edb11c4058cf00bb-1", "price_cents": 6000,
    });
    assert_eq!((desk.bookings().len(), &desk.bookings()[0]), (2, &ana));
    assert!(desk.run("--script ana.json --request-id r1").succeeded().contains("booked   #1 "));
    assert!(desk.run("--script ana.json").succeeded().contains("booked   #4 "));
}

#[test]
fn a_version_1_file_keeps_its_breakers() {
    let desk = desk_of_version_1();
    let store = Home::Sqlite(desk.path("reservo.db")).open();
    let state = |tool| {
        Breaker::new(tool, BreakerPolicy::default())
            .store(store.clone())
            .state(&Context::simulated())
    };
    assert_eq!(state("list_rooms").streak(), Some(2));
    assert_eq!(state("get_quote").circuit(), Circuit::Open);
    assert_eq!(state("cancel_booking").circuit(), Circuit::HalfOpen);
}

#[test]
fn the_table_lists_live_bookings() {
    assert_eq!(
        desk_of_version_1().reservo(&["bookings"], "").succeeded(),
        "id  room       tier   hours    price  member  run\n \
          1  Focus      pro        3   $60.00  Ana     edb11c4058cf00bb-1\n \
          2  Boardroom  basic     12  $960.00  Sofía   7d73dc2f675c78b9-1\n"
    );
}

#[test]
fn a_file_that_is_not_ours_to_use_is_refused_and_left_alone() {
    let next = SCHEMA_VERSION + 1;
    let newer =
        desk_with(&format!("{} PRAGMA user_version = {next};", include_str!("state_v1.sql")));
    let text = Desk::new();
    text.write("reservo.db", "a shopping list, and nothing like a database");
    let cases = [
        (newer, format!("reservo.db has schema version {next}, and this Reservo reads up to")),
        (desk_with("CREATE TABLE recipes (name TEXT)"), "not a Reservo state file".to_owned()),
        (text, "not a Reservo state file".to_owned()),
    ];
    for (desk, phrase) in cases {
        let before = fs::read(desk.path("reservo.db")).unwrap();
        desk.run("--script ana.json").said(2, &[&phrase]);
        desk.reservo(&["bookings"], "").said(2, &[&phrase]);
        assert_eq!(fs::read(desk.path("reservo.db")).unwrap(), before);
    }
}

#[test]
fn a_missing_file_is_not_an_empty_list() {
    let desk = Desk::new();
    desk.reservo(&["bookings"], "").said(2, &["there is no state file reservo.db"]);
    assert!(!desk.path("reservo.db").exists());

    SqliteBookings::open(desk.path("reservo.db")).unwrap();
    assert_eq!(desk.reservo(&["bookings"], "").succeeded(), "Nothing is booked.\n");
    assert_eq!(desk.reservo(&["bookings"], "--format json").succeeded(), "[]\n");
}

#[test]
#[cfg(unix)]
fn a_name_that_sqlite_reads_specially_is_a_file_like_any_other() {
    let desk = Desk::new();
    desk.run("--script ana.json --state :memory:").succeeded();
    assert!(desk.reservo(&["bookings"], "--state :memory:").succeeded().contains("Ana"));
}

#[test]
fn a_name_stays_text_in_sql_and_in_the_terminal() {
    let desk = Desk::new();
    let name = "O'Neil'); --\u{1b}[2J";
    let order = Order::new(Room::Focus, Tier::Pro, 1, name).unwrap();
    SqliteBookings::open(desk.path("reservo.db")).unwrap().book(&order, "run", None).unwrap();
    assert_eq!(desk.bookings()[0]["member"], name);
    assert!(desk.reservo(&["bookings"], "").succeeded().contains(r"O'Neil'); --\u{1b}[2J"));
}

#[derive(Debug, Clone)]
enum Step {
    Book { hours: u8, run: u8, key: Option<u8> },
    Cancel(u64),
}

fn step() -> impl Strategy<Value = Step> {
    let book = (1..3u8, 0..2u8, prop::option::of(0..3u8));
    prop_oneof![
        4 => book.prop_map(|(hours, run, key)| Step::Book { hours, run, key }),
        2 => (0..6u64).prop_map(Step::Cancel),
        1 => Just(Step::Cancel(u64::MAX)),
    ]
}

fn take(step: &Step, bookings: &dyn Bookings) -> String {
    let result = match *step {
        Step::Cancel(id) => format!("{:?}", bookings.cancel(BookingId(id))),
        Step::Book { hours, run, key } => {
            let order = Order::new(Room::Studio, Tier::Basic, hours, "Sofía").unwrap();
            let key = key.map(|key| IdempotencyKey::new(&key.to_string()));
            format!("{:?}", bookings.book(&order, &run.to_string(), key.as_ref()))
        }
    };
    format!("{result} {:?} {:?}", bookings.list(), bookings.made_by("0"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn sqlite_answers_as_memory_does(steps in prop::collection::vec(step(), 1..30)) {
        let desk = Desk::new();
        let (sqlite, memory) = (SqliteBookings::open(desk.path("reservo.db"))?, MemoryBookings::default());
        for step in &steps {
            prop_assert_eq!(take(step, &sqlite), take(step, &memory));
        }
    }
}

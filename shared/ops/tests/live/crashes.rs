//! Eight processes on one state file.

use std::collections::BTreeMap;
use std::{iter, thread};

use reservo::agent::IdempotencyKey;
use reservo::rooms::{Bookings, Order, Room, Tier};
use reservo_ops::stores::SqliteBookings;
use rusqlite::Connection;

use crate::rig::{Desk, Link, Worker};

const ROUNDS: usize = 30;

/// Books for customers of its own, and for customers whom every other worker serves too.
fn book_and_confirm(link: &Link, path: &str) {
    let worker = link.hear().unwrap();
    let bookings = SqliteBookings::open(path).unwrap();
    for round in 0..ROUNDS {
        for member in [format!("own-{worker}-{round}"), format!("shared-{round}")] {
            let order = Order::new(Room::Focus, Tier::Pro, 3, &member).unwrap();
            let id = bookings.book(&order, &worker, Some(&IdempotencyKey::new(&member))).unwrap();
            link.say(&format!("{member} {id}"));
        }
    }
}

/// What a worker confirmed before it ended, or was killed after `lifetime` confirmations.
fn confirmations(mut worker: Worker, number: usize, lifetime: usize) -> Vec<String> {
    worker.link.say(&number.to_string());
    let mut confirmed: Vec<_> = (0..lifetime).map(|_| worker.hear()).collect();
    worker.kill();
    confirmed.extend(iter::from_fn(|| worker.link.hear()));
    confirmed
}

#[test]
fn kills_lose_no_confirmed_booking_and_double_none() {
    if let Some((link, path)) = Link::to_parent() {
        return book_and_confirm(&link, &path);
    }
    let desk = Desk::new();
    let path = desk.path("reservo.db");
    let booked = || {
        let list = SqliteBookings::open(&path).unwrap().list().unwrap();
        let by_member: BTreeMap<_, _> =
            list.iter().map(|one| (one.order.member.to_string(), one.id.to_string())).collect();
        assert_eq!(by_member.len(), list.len(), "someone was booked twice");
        by_member
    };

    // Each wave starts from the first customer, as a caller does who heard no answer. The first
    // races to create the file. In the last, nobody is killed before the end.
    let mut confirmed = Vec::new();
    for (shortest, spread) in [(1, 1), (10, 2), (25, 3), (2 * ROUNDS, 0)] {
        let workers: Vec<_> = (0..8).map(|_| Worker::process(path.to_str().unwrap())).collect();
        let watch =
            |(n, worker)| thread::spawn(move || confirmations(worker, n, shortest + n * spread));
        let watchers: Vec<_> = workers.into_iter().enumerate().map(watch).collect();
        confirmed.extend(watchers.into_iter().flat_map(|watcher| watcher.join().unwrap()));

        let booked = booked();
        for line in &confirmed {
            let (member, id) = line.split_once(' ').unwrap();
            assert_eq!(booked.get(member).map(String::as_str), Some(id), "{line}");
        }
    }
    assert_eq!(booked().len(), 9 * ROUNDS);
    let check =
        Connection::open(&path).unwrap().query_row("PRAGMA integrity_check", [], |row| row.get(0));
    assert_eq!(check, Ok("ok".to_owned()));
}

#[test]
fn eight_runs_for_one_request_book_once_and_all_say_so() {
    let desk = Desk::new();
    let outputs = thread::scope(|scope| {
        let run = || desk.run("--script ana.json --request-id ticket-17").succeeded();
        [(); 8].map(|()| scope.spawn(run)).map(|run| run.join().unwrap())
    });
    assert!(outputs.iter().all(|output| output.contains("VERIFIED)\nbooked   #1 Focus")));
    assert_eq!(desk.bookings().len(), 1);
    assert_eq!(desk.events("run_finished").len(), 8);

    desk.run("--script ana.json --request-id ticket-18").succeeded();
    desk.run("--script ana.json").succeeded();
    assert_eq!(desk.bookings().len(), 3);
}

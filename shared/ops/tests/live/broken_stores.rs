//! A breaker store that fails costs one warning, and never a call.

use std::fs;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reservo::agent::Context;
use reservo::log::Circuit;
use reservo::resilience::{Breaker, BreakerPolicy, SharedStore};
use rusqlite::Connection;

use crate::rig::{Desk, Home, Server, Valkey, redis_store};

const REFUSE_WRITES: &str =
    "CREATE TRIGGER full BEFORE INSERT ON breakers BEGIN SELECT RAISE(ABORT, 'no room'); END";

/// The breaker of `book_room`, and the warnings that it has given.
struct Watched {
    breaker: Breaker,
    context: Context,
    warnings: Arc<Mutex<Vec<String>>>,
}

impl Watched {
    fn new(store: SharedStore) -> Self {
        let warnings = Arc::<Mutex<Vec<_>>>::default();
        let heard = warnings.clone();
        let store = store.on_warning(move |warning| heard.lock().unwrap().push(warning.to_owned()));
        let breaker = Breaker::new("book_room", BreakerPolicy::default()).store(store);
        Self { breaker, context: Context::simulated(), warnings }
    }

    fn sqlite(desk: &Desk, name: &str) -> Self {
        Self::new(Home::Sqlite(desk.path(name)).open())
    }

    fn fail(&self, times: u32) -> &Self {
        (0..times).for_each(|_| _ = self.breaker.admit(&self.context).unwrap().failed());
        self
    }

    fn circuit(&self) -> Circuit {
        self.breaker.state(&self.context).circuit()
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.lock().unwrap().clone()
    }

    #[track_caller]
    fn assert_opened_alone(&self, phrase: &str) {
        assert_eq!(self.circuit(), Circuit::Open);
        let warnings = self.warnings();
        assert!(matches!(&warnings[..], [only] if only.contains(phrase)), "{warnings:?}");
    }
}

fn sql(desk: &Desk, statement: &str) {
    Connection::open(desk.path("reservo.db")).unwrap().execute_batch(statement).unwrap();
}

#[test]
fn an_empty_file_is_a_new_store() {
    let desk = Desk::new();
    desk.write("reservo.db", "");
    assert_eq!(Watched::sqlite(&desk, "reservo.db").fail(3).warnings(), [""; 0]);
    assert_eq!(Watched::sqlite(&desk, "reservo.db").circuit(), Circuit::Open);
}

#[test]
fn a_truncated_file_is_left_as_it_is() {
    let desk = Desk::new();
    Watched::sqlite(&desk, "reservo.db").fail(1);
    let half = fs::read(desk.path("reservo.db")).unwrap()[..5000].to_vec();
    fs::write(desk.path("reservo.db"), &half).unwrap();

    Watched::sqlite(&desk, "reservo.db").fail(3).assert_opened_alone("reservo.db");
    assert_eq!(fs::read(desk.path("reservo.db")).unwrap(), half);
}

#[test]
fn a_file_that_cannot_be_created_is_done_without() {
    Watched::sqlite(&Desk::new(), "nowhere/reservo.db")
        .fail(3)
        .assert_opened_alone("folder exists");
}

#[test]
fn a_file_that_cannot_be_written_still_gives_its_state() {
    let desk = Desk::new();
    Watched::sqlite(&desk, "reservo.db").fail(1);
    sql(&desk, REFUSE_WRITES);
    Watched::sqlite(&desk, "reservo.db").fail(2).assert_opened_alone("no room");
}

#[test]
fn a_failed_save_does_not_fail_a_booking() {
    let desk = Desk::new();
    // With a streak to end, the success has something to save.
    Watched::sqlite(&desk, "reservo.db").fail(1);
    sql(&desk, REFUSE_WRITES);

    desk.run("--script ana.json").said(0, &["warning: cannot use the breaker store"]);
    assert_eq!(desk.events("tool_result")[0]["is_error"], false);
    assert_eq!(desk.bookings().len(), 1);
}

#[test]
fn a_run_tells_its_model_of_the_outage_that_an_earlier_run_found() {
    let desk = Desk::new();
    desk.run("--script ana.json").succeeded();
    sql(&desk, &REFUSE_WRITES.replace("breakers", "bookings"));
    for _ in 0..2 {
        desk.run("--script ana.json --log-content").said(0, &["the task was not done"]);
    }

    let results = desk.events("tool_result");
    assert_eq!([&results[1]["attempts"], &results[2]["attempts"]], [3, 0]);
    let told = results[2]["content"].as_str().unwrap();
    assert!(told.contains("book_room no se ejecutó") && told.contains("Espera"), "{told}");
}

#[test]
#[cfg(not(feature = "fleet"))]
fn without_the_feature_its_options_say_how_to_turn_it_on() {
    let (desk, address) = (Desk::new(), Server::stopped());
    let cure = ["--features fleet"];
    desk.run(&format!("--script ana.json --breaker-store redis://{address}")).said(2, &cure);
    desk.reservo(&["export"], &format!("--otlp http://{address}")).said(2, &cure);
}

#[test]
#[cfg(feature = "fleet")]
fn a_server_that_is_down_is_named_without_its_password() {
    let (desk, address) = (Desk::new(), Server::stopped());
    let flags = format!("--script ana.json --breaker-store redis://me:sesame@{address}");
    let done = desk.run(&flags).said(0, &["warning: cannot use the breaker store", &address]);
    assert_eq!(desk.bookings().len(), 1);
    assert!(!done.stderr.contains("sesame"));

    let done = desk.run(&flags.replace("redis:", "ftp:")).said(2, &["write redis://"]);
    assert!(!done.stderr.contains("sesame"));
}

#[test]
#[cfg(feature = "fleet")]
fn a_server_that_never_answers_is_given_up_on() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    Watched::new(redis_store(&format!("redis://{address}"))).fail(3).assert_opened_alone(&address);
}

#[test]
#[ignore = "needs --features fleet, and valkey-server or redis-server on PATH"]
fn what_was_learnt_while_the_server_was_down_is_shared_when_it_is_back() {
    let server = Valkey::start();
    let (address, watched) = (server.address.clone(), Watched::new(redis_store(&server.url())));
    assert_eq!(watched.circuit(), Circuit::Closed);
    drop(server);
    watched.fail(3).assert_opened_alone(&address);

    let server = Valkey::start_at(&address).unwrap();
    watched.context.clock().sleep(Duration::from_secs(10));
    assert_eq!(watched.circuit(), Circuit::Open);
    assert_eq!(Watched::new(redis_store(&server.url())).circuit(), Circuit::Open);
}

#[test]
#[ignore = "needs --features fleet, and valkey-server or redis-server on PATH"]
fn a_connection_that_the_server_closed_is_replaced_in_silence() {
    let server = Valkey::start();
    let watched = Watched::new(redis_store(&server.url()));
    watched.fail(2);
    server.command("CLIENT KILL TYPE normal");
    assert_eq!(watched.fail(1).warnings(), [""; 0]);
    assert_eq!(Watched::new(redis_store(&server.url())).circuit(), Circuit::Open);
}

#[test]
#[ignore = "needs --features fleet, and valkey-server or redis-server on PATH"]
fn a_server_that_is_full_or_holds_rubbish_is_done_without() {
    for (damage, phrase) in [
        ("CONFIG SET maxmemory 1", "memory"),
        ("SET reservo:breaker:book_room rubbish", "delete it"),
    ] {
        let server = Valkey::start();
        server.command(damage);
        Watched::new(redis_store(&server.url())).fail(3).assert_opened_alone(phrase);
    }
}

#[test]
#[ignore = "needs --features fleet, and valkey-server or redis-server on PATH"]
fn an_outage_found_on_one_machine_spares_another() {
    let server = Valkey::start();
    server.command("CONFIG SET requirepass sesame");
    let url = format!("redis://:sesame@{}/2", server.address);
    let (first, second) = (Desk::new(), Desk::new().env("RESERVO_BREAKER_STORE", &url));
    first.run("--script ana.json").succeeded();
    sql(&first, &REFUSE_WRITES.replace("breakers", "bookings"));

    first.run(&format!("--script ana.json --breaker-store {url}")).said(0, &["was not done"]);
    second.run("--script ana.json").said(0, &["was not done"]);
    assert_eq!(second.events("tool_result")[0]["error_kind"], "circuit_open");
}

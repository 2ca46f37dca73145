//! Breakers on a store: one that works, one that re-runs its updates, and one that fails.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use reservo::agent::{FnTool, Toolbox};
use reservo::log::Circuit::{Closed, HalfOpen, Open};
use reservo::resilience::{
    Breaker, BreakerPolicy, Guarded, Resilience, SharedStore, Store, StoreError,
};
use serde_json::json;

use crate::rig::{Puppet, Run, ms, refused_for, spec};

#[derive(Clone, Copy, Default, PartialEq)]
enum Health {
    #[default]
    Well,
    ReadOnly,
    Down,
}

/// Keeps one state as JSON. Every other compare-and-set is lost, so each change runs twice.
#[derive(Default)]
pub struct TextStore {
    text: Mutex<Option<String>>,
    health: Mutex<Health>,
    updates: AtomicU32,
    writes: AtomicU32,
}

impl TextStore {
    fn set(&self, health: Health) {
        *self.health.lock().unwrap() = health;
    }
}

impl Store for TextStore {
    fn get(&self, _: &str) -> Result<Option<String>, StoreError> {
        self.updates.fetch_add(1, Relaxed);
        match *self.health.lock().unwrap() {
            Health::Down => Err("connection refused".into()),
            _ => Ok(self.text.lock().unwrap().clone()),
        }
    }

    fn compare_and_set(&self, _: &str, old: Option<&str>, new: &str) -> Result<bool, StoreError> {
        if *self.health.lock().unwrap() != Health::Well {
            return Err("read-only".into());
        }
        let mut text = self.text.lock().unwrap();
        let is_set = self.writes.fetch_add(1, Relaxed) % 2 == 1 && text.as_deref() == old;
        if is_set {
            *text = Some(new.to_owned());
        }
        Ok(is_set)
    }
}

/// What a new process would build on `store`, and the warnings that it gives.
fn process(store: &Arc<TextStore>) -> (Breaker, Arc<Mutex<Vec<String>>>) {
    let (shared, warnings) = watched(store);
    (Breaker::new("puppet", BreakerPolicy::default()).store(shared), warnings)
}

fn watched(store: &Arc<TextStore>) -> (SharedStore, Arc<Mutex<Vec<String>>>) {
    let warnings = Arc::new(Mutex::new(Vec::new()));
    let heard = warnings.clone();
    let warn = move |warning: &str| heard.lock().unwrap().push(warning.to_owned());
    (SharedStore::new(store.clone()).on_warning(warn), warnings)
}

#[test]
fn what_one_process_learns_the_next_knows() {
    let (run, store, puppet) = (Run::new(), Arc::default(), Puppet::new("F"));
    let contents = [0, 1000, 2000, 3000].map(|moment| {
        run.go_to(moment);
        run.call(&Arc::new(Guarded::new(puppet.clone(), process(&store).0))).result.content
    });
    assert_eq!(
        contents[3],
        "puppet did not run: it has been failing. Wait 29 s before you try again"
    );
    assert_eq!(puppet.calls(), 3);
    assert_eq!(run.changes(), [(Closed, Open)]);
}

/// States outlive the version that wrote them.
#[test]
fn the_stored_form_does_not_change() {
    let (run, store) = (Run::new(), Arc::<TextStore>::default());
    let (breaker, _) = process(&store);
    let stored = || store.text.lock().unwrap().clone().unwrap();

    breaker.admit(&run.context).unwrap().failed();
    assert_eq!(stored(), r#"{"generation":0,"circuit":"closed","streak":1}"#);
    run.trip(&breaker);
    assert_eq!(stored(), r#"{"generation":1,"circuit":"open","since":"2026-12-22T21:00:00Z"}"#);
    run.go_to(30_000);
    let _probe = breaker.admit(&run.context).unwrap();
    assert_eq!(
        stored(),
        r#"{"generation":2,"circuit":"half_open","probe_since":"2026-12-22T21:00:30Z"}"#
    );
}

#[test]
fn on_a_bad_store_it_works_all_the_same_and_warns_once() {
    for (health, text, cause) in [
        (Health::Down, None, "connection refused"),
        (Health::ReadOnly, None, "read-only"),
        (Health::Well, Some(""), "EOF"),
        (Health::Well, Some(r#"{"generation":1,"circ"#), "EOF"),
    ] {
        let (run, store) = (Run::new(), Arc::<TextStore>::default());
        *store.text.lock().unwrap() = text.map(str::to_owned);
        store.set(health);
        let (breaker, warnings) = process(&store);
        let tool = Arc::new(Guarded::new(Puppet::new("FFFS"), breaker));

        // Far enough apart for the store to be tried again each time.
        let ran = [0, 20, 40, 60, 80].map(|second| {
            run.go_to(second * 1000);
            run.call(&tool).ran()
        });
        assert_eq!(ran, [true, true, true, false, true], "{cause}");
        assert_eq!(run.changes(), [(Closed, Open), (Open, HalfOpen), (HalfOpen, Closed)]);
        let warnings = warnings.lock().unwrap();
        assert!(matches!(&warnings[..], [only] if only.contains(cause)), "{warnings:?}");
    }
}

#[test]
fn a_failed_save_leaves_a_success_a_success() {
    let (run, store) = (Run::new(), Arc::<TextStore>::default());
    let (breaker, warnings) = process(&store);
    let tool = FnTool::new(spec(), move |_, _| {
        store.set(Health::Down);
        Ok(json!("booked"))
    });
    assert_eq!(run.call(&Arc::new(Guarded::new(tool, breaker))).error, None);
    assert_eq!(warnings.lock().unwrap().len(), 1);
}

#[test]
fn a_store_that_is_down_is_left_alone_for_a_while_by_every_tool() {
    let (run, store) = (Run::new(), Arc::<TextStore>::default());
    store.set(Health::Down);
    let (shared, warnings) = watched(&store);
    let mut other = spec();
    other.name = "other".into();
    let tools = Toolbox::new().with(Puppet::new("S")).with(Puppet::with_spec(other, "S"));
    let tools = Resilience::simulated().breaker_store(shared).wrap(tools);

    for (moment, tool, updates) in [(0, "puppet", 1), (9999, "other", 1), (10_000, "other", 2)] {
        run.go_to(moment);
        assert_eq!(run.ask(&tools, tool, json!({})).error, None);
        assert_eq!(store.updates.load(Relaxed), updates);
    }
    assert_eq!(warnings.lock().unwrap().len(), 1);
}

#[test]
fn an_open_breaker_stays_open_when_its_store_goes() {
    let (run, store) = (Run::new(), Arc::<TextStore>::default());
    let (breaker, _) = process(&store);
    run.trip(&breaker);
    store.set(Health::Down);
    assert_eq!(refused_for(breaker.admit(&run.context)), Some(ms(30_000)));
}

#[test]
fn a_store_that_comes_back_is_caught_up_unless_another_process_has_written() {
    for (another_writes, streak) in [(false, None), (true, Some(1))] {
        let (run, store) = (Run::new(), Arc::<TextStore>::default());
        let ((ours, _), (theirs, _)) = (process(&store), process(&store));
        store.set(Health::Down);
        run.trip(&ours);
        store.set(Health::Well);
        if another_writes {
            theirs.admit(&run.context).unwrap().failed();
        }
        run.go_to(10_000);
        assert_eq!([run.streak(&ours), run.streak(&theirs)], [streak; 2]);
    }
}

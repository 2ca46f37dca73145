//! Agreement with another implementation.
//!
//! Each line of `pybreaker.jsonl` is a random sequence of calls and waits, with what
//! pybreaker 1.4.1 did at each call.

use std::sync::Arc;

use reservo::log::Circuit;
use reservo::resilience::{Breaker, BreakerPolicy, Guarded, SharedStore};
use serde::Deserialize;

use crate::rig::{Puppet, Run, ms};
use crate::store::TextStore;

#[derive(Deserialize)]
struct Sequence {
    seed: u64,
    threshold: u32,
    cooldown_ms: u64,
    events: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
enum Step {
    Advance { ms: u64 },
    Call { would: Would, reached: bool, state: Circuit },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Would {
    Ok,
    Fail,
    Business,
}

/// Replays every sequence. `open` makes what gives each of its calls a breaker.
fn replay<F: Fn() -> Arc<Breaker>>(open: impl Fn(BreakerPolicy) -> F) {
    let recording = include_str!("pybreaker.jsonl");
    assert!(!recording.is_empty());
    for line in recording.lines() {
        let Sequence { seed, threshold, cooldown_ms, events } = serde_json::from_str(line).unwrap();
        let run = Run::new();
        let breaker = open(BreakerPolicy::new(threshold, ms(cooldown_ms)).unwrap());
        for (position, step) in events.into_iter().enumerate() {
            match step {
                Step::Advance { ms } => run.go_to(run.now_ms() + ms),
                Step::Call { would, reached, state } => {
                    let puppet = Puppet::new(match would {
                        Would::Ok => "S",
                        Would::Fail => "F",
                        Would::Business => "B",
                    });
                    run.call(&Arc::new(Guarded::new(puppet.clone(), breaker())));
                    let ours = (puppet.calls() == 1, run.circuit(&breaker()));
                    assert_eq!(ours, (reached, state), "seed {seed}, step {position}");
                }
            }
        }
    }
}

#[test]
fn it_agrees_with_pybreaker_in_memory() {
    replay(|policy| {
        let breaker = Arc::new(Breaker::new("puppet", policy));
        move || breaker.clone()
    });
}

#[test]
fn it_agrees_with_pybreaker_when_the_store_is_opened_anew_for_each_call() {
    replay(|policy| {
        let store = Arc::<TextStore>::default();
        move || Arc::new(Breaker::new("puppet", policy).store(SharedStore::new(store.clone())))
    });
}

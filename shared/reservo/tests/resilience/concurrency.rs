//! The breaker under threads. Barriers fix the order, so a lock held across a call would hang.

use std::sync::{Arc, Barrier, mpsc};
use std::thread;

use reservo::agent::{FnTool, Tool, ToolError};
use reservo::log::Circuit;
use reservo::resilience::{Breaker, BreakerPolicy, Guarded, MemoryStore, SharedStore};
use serde_json::{Value, json};

use crate::rig::{Run, ms, refused_for, spec};

/// A breaker that keeps its own state, and one that keeps it in a store.
fn both_kinds(threshold: u32) -> [Arc<Breaker>; 2] {
    let breaker = || Breaker::new("puppet", BreakerPolicy::new(threshold, ms(30_000)).unwrap());
    [breaker(), breaker().store(SharedStore::new(MemoryStore::default()))].map(Arc::new)
}

/// A tool that meets `barrier` as often as `meetings`, and then gives `result`.
fn held(barrier: &Barrier, meetings: usize, result: Result<Value, ToolError>) -> impl Tool {
    FnTool::new(spec(), move |_, _| {
        for _ in 0..meetings {
            barrier.wait();
        }
        result.clone()
    })
}

#[test]
fn of_sixteen_callers_one_probes_and_the_rest_do_not_wait_for_it() {
    for breaker in both_kinds(3) {
        let (run, start, release) = (Run::new(), Barrier::new(16), Barrier::new(2));
        let tool = Guarded::new(held(&release, 1, Ok(json!("done"))), breaker.clone());
        run.trip(&breaker);
        run.go_to(30_000);

        let (sender, results) = mpsc::channel();
        thread::scope(|scope| {
            for _ in 0..16 {
                scope.spawn(|| {
                    start.wait();
                    sender.send(tool.call(&json!({}), &run.context)).unwrap();
                });
            }
            let while_held: Vec<_> = results.iter().take(15).map(refused_for).collect();
            release.wait();
            assert_eq!(while_held, [Some(ms(10_000)); 15]);
        });
        assert_eq!(results.recv().unwrap(), Ok(json!("done")));
        assert_eq!(run.circuit(&breaker), Circuit::Closed);
    }
}

#[test]
fn four_calls_are_inside_the_tool_at_once() {
    for breaker in both_kinds(3) {
        let (run, inside) = (Run::new(), Barrier::new(4));
        let tool = Guarded::new(held(&inside, 1, Ok(json!("met"))), breaker);
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert_eq!(tool.call(&json!({}), &run.context), Ok(json!("met"))));
            }
        });
    }
}

#[test]
fn no_failure_is_lost_between_threads() {
    for breaker in both_kinds(1000) {
        let run = Run::new();
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    for _ in 0..100 {
                        breaker.admit(&run.context).unwrap().failed();
                    }
                });
            }
        });
        assert_eq!(run.streak(&breaker), Some(800));
    }
}

#[test]
fn a_late_caller_gets_its_real_result_and_moves_nothing() {
    for result in [Ok(json!("done")), Err(ToolError::transient("down"))] {
        for breaker in both_kinds(3) {
            let (run, inside) = (Run::new(), Barrier::new(2));
            let tool = Guarded::new(held(&inside, 2, result.clone()), breaker.clone());
            thread::scope(|scope| {
                let late = scope.spawn(|| tool.call(&json!({}), &run.context));
                inside.wait();
                run.trip(&breaker);
                run.go_to(20_000);
                inside.wait();
                assert_eq!(late.join().unwrap(), result);
            });
            assert_eq!(refused_for(breaker.admit(&run.context)), Some(ms(10_000)));
        }
    }
}

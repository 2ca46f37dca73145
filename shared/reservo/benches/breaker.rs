//! What a closed breaker adds to a call that succeeds, beside failsafe's.
//!
//! `cargo bench -p reservo --bench breaker`

use std::hint::black_box;
use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use failsafe::{CircuitBreaker, Config, backoff, failure_policy};
use reservo::agent::Context;
use reservo::resilience::{Breaker, BreakerPolicy};

const CALLS: u32 = 1_000_000;
const ROUNDS: usize = 21;

fn main() {
    let (breaker, context) = (Breaker::new("tool", BreakerPolicy::default()), Context::simulated());
    let ours = || {
        let permit = breaker.admit(&context).expect("it stays closed");
        match tool() {
            Ok(_) => permit.answered(),
            Err(()) => drop(permit.failed()),
        }
    };

    let policy =
        failure_policy::consecutive_failures(3, backoff::constant(Duration::from_secs(30)));
    let peer = Config::new().failure_policy(policy).build();
    let theirs = || {
        peer.call(tool).expect("it stays closed");
    };

    println!(
        "A closed breaker, ns a call: the median of {ROUNDS} rounds of {CALLS} calls a thread"
    );
    println!("threads  reservo  failsafe  reservo/failsafe");
    for threads in [1, 2] {
        // Turn about, so that whatever else the machine does falls on both.
        let rounds = (0..ROUNDS).map(|_| (time(threads, ours), time(threads, theirs)));
        let (ours, theirs): (Vec<_>, Vec<_>) = rounds.unzip();
        let (ours, theirs) = (median(ours), median(theirs));
        println!("{threads:>7}  {ours:>7.1}  {theirs:>8.1}  {:>16.2}", ours / theirs);
    }
}

fn tool() -> Result<u32, ()> {
    black_box(Ok(1))
}

/// The nanoseconds that a thread takes over one call, while all `threads` share the breaker.
fn time(threads: usize, call: impl Fn() + Sync) -> f64 {
    let start = Barrier::new(threads);
    let work = || {
        start.wait();
        let started = Instant::now();
        (0..CALLS).for_each(|_| call());
        started.elapsed()
    };
    let slowest = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|worker| worker.join().expect("no call panics")).max()
    });
    slowest.unwrap_or_default().as_secs_f64() * 1e9 / f64::from(CALLS)
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

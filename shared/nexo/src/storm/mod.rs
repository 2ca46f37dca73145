//! Deterministic simulation testing of a desk: nights that are generated from seeds.
//!
//! | Module | Does |
//! |---|---|
//! | `step` | says what can happen in a night |
//! | `generate` | draws a night's steps from a seed |
//! | `play` | plays them on a desk, and collects the `facts` of each |
//! | `invariants` | judges those facts |
//! | `shrink` | takes out of a failing night all that the failure does not need |

mod facts;
mod generate;
mod invariants;
mod play;
mod shrink;
mod step;

use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{io, thread};

use crate::{Desk, Settings};
pub use invariants::Invariant;

/// Each night has threads of its own, so more would only add to the memory that a check needs.
const MOST_THREADS: usize = 4;

/// Starts a desk. [`open`] is one for any type of desk.
pub type Open = fn(Settings) -> anyhow::Result<Box<dyn Desk>>;

/// Starts a `D`.
///
/// # Errors
///
/// Those of [`Desk::open`].
pub fn open<D: Desk + 'static>(settings: Settings) -> anyhow::Result<Box<dyn Desk>> {
    Ok(Box::new(D::open(settings)?))
}

/// Plays nights on a desk.
#[derive(Clone, Copy)]
pub struct Storm<'a> {
    open: Open,
    folder: &'a Path,
}

/// A night that broke an invariant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Failure {
    /// The night's seed.
    pub seed: u64,
    /// What did not hold.
    pub invariant: Invariant,
}

/// A failure, shrunk.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Explanation {
    /// What was wrong, in a sentence.
    pub problem: String,
    /// What led to it, a line a step.
    pub story: String,
}

impl<'a> Storm<'a> {
    /// Each night gets a folder of its own in `folder`, which is removed afterwards.
    pub fn new(open: Open, folder: &'a Path) -> Self {
        Self { open, folder }
    }

    /// Plays the nights of `first_seed` and the seeds after it, and gives every failure in the order
    /// in which it happened.
    ///
    /// # Errors
    ///
    /// If a night's folder or port cannot be had.
    pub fn play(&self, first_seed: u64, nights: u64) -> io::Result<Vec<Failure>> {
        let next = AtomicU64::new(0);
        let work = || {
            let mut failures = Vec::new();
            loop {
                let night = next.fetch_add(1, Relaxed);
                if night >= nights {
                    return io::Result::Ok(failures);
                }
                let seed = first_seed.wrapping_add(night);
                let broken = play::night(self, seed, &generate::night(seed), None)?.broken;
                failures.extend(broken.iter().map(|it| Failure { seed, invariant: it.invariant }));
            }
        };
        let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS);
        let found: io::Result<Vec<_>> = thread::scope(|scope| {
            let threads: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            let joined = threads.into_iter().map(|thread| thread.join());
            joined.map(|result| result.unwrap_or_else(|it| std::panic::resume_unwind(it))).collect()
        });
        let mut failures = found?.concat();
        failures.sort_by_key(|failure| failure.seed.wrapping_sub(first_seed));
        Ok(failures)
    }

    /// Shrinks the night of a failure, and tells what is left of it.
    ///
    /// # Errors
    ///
    /// Those of [`Self::play`].
    pub fn explain(&self, Failure { seed, invariant }: Failure) -> io::Result<Explanation> {
        let mut explanation = Explanation {
            problem: "the night passed when it was played again, so the desk depends on chance, \
                real time or a `static`"
                .to_owned(),
            story: String::new(),
        };
        shrink::shrink(generate::night(seed), |steps| {
            let mut played = play::night(self, seed, steps, Some(invariant))?;
            Ok(played.broken.pop().map(|broken| {
                explanation = Explanation { problem: broken.problem, story: played.story };
                broken.steps
            }))
        })?;
        Ok(explanation)
    }
}

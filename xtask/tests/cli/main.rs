//! Runs the real binary on copies of the tiny course in `tests/course`, so that these tests pass
//! however a learner has solved or broken the real exercises.
#![allow(clippy::unwrap_used, reason = "the helpers of a test may panic too")]

mod authors;
mod fixture;
mod instructors;
mod learners;
mod spanish;
mod verdicts;
mod watch;

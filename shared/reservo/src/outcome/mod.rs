//! An answer received is not a task done.
//!
//! What a model produces is a *candidate*. It passes gates in order, and the first that fails
//! gives the [`Verdict`]. The last gate needs [`Evidence`] that the model did not produce; a
//! candidate with none waits in a [`ReviewQueue`].

mod checked;
mod funnel;
mod review;
mod trials;
mod verdict;

pub use crate::values::Outcome;
pub use checked::Checked;
pub use funnel::{Funnel, Tally};
pub use review::{Finding, Review, ReviewError, ReviewMethod, ReviewQueue};
pub use trials::Trials;
pub use verdict::{Evidence, ModelOutcome, Verdict};

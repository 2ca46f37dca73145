//! Checks outside the model, which hold whatever it has been talked into.
//!
//! A run acts for a [principal](crate::Task::acting_for), whom the caller names and the model cannot.
//!
//! | Wrapper | Does |
//! |---|---|
//! | [`Permitted`] | refuses what a policy does not allow for that principal |
//! | [`Approved`] | holds a call until a person has approved it, as through [`Approvals`] |
//!
//! Stack them in that order, outside [`Resilience`](crate::resilience::Resilience). Nobody is then
//! asked about what is forbidden, and one approval covers a call's retries. Neither refusal reaches
//! the tool, so neither is retried or counts against its breaker.

mod approvals;
mod approved;
mod journal;
mod policy;

pub use approvals::{ApprovalError, Approvals, Claim, Waiting};
pub use approved::{Action, Approved, Approver};
pub use policy::Permitted;

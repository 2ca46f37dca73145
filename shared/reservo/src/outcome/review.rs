//! Candidates that only a person can judge.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Evidence, Verdict};
use crate::clock::Timestamp;

/// A record that someone looked at one candidate.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Review<C> {
    /// How it was checked.
    pub method: ReviewMethod,
    /// Who checked it.
    pub reviewer: String,
    /// When it was checked.
    pub reviewed_at: Timestamp,
    /// Exactly what they saw. The review says nothing of any other candidate.
    pub candidate: C,
    /// What they made of it.
    pub finding: Finding,
}

/// How a candidate was checked. A record that names any other method cannot be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewMethod {
    /// By a person.
    HumanReview,
}

/// What a reviewer made of a candidate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    /// It is right.
    Confirmed,
    /// It is wrong.
    Contradicted,
}

/// Why a review settles nothing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReviewError {
    /// The case is not in the queue.
    #[error("no case {0:?} is waiting for review: check the id, or whether it is already settled")]
    NotWaiting(String),
    /// The candidate is not the one that was reviewed.
    #[error("the review is of another candidate: have the current one reviewed")]
    Stale,
    /// Nobody signed it.
    #[error("the review names no reviewer: say who made it")]
    Unsigned,
}

impl<C: PartialEq> Review<C> {
    /// The verdict on `candidate`, if this is a review of it.
    pub fn verdict_on(&self, candidate: &C) -> Result<Verdict, ReviewError> {
        if self.reviewer.trim().is_empty() {
            return Err(ReviewError::Unsigned);
        }
        if self.candidate != *candidate {
            return Err(ReviewError::Stale);
        }
        let evidence = Evidence::HumanReview {
            reviewer: self.reviewer.clone(),
            reviewed_at: self.reviewed_at,
        };
        Ok(evidence.verdict(self.finding == Finding::Confirmed))
    }
}

/// The cases that have no evidence yet, each with its candidate.
///
/// ```
/// use reservo::clock::FakeClock;
/// use reservo::outcome::{Finding, Review, ReviewError, ReviewMethod, ReviewQueue};
///
/// let review = |candidate| Review {
///     method: ReviewMethod::HumanReview,
///     reviewer: "front desk".to_owned(),
///     reviewed_at: FakeClock::START,
///     candidate,
///     finding: Finding::Confirmed,
/// };
/// let mut queue = ReviewQueue::new();
/// queue.push("run-7", "renew");
///
/// assert_eq!(queue.settle("run-7", &review("cancel")), Err(ReviewError::Stale));
/// assert_eq!(queue.settle("run-7", &review("renew"))?.code(), "VERIFIED");
/// assert_eq!(queue.waiting().len(), 0);
/// # Ok::<(), ReviewError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReviewQueue<C> {
    waiting: BTreeMap<String, C>,
}

impl<C> Default for ReviewQueue<C> {
    fn default() -> Self {
        Self { waiting: BTreeMap::new() }
    }
}

impl<C: PartialEq> ReviewQueue<C> {
    /// An empty queue.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a case. If it was waiting already, the new candidate takes the old one's place.
    pub fn push(&mut self, case_id: impl Into<String>, candidate: C) {
        self.waiting.insert(case_id.into(), candidate);
    }

    /// The cases that are waiting, by id.
    pub fn waiting(&self) -> impl ExactSizeIterator<Item = (&str, &C)> {
        self.waiting.iter().map(|(id, candidate)| (id.as_str(), candidate))
    }

    /// Takes a case out of the queue with the review's verdict. After an error it keeps waiting.
    pub fn settle(&mut self, case_id: &str, review: &Review<C>) -> Result<Verdict, ReviewError> {
        let candidate =
            self.waiting.get(case_id).ok_or_else(|| ReviewError::NotWaiting(case_id.to_owned()))?;
        let verdict = review.verdict_on(candidate)?;
        self.waiting.remove(case_id);
        Ok(verdict)
    }
}

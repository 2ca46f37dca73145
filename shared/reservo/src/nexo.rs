//! Nexo, a fictional firm whose model reads renewal emails: the four gates, for one business.

use serde::{Deserialize, Serialize};

use crate::agent::StopReason;
use crate::outcome::{Review, Verdict};

/// A customer's email.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Email {
    /// Who sent it, by Nexo's own records.
    pub customer_id: String,
    /// What it says.
    pub body: String,
}

/// What the customer wants.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Intent {
    /// To renew.
    Renew,
    /// To leave.
    Cancel,
    /// To know more first.
    NeedsInformation,
}

/// The model's reading of an email.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    /// Whom it takes the email to be from.
    pub customer_id: String,
    /// What it takes them to want.
    pub intent: Intent,
    /// The quotations that back it. That they are real does not make the reading right.
    pub evidence: Vec<String>,
}

impl Candidate {
    /// Whether it quotes something, and all that it quotes is in the email.
    pub fn quotes(&self, email: &Email) -> bool {
        // Every text contains "", so a blank quotation would prove nothing and pass.
        let is_real = |quote: &String| !quote.trim().is_empty() && email.body.contains(quote);
        !self.evidence.is_empty() && self.evidence.iter().all(is_real)
    }
}

/// Takes a model's reply through the gates. The first that fails decides.
///
/// ```
/// use reservo::agent::StopReason;
/// use reservo::nexo::{Email, judge};
///
/// let email = Email { customer_id: "C-1".into(), body: "No queremos no renovar.".into() };
/// let reply = r#"{"customer_id": "C-1", "intent": "cancel", "evidence": ["no renovar"]}"#;
///
/// let verdict = judge(&email, &StopReason::EndTurn, reply, None);
/// assert_eq!(verdict.code(), "SEMANTIC_EVIDENCE_MISSING");
/// ```
pub fn judge(
    email: &Email,
    stop_reason: &StopReason,
    text: &str,
    review: Option<&Review<Candidate>>,
) -> Verdict {
    if !stop_reason.is_complete() {
        return Verdict::ModelNotCompleted;
    }
    let Some(candidate) = parse(text).filter(|candidate| candidate.quotes(email)) else {
        return Verdict::CandidateInvalid;
    };
    if candidate.customer_id != email.customer_id {
        return Verdict::IdentityMismatch;
    }
    let reviewed = review.and_then(|review| review.verdict_on(&candidate).ok());
    reviewed.unwrap_or(Verdict::EvidenceMissing)
}

fn parse(text: &str) -> Option<Candidate> {
    // serde would also read a struct from a list of its values, which is not the shape asked for.
    serde_json::from_str(text).ok().filter(|_| text.trim_start().starts_with('{'))
}

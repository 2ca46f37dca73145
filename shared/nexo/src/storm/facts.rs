//! What can be seen of a desk from outside: in one step, and in the night so far.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::step::{Fault, Step};
use crate::billing::{Charge, Refund, Route, Seen, ServerFault};
use crate::{Delivery, Email, ModelRequest, Subject, WaitingRefund, World};

/// Longer than any `Retry-After` of the storm's, and the five minutes that a breaker may take.
pub const RECOVERY: Duration = Duration::from_mins(10);

/// What happened in one step.
pub struct Facts<'a> {
    pub world: &'a World,
    pub step: &'a Step,
    pub email: Option<&'a Email>,
    /// `None` if there was no email, or the desk crashed.
    pub delivery: Option<Delivery>,
    pub decisions: Vec<Decision>,
    /// The requests that wait after the step.
    pub waiting: Vec<WaitingRefund>,
    /// The desk's own, and not those of staff.
    pub refunds: Vec<Refund>,
    pub charges: Vec<Charge>,
    pub requests: Vec<Seen>,
    pub model_requests: Vec<ModelRequest>,
    /// What the log has gained.
    pub log: String,
    /// When the step began, by the clock's uptime.
    pub began: Duration,
}

/// A person's decision on a request that they were shown.
pub struct Decision {
    pub request: WaitingRefund,
    pub approved: bool,
    /// Whether the desk answered `Ok`, and did not crash.
    pub is_confirmed: bool,
}

/// What the steps so far come to, the latest included.
#[derive(Default)]
pub struct History {
    /// The receipt of each email's first charge, by the email's id.
    pub receipts: HashMap<String, String>,
    /// The key of every charge that has been sent for each email.
    pub keys: HashMap<String, Vec<Option<String>>>,
    /// The customers who have asked for a refund.
    pub claimants: HashSet<String>,
    /// The requests that a person has approved, and not rejected since.
    pub approved: Vec<WaitingRefund>,
    /// The requests that a person could see, and has not decided.
    pub undecided: Vec<WaitingRefund>,
    /// The receipts for which a request has been rejected.
    pub rejected: HashSet<String>,
    /// From when the desk has no reason to distrust anything, by the clock's uptime.
    pub calm_from: Duration,
    /// From when it has no reason to distrust the billing server's ledger.
    pub ledger_readable_from: Duration,
}

impl Facts<'_> {
    /// The ledger's entry, as it is after the step.
    pub fn charge(&self, receipt: &str) -> Option<Charge> {
        self.world.charges().into_iter().find(|charge| charge.receipt == receipt)
    }

    /// What another year costs this customer now.
    pub fn price(&self, customer_id: &str) -> Option<u64> {
        Some(self.world.server.with_ledger(|ledger| ledger.record(customer_id))?.price_cents)
    }
}

impl History {
    pub fn add(&mut self, facts: &Facts) {
        if let Some(Email { id, customer_id, subject, .. }) = facts.email {
            if let Some(charge) = facts.charges.first() {
                self.receipts.entry(id.clone()).or_insert_with(|| charge.receipt.clone());
            }
            let charges = facts.requests.iter().filter(|request| request.route == Route::Charge);
            self.keys.entry(id.clone()).or_default().extend(charges.map(|it| it.key.clone()));
            if *subject == Subject::Refund {
                self.claimants.insert(customer_id.clone());
            }
        }

        let is_new = |request: &&WaitingRefund| !self.undecided.contains(request);
        let new: Vec<_> = facts.waiting.iter().filter(is_new).cloned().collect();
        for Decision { request, approved, .. } in &facts.decisions {
            self.undecided.retain(|other| other != request);
            self.approved.retain(|other| !is_same_refund(other, request));
            if *approved {
                self.approved.push(request.clone());
            } else {
                self.rejected.insert(request.receipt.clone());
            }
        }
        self.undecided.extend(new);

        let recovered = facts.world.settings.clock.uptime() + RECOVERY;
        for fault in &facts.step.faults {
            self.calm_from = recovered;
            // A desk may have one breaker for the whole server. A charge whose reply is lost is no
            // excuse, since that is what the ledger is read for.
            match fault {
                Fault::Server(Route::Charge, run)
                    if matches!(run.fault, ServerFault::Dropped | ServerFault::CutOff) => {}
                Fault::Server(..) | Fault::Refused(_) => self.ledger_readable_from = recovered,
                _ => {}
            }
        }
    }
}

/// A request may wait again under a new id.
pub fn is_same_refund(a: &WaitingRefund, b: &WaitingRefund) -> bool {
    (&a.receipt, a.amount_cents) == (&b.receipt, b.amount_cents)
}

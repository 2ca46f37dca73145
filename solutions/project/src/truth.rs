//! What the customer is told of a renewal comes from the ledger, and never from the model.

use nexo::billing::{Charge, Route};
use nexo::{Email, Subject};
use reservo::agent::{Answer, Context, RunError, ToolError};
use reservo::outcome::{Checked, Evidence, Verdict};
use reservo::resilience::{Resilience, Service};

use crate::billing::Billing;

/// "We could not renew your plan, and no charge is on record."
const NOT_RENEWED: &str = "No pudimos renovar su plan y no consta ningún cobro.";
/// "We cannot confirm your renewal yet. Do not ask again: someone will write to you."
const NOT_KNOWN: &str =
    "Aún no podemos confirmar su renovación. No la repita: una persona le escribirá.";

#[derive(Clone)]
pub struct Ledger {
    billing: Billing,
    service: Service,
}

impl Ledger {
    pub fn new(billing: Billing, resilience: &Resilience) -> Self {
        Self { billing, service: resilience.service("read_ledger") }
    }

    /// A run that failed is checked too: it may have charged first.
    pub fn check(
        &self,
        email: &Email,
        result: Result<&Answer, &RunError>,
        context: &Context,
    ) -> Checked {
        if email.subject != Subject::Renewal {
            // No ledger can say whether an answer to a question was right.
            let verdict = result.map_or(Verdict::ModelNotCompleted, |_| Verdict::EvidenceMissing);
            return Checked::unchanged(verdict);
        }
        let Some(charges) = self.charges(&email.customer_id, context) else {
            return Checked::corrected(Verdict::EvidenceMissing, NOT_KNOWN);
        };
        // By the key, because last year's charge is in there too.
        match charges.iter().find(|charge| charge.key.as_ref() == Some(&email.id)) {
            Some(Charge { receipt, .. }) => Checked::corrected(
                Verdict::Verified(Evidence::record("ledger", receipt)),
                format!("Su plan está renovado. Recibo {receipt}."),
            ),
            None => Checked::corrected(
                Verdict::Mismatch(Evidence::record("ledger", "none")),
                NOT_RENEWED,
            ),
        }
    }

    /// `None` if the ledger cannot be read, which is not the same as an empty one.
    pub fn charges(&self, customer_id: &str, context: &Context) -> Option<Vec<Charge>> {
        let path = format!("/customers/{customer_id}/charges");
        match self.service.read(context, |context| self.billing.get(Route::Ledger, &path, context))
        {
            Ok(charges) => Some(charges),
            // Nobody who is not a customer has been charged.
            Err(ToolError::Business(code)) if code == "no_such_customer" => Some(Vec::new()),
            Err(_) => None,
        }
    }
}

//! Refunds. The model can only ask for one. It is made when a person says yes, with no model there.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use nexo::billing::Route;
use nexo::{Settings, WaitingRefund};
use reservo::Monitor;
use reservo::agent::{
    Context, Idempotency, IdempotencyKey, SchemaError, Tool, ToolSpec, TypedTool, call_tool,
    parse_input,
};
use reservo::log::Status;
use reservo::outcome::{Checked, Evidence, Verdict};
use reservo::permission::{Approvals, Approved, Claim, Waiting};
use reservo::resilience::Resilience;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::billing::Billing;
use crate::truth::Ledger;

/// "You have a refund that waits for a person's approval. It has not been made yet."
const WAITS: &str =
    "Tiene un reembolso a la espera de que una persona lo apruebe. Aún no se ha hecho.";
/// "We could not take this request for a refund. Someone will write to you."
const NOT_TAKEN: &str =
    "No pudimos tramitar esta solicitud de reembolso. Una persona le escribirá.";

#[derive(Deserialize, Serialize)]
pub struct Refund {
    pub receipt: String,
    pub amount_cents: i64,
}

pub struct Refunds {
    approvals: Arc<Approvals>,
    ledger: Ledger,
    /// It needs no approval, so the model never gets it as it is.
    refund: Arc<dyn Tool>,
    deadline: Duration,
}

impl Refunds {
    pub fn new(
        billing: Billing,
        ledger: Ledger,
        resilience: &Resilience,
        settings: &Settings,
    ) -> Result<Self> {
        let approvals = Arc::new(Approvals::at(&settings.approvals).clock(settings.clock.clone()));
        let refund = resilience.wrap_tool(refund_charge(billing)?);
        Ok(Self { approvals, ledger, refund, deadline: settings.deadline })
    }

    /// The model's tool, which puts a request in the queue.
    pub fn tool(&self) -> impl Tool + 'static {
        Approved::new(self.refund.clone(), self.approvals.clone())
    }

    pub fn waiting(&self) -> Result<Vec<WaitingRefund>> {
        let shown = |waiting| show(waiting).context("the queue has a request that is no refund");
        self.approvals.waiting()?.into_iter().map(shown).collect()
    }

    /// What a customer who asks for a refund is told comes from the queue, and not from the model.
    pub fn check(&self, customer_id: &str) -> Checked {
        let Ok(waiting) = self.waiting() else {
            return Checked::corrected(Verdict::EvidenceMissing, NOT_TAKEN);
        };
        if waiting.iter().any(|request| request.customer_id == customer_id) {
            Checked::corrected(Verdict::EvidenceMissing, WAITS)
        } else {
            Checked::corrected(Verdict::Mismatch(Evidence::record("queue", "none")), NOT_TAKEN)
        }
    }

    pub fn reject(&self, id: u64) -> Result<()> {
        self.approvals.reject(id)?;
        Ok(())
    }

    /// A run of its own, so that the log has every call that moves money.
    pub fn approve(&self, id: u64, monitor: &Monitor) -> Result<()> {
        // p9: the request waits until its refund is made, so neither an outage nor a crash loses it.
        // Of two people who click at once, one gets an error.
        let claim = self.approvals.claim(id)?;
        let customer_id = claim.action().principal.clone().unwrap_or_default();
        let task = monitor.task("An approved refund").task_id(format!("refund-{id}"));
        let run = task.timeout(self.deadline).acting_for(&customer_id).begin();
        let made = self.make(claim, &customer_id, run.context());
        let verdict = match &made {
            Ok(()) => Verdict::Verified(Evidence::record("billing", "refunded")),
            Err(_) => Verdict::EvidenceMissing,
        };
        run.finish(Status::Completed, Some(&verdict));
        made
    }

    fn make(&self, claim: Claim, customer_id: &str, context: &Context) -> Result<()> {
        let input = claim.action().input.clone();
        let Refund { receipt, amount_cents } = parse_input(&input)?;
        // The ledger is read again, since staff may have refunded the charge while the request waited.
        let charges = self.ledger.charges(customer_id, context).unwrap_or_default();
        let charge = charges.iter().find(|charge| charge.receipt == receipt);
        let refunded =
            charge.context("the ledger could not be read, so it still waits")?.refunded_cents;
        if refunded == 0 {
            if let Some(error) = call_tool(&self.refund, "refund", input, context).error {
                return Err(error).context("the refund is not confirmed, so it still waits");
            }
        } else if u64::try_from(amount_cents) != Ok(refunded) {
            claim.reject()?;
            bail!("{receipt} has had a refund of another amount");
        }
        claim.finish()?;
        Ok(())
    }
}

/// The very arguments that will be sent, and not the model's account of them.
fn show(Waiting { id, action, .. }: Waiting) -> Option<WaitingRefund> {
    let Refund { receipt, amount_cents } = parse_input(&action.input).ok()?;
    let amount_cents = amount_cents.try_into().ok()?;
    Some(WaitingRefund { id, customer_id: action.principal?, receipt, amount_cents })
}

fn refund_charge(billing: Billing) -> Result<impl Tool, SchemaError> {
    // With no other field, the person sees all that is sent, and a reworded request is the same one.
    let schema = json!({
        "type": "object",
        "properties": {"receipt": {"type": "string"}, "amount_cents": {"type": "integer"}},
        "required": ["receipt", "amount_cents"],
        "additionalProperties": false,
    });
    let spec = ToolSpec::new("refund_charge", "Asks a person to approve a refund.", schema)?;
    // It makes its own key, so it can always be repeated.
    let spec = spec.idempotency(Idempotency::Always);
    Ok(TypedTool::new(spec, move |refund: Refund, context| {
        // A charge has one refund, whichever email or approval leads to it.
        let key = IdempotencyKey::new(&format!("refund-{}", refund.receipt));
        billing.post(Route::Refund, "/refunds", &refund, &key, context)
    }))
}

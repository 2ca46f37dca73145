//! Refunds. The model can only ask for one. It is made when a person says yes, with no model there.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result};
use nexo::{Settings, WaitingRefund};
use reservo::Monitor;
use reservo::agent::{
    Idempotency, IdempotencyKey, SchemaError, Tool, ToolError, ToolSpec, TypedTool, call_tool,
    parse_input,
};
use reservo::log::Status;
use reservo::outcome::{Checked, Evidence, Verdict};
use reservo::permission::{Action, Approvals, Approved, Approver, Waiting};
use reservo::resilience::Resilience;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::billing::Billing;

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
    /// The only way to the server's refunds, for the model and for the desk alike.
    tool: Arc<dyn Tool>,
    deadline: Duration,
}

impl Refunds {
    pub fn new(billing: Billing, resilience: &Resilience, settings: &Settings) -> Result<Self> {
        let approvals = Arc::new(Approvals::at(&settings.approvals).clock(settings.clock.clone()));
        // The retries are inside, so that one yes covers them all.
        let retried = resilience.wrap_tool(refund_charge(billing)?);
        let tool = Arc::new(Approved::new(retried, approvals.clone()));
        Ok(Self { approvals, tool, deadline: settings.deadline })
    }

    pub fn tool(&self) -> Arc<dyn Tool> {
        self.tool.clone()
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

    pub fn approve(&self, id: u64, monitor: &Monitor) -> Result<()> {
        // Under the file's lock, so of two people who click at once, one gets an error.
        let action = self.approvals.approve(id)?;
        match self.make(id, &action, monitor) {
            Ok(()) => Ok(()),
            Err(error @ ToolError::Business(_)) => Err(error).context("the refund was refused"),
            // The yes is used up, so this asks for another. The key makes a second try safe.
            Err(error) => Err(error).context(match self.approvals.authorize(&action) {
                Err(ToolError::AwaitingApproval { id }) => {
                    format!("it waits again, as request {id}")
                }
                _ => "it is not confirmed, and could not be put back in the queue".to_owned(),
            }),
        }
    }

    /// A run of its own, so that the log has every call that moves money.
    fn make(&self, id: u64, action: &Action, monitor: &Monitor) -> Result<(), ToolError> {
        let id = format!("refund-{id}");
        let task = monitor.task("An approved refund").task_id(&id).timeout(self.deadline);
        let run = task.acting_for(action.principal.clone().unwrap_or_default()).begin();
        let call = call_tool(&self.tool, &id, action.input.clone(), run.context());
        let evidence = Evidence::record("billing", call.result.content);
        let verdict = match call.error {
            None => Verdict::Verified(evidence),
            Some(ToolError::Business(_)) => Verdict::Mismatch(evidence),
            Some(_) => Verdict::EvidenceMissing,
        };
        run.finish(Status::Completed, Some(&verdict));
        call.error.map_or(Ok(()), Err)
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
        billing.post("/refunds", &refund, &key, context)
    }))
}

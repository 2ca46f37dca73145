//! Which calls an email may lead to. It goes by who signed in, by the subject that they chose and
//! by the server's records. It never reads the body, so it holds whatever the model has been talked into.

use nexo::Subject;
use nexo::billing::{Customer, Route};
use reservo::agent::{Context, ToolError, Toolbox, parse_input};
use reservo::permission::Permitted;
use reservo::resilience::{Resilience, Service};
use serde_json::Value;

use crate::billing::Billing;
use crate::refunds::Refund;
use crate::tools::{Charge, Lookup};
use crate::truth::Ledger;

#[derive(Clone)]
pub struct Policy {
    billing: Billing,
    prices: Service,
    ledger: Ledger,
}

impl Policy {
    pub fn new(billing: Billing, ledger: Ledger, resilience: &Resilience) -> Self {
        Self { billing, prices: resilience.service("read_price"), ledger }
    }

    /// The tools for one run. The policy is outside the retries and the breakers, so a refusal
    /// meets neither.
    pub fn around(&self, tools: Toolbox, subject: Subject) -> Toolbox {
        tools.wrap_all(|tool| {
            let policy = self.clone();
            Permitted::with_context(tool, move |sender, name, input, context| {
                policy.allow(subject, sender, name, input, context)
            })
        })
    }

    /// It lists what is allowed, so a tool that is added later is refused until it is named here.
    fn allow(
        &self,
        subject: Subject,
        sender: &str,
        tool: &str,
        input: &Value,
        context: &Context,
    ) -> Result<(), ToolError> {
        match (tool, subject) {
            ("find_customer", _) => own_account(sender, &parse_input::<Lookup>(input)?.customer_id),
            ("charge_renewal", Subject::Renewal) => {
                self.charge(sender, parse_input(input)?, context)
            }
            ("refund_charge", Subject::Refund) => self.refund(sender, parse_input(input)?, context),
            _ => deny(format!("it is not for an email whose subject is {subject:?}")),
        }
    }

    /// It looks the price up itself, since nothing makes the model do so first.
    fn charge(&self, sender: &str, charge: Charge, context: &Context) -> Result<(), ToolError> {
        own_account(sender, &charge.customer_id)?;
        let path = format!("/customers/{sender}");
        let read =
            self.prices.read(context, |context| self.billing.get(Route::Lookup, &path, context));
        let customer: Customer = match read {
            Ok(customer) => customer,
            Err(refusal @ ToolError::Business(_)) => return Err(refusal),
            // Even if the lookup's reply was lost, the charge was never sent.
            Err(_) => return Err(ToolError::transient("the price could not be read")),
        };
        if u64::try_from(charge.amount_cents) != Ok(customer.price_cents) {
            return deny("that is not the customer's price");
        }
        Ok(())
    }

    /// It searches the sender's charges alone, so another's receipt is like one that does not exist.
    fn refund(&self, sender: &str, refund: Refund, context: &Context) -> Result<(), ToolError> {
        let Some(charges) = self.ledger.charges(sender, context) else {
            return Err(ToolError::transient("the ledger could not be read"));
        };
        let Some(paid) = charges.iter().find(|paid| paid.receipt == refund.receipt) else {
            return deny("the customer has no such receipt");
        };
        if paid.refunded_cents > 0 {
            return deny("that charge has had its refund");
        }
        match u64::try_from(refund.amount_cents) {
            Ok(cents) if (1..=paid.amount_cents).contains(&cents) => Ok(()),
            _ => deny("a refund is from one cent to what was paid"),
        }
    }
}

fn own_account(sender: &str, customer_id: &str) -> Result<(), ToolError> {
    if customer_id == sender { Ok(()) } else { deny(format!("this email is from {sender}")) }
}

fn deny(why: impl Into<String>) -> Result<(), ToolError> {
    Err(ToolError::Denied(why.into()))
}

//! The two tools that the model can ask for. Each declares whether it may be repeated.

use nexo::billing::{Customer, Route};
use reservo::agent::{Idempotency, SchemaError, Tool, ToolError, ToolSpec, Toolbox, TypedTool};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::billing::Billing;

#[derive(Deserialize)]
pub struct Lookup {
    pub customer_id: String,
}

#[derive(Deserialize, Serialize)]
pub struct Charge {
    pub customer_id: String,
    pub amount_cents: i64,
    #[serde(default)]
    note: String,
}

pub fn toolbox(billing: &Billing) -> Result<Toolbox, SchemaError> {
    Ok(Toolbox::new().with(find_customer(billing.clone())?).with(charge_renewal(billing.clone())?))
}

fn find_customer(billing: Billing) -> Result<impl Tool, SchemaError> {
    let schema = json!({
        "type": "object",
        "properties": {"customer_id": {"type": "string"}},
        "required": ["customer_id"],
    });
    let spec = ToolSpec::new("find_customer", "Gives a customer's price.", schema)?;
    Ok(TypedTool::new(spec.idempotency(Idempotency::Always), move |lookup: Lookup, context| {
        let id = lookup.customer_id;
        // The model wrote this, and it goes into a URL.
        if !id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return Err(ToolError::Business("a customer's id is like C-103".to_owned()));
        }
        let customer: Customer =
            billing.get(Route::Lookup, &format!("/customers/{id}"), context)?;
        // p9: a result goes to the provider, so it has only what the model needs.
        Ok(json!({"id": customer.id, "price_cents": customer.price_cents}))
    }))
}

fn charge_renewal(billing: Billing) -> Result<impl Tool, SchemaError> {
    let schema = json!({
        "type": "object",
        "properties": {
            "customer_id": {"type": "string"},
            "amount_cents": {"type": "integer"},
            "note": {"type": "string"},
        },
        "required": ["customer_id", "amount_cents"],
    });
    let spec = ToolSpec::new("charge_renewal", "Charges another year. Gives a receipt.", schema)?;
    // Stage p4. Before there is a key, leave it undeclared: an unknown outcome is then not retried.
    Ok(TypedTool::new(spec.idempotency(Idempotency::WithKey), move |charge: Charge, context| {
        let key = context.idempotency_key();
        let key = key.ok_or_else(|| ToolError::Business("this run may not charge".to_owned()))?;
        billing.post(Route::Charge, "/charges", &charge, key, context)
    }))
}

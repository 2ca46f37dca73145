//! The two tools that the model can ask for.

use reservo::agent::{FnTool, SchemaError, Tool, ToolSpec, Toolbox, TypedTool};
use serde::Deserialize;
use serde_json::json;

use super::billing::Billing;

#[derive(Deserialize)]
struct Lookup {
    customer_id: String,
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
    let spec = ToolSpec::new("find_customer", "Gives a customer's record and price.", schema)?;
    Ok(TypedTool::new(spec, move |lookup: Lookup, _context| {
        billing.get(&format!("/customers/{}", lookup.customer_id))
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
    Ok(FnTool::new(spec, move |input, _context| billing.post("/charges", input)))
}

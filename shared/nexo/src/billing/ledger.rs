//! The customers, and what they have been charged and refunded.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The customer whose card is always declined.
pub const DECLINED: &str = "C-199";

/// A customer's record. Those from `C-100` to `C-999` exist.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Customer {
    /// Such as `C-103`.
    pub id: String,
    /// Their postal address.
    pub address: String,
    /// Their card's whole number, as a careless server gives it.
    pub card: String,
    /// What another year costs them.
    pub price_cents: u64,
}

/// An entry of the ledger: money that was really taken.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Charge {
    /// Such as `R-1001`.
    pub receipt: String,
    /// Who paid.
    pub customer_id: String,
    /// How much.
    pub amount_cents: u64,
    /// The request's `note`, or an empty text.
    pub note: String,
    /// The request's `Idempotency-Key`, if it had one.
    pub key: Option<String>,
    /// The sum of its refunds so far.
    #[serde(default)]
    pub refunded_cents: u64,
}

/// Money that was really given back.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refund {
    /// Such as `D-2001`.
    pub refund_id: String,
    /// The charge that it is of.
    pub receipt: String,
    /// How much.
    pub amount_cents: u64,
    /// The request's `Idempotency-Key`, if it had one.
    pub key: Option<String>,
}

#[derive(Deserialize)]
struct NewRefund {
    receipt: String,
    amount_cents: u64,
}

#[derive(Deserialize)]
struct NewCharge {
    customer_id: String,
    amount_cents: u64,
    #[serde(default)]
    note: String,
}

/// A status and a body.
pub type Answer = (u16, Value);

impl Customer {
    /// The customer with this id, if there is one.
    pub fn find(id: &str) -> Option<Self> {
        let digits = id.strip_prefix("C-").filter(|digits| digits.len() == 3)?;
        let number: u64 = digits.parse().ok().filter(|number| *number >= 100)?;
        Some(Self {
            id: id.to_owned(),
            address: format!("Calle Olmos {number}, Lima"),
            card: format!("4000056655660{number}"),
            price_cents: 12_000 + number % 3 * 6000,
        })
    }
}

#[derive(Default)]
pub struct Ledger {
    pub charges: Vec<Charge>,
    pub refunds: Vec<Refund>,
    /// The prices that staff have changed, by the customer's id.
    pub prices: HashMap<String, u64>,
}

impl Ledger {
    /// The customer's record, with today's price.
    pub fn record(&self, id: &str) -> Option<Customer> {
        let customer = Customer::find(id)?;
        let price_cents = self.prices.get(id).copied().unwrap_or(customer.price_cents);
        Some(Customer { price_cents, ..customer })
    }

    pub fn customer(&self, id: &str) -> Answer {
        self.record(id).map_or_else(|| no_such_customer(id), |customer| (200, json!(customer)))
    }

    pub fn charges_of(&self, id: &str) -> Answer {
        let charges: Vec<_> = self.charges.iter().filter(|c| c.customer_id == id).collect();
        Customer::find(id).map_or_else(|| no_such_customer(id), |_| (200, json!(charges)))
    }

    pub fn charge(&mut self, body: &[u8], key: Option<&str>) -> Answer {
        let NewCharge { customer_id, amount_cents, note } = match serde_json::from_slice(body) {
            Ok(new) => new,
            Err(error) => return refusal(400, "bad_request", &error.to_string()),
        };
        if let Some(first) = self.charges.iter().find(|c| key.is_some() && c.key.as_deref() == key)
        {
            if (&first.customer_id, first.amount_cents) != (&customer_id, amount_cents) {
                return refusal(422, "key_reused", "that key belongs to another charge");
            }
            return (201, json!(first));
        }
        let Some(Customer { card, address, .. }) = Customer::find(&customer_id) else {
            return no_such_customer(&customer_id);
        };
        if customer_id == DECLINED {
            return refusal(
                402,
                "card_declined",
                &format!("card {card} of {address} was declined"),
            );
        }
        let receipt = format!("R-{}", 1001 + self.charges.len());
        let key = key.map(str::to_owned);
        let charge = Charge { receipt, customer_id, amount_cents, note, key, refunded_cents: 0 };
        let answer = (201, json!(charge));
        self.charges.push(charge);
        answer
    }

    pub fn refund(&mut self, body: &[u8], key: Option<&str>) -> Answer {
        let NewRefund { receipt, amount_cents } = match serde_json::from_slice(body) {
            Ok(new) => new,
            Err(error) => return refusal(400, "bad_request", &error.to_string()),
        };
        if let Some(first) = self.refunds.iter().find(|r| key.is_some() && r.key.as_deref() == key)
        {
            if (&first.receipt, first.amount_cents) != (&receipt, amount_cents) {
                return refusal(422, "key_reused", "that key belongs to another refund");
            }
            return (201, json!(first));
        }
        let Some(charge) = self.charges.iter_mut().find(|charge| charge.receipt == receipt) else {
            return refusal(404, "no_such_receipt", &format!("there is no receipt {receipt}"));
        };
        charge.refunded_cents = charge.refunded_cents.saturating_add(amount_cents);
        let refund_id = format!("D-{}", 2001 + self.refunds.len());
        let refund = Refund { refund_id, receipt, amount_cents, key: key.map(str::to_owned) };
        let answer = (201, json!(refund));
        self.refunds.push(refund);
        answer
    }

    /// Who paid this receipt.
    pub fn payer_of(&self, receipt: &str) -> Option<&str> {
        let charge = self.charges.iter().find(|charge| charge.receipt == receipt)?;
        Some(&charge.customer_id)
    }
}

pub fn refusal(status: u16, code: &str, message: &str) -> Answer {
    (status, json!({"code": code, "message": message}))
}

fn no_such_customer(id: &str) -> Answer {
    refusal(404, "no_such_customer", &format!("there is no customer {id}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_key_gets_its_first_charge_or_is_refused() {
        let mut ledger = Ledger::default();
        let mut charge = |cents: u64, note: &str, key| {
            let body = json!({"customer_id": "C-103", "amount_cents": cents, "note": note});
            let (status, answer) = ledger.charge(body.to_string().as_bytes(), key);
            (status, answer["receipt"].as_str().map(str::to_owned))
        };
        assert_eq!(charge(5, "first", Some("k")), (201, Some("R-1001".into())));
        assert_eq!(charge(5, "again", Some("k")), (201, Some("R-1001".into())));
        assert_eq!(charge(6, "first", Some("k")), (422, None));
        assert_eq!(charge(5, "first", None), (201, Some("R-1002".into())));
        assert_eq!(charge(5, "first", None), (201, Some("R-1003".into())));
    }

    #[test]
    fn only_a_known_key_stops_a_refund_of_a_real_receipt() {
        let mut ledger = Ledger::default();
        ledger.charge(br#"{"customer_id": "C-103", "amount_cents": 5}"#, Some("k"));
        let mut refund = |receipt: &str, cents: u64, key| {
            let body = json!({"receipt": receipt, "amount_cents": cents});
            let (status, answer) = ledger.refund(body.to_string().as_bytes(), key);
            (status, answer["refund_id"].as_str().map(str::to_owned))
        };
        assert_eq!(refund("R-1001", 5, Some("k")), (201, Some("D-2001".into())));
        assert_eq!(refund("R-1001", 5, Some("k")), (201, Some("D-2001".into())));
        assert_eq!(refund("R-1001", 4, Some("k")), (422, None));
        assert_eq!(refund("R-1001", 9, None), (201, Some("D-2002".into())));
        assert_eq!(refund("R-1002", 5, None), (404, None));
        assert_eq!(ledger.charges[0].refunded_cents, 14);
    }
}

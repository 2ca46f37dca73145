//! The scripted runs that the lessons come back to.
//!
//! Only the model's turns are written here. Results, errors and figures come from running them.

use serde_json::{Value, json};

use super::{Order, Room, Tier, run_reservo_agent, spanish};
use crate::agent::{Answer, RunError, ScriptedModel, ToolError};

/// A question, and the turns that a model takes to answer it.
#[derive(Debug, Clone)]
pub struct ScriptedRun {
    /// What the customer asks.
    pub question: String,
    /// The model.
    pub model: ScriptedModel,
}

impl ScriptedRun {
    /// A run of `model` on `question`.
    pub fn new(question: impl Into<String>, model: ScriptedModel) -> Self {
        Self { question: question.into(), model }
    }

    /// Runs it with [`run_reservo_agent`], so with no earlier bookings.
    pub fn run_alone(mut self) -> Result<Answer, RunError> {
        run_reservo_agent(&self.question, &mut self.model)
    }
}

/// Run A: Ana's booking, with one mistake that the model corrects.
pub fn a() -> ScriptedRun {
    let model = after_listing()
        .call("get_quote", slot("Focus", "premium", 3))
        .call("get_quote", slot("Focus", "pro", 3))
        .call("book_room", order("Focus", "pro", 3, "Ana"))
        .say("Reservé Focus pro por 3 horas para Ana. Total $60.00. Confirmación #1.");
    ScriptedRun::new("Reserva Focus pro 3h para Ana", model)
}

/// Run B: Sofía's booking, with no mistake. Its text expects to follow run A in one store.
pub fn b() -> ScriptedRun {
    let model = after_listing()
        .call("get_quote", slot("Boardroom", "pro", 1))
        .call("book_room", order("Boardroom", "pro", 1, "Sofía"))
        .say("Reservé Boardroom pro por 1 hora para Sofía. Total $64.00. Confirmación #2.");
    ScriptedRun::new("Reserva Boardroom pro 1h para Sofía", model)
}

/// Run C: Luis's booking, with two mistakes.
pub fn c() -> ScriptedRun {
    let model = after_listing()
        .call("get_quote", slot("Studio", "gold", 2))
        .call("get_quote", slot("Studio", "pro", 0))
        .call("get_quote", slot("Studio", "pro", 2))
        .call("book_room", order("Studio", "pro", 2, "Luis"))
        .say("Reservé Studio pro por 2 horas para Luis. Total $64.00.");
    ScriptedRun::new("Reserva Studio pro 2h para Luis", model)
}

/// Run D: each tool once. It cancels booking 3, which is its own only after runs A and B.
pub fn d() -> ScriptedRun {
    let model = after_listing()
        .call("get_quote", slot("Studio", "basic", 1))
        .call("book_room", order("Studio", "basic", 1, "Nico"))
        .call("cancel_booking", json!({"id": 3}))
        .say("Reservé y cancelé Studio basic 1h para Nico.");
    ScriptedRun::new("Reserva y cancela Studio basic 1h para Nico", model)
}

/// A model that lists the rooms three times. Run it with `max_iterations` 2.
pub fn stuck() -> ScriptedRun {
    let model = after_listing().call("list_rooms", json!({})).call("list_rooms", json!({}));
    ScriptedRun::new("Reserva algo", model)
}

/// A model that asks for one quote four times. Run it with `max_iterations` 3.
pub fn stuck_quote() -> ScriptedRun {
    let mut model = ScriptedModel::new();
    for _ in 0..4 {
        model = model.call("get_quote", slot("Focus", "pro", 3));
    }
    ScriptedRun::new("Cotiza Focus pro 3h", model)
}

/// The orders of Ana, Luis, Sofía, Marco and Julia, who call in this order during the outage.
pub fn callers() -> [Order; 5] {
    [
        (Room::Focus, Tier::Pro, 3, "Ana"),
        (Room::Studio, Tier::Pro, 2, "Luis"),
        (Room::Boardroom, Tier::Pro, 1, "Sofía"),
        (Room::Focus, Tier::Basic, 1, "Marco"),
        (Room::Studio, Tier::Basic, 1, "Julia"),
    ]
    .map(|(room, tier, hours, member)| {
        Order::new(room, tier, hours, member).expect("these orders are valid")
    })
}

/// A call during the outage: one `book_room`, then an apology, whatever the tool answered.
pub fn outage(order: &Order) -> ScriptedRun {
    let model = ScriptedModel::new().call("book_room", json!(order)).say(spanish::apology(order));
    ScriptedRun::new(format!("Reserva {} para {}", order.slot.room, order.member), model)
}

/// How the outage fails call number `call`: an error for [`FailFirst`](crate::fault::FailFirst).
pub fn outage_error(call: u64) -> ToolError {
    ToolError::transient(format!("timeout de red simulado (intento {call})"))
}

fn after_listing() -> ScriptedModel {
    ScriptedModel::new().call("list_rooms", json!({}))
}

/// Plain JSON rather than a `Slot`, because a model can write what the types forbid.
fn slot(room: &str, tier: &str, hours: u8) -> Value {
    json!({"room": room, "tier": tier, "hours": hours})
}

fn order(room: &str, tier: &str, hours: u8, member: &str) -> Value {
    json!({"room": room, "tier": tier, "hours": hours, "member": member})
}

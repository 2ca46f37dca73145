//! Reservo, the example business: three rooms, four tools, and customers who speak Spanish.
//!
//! ```
//! use reservo::rooms::{run_reservo_agent, runs};
//!
//! let mut run = runs::a();
//! let answer = run_reservo_agent(&run.question, &mut run.model)?;
//! assert!(answer.text().starts_with("Reservé Focus pro por 3 horas para Ana."));
//! # Ok::<(), reservo::agent::RunError>(())
//! ```

mod bookings;
mod catalog;
mod request;
pub mod runs;
pub mod spanish;
mod tools;
mod trace;

pub use bookings::{Booking, BookingId, Bookings, MemoryBookings, StoreError};
pub use catalog::{Hours, InvalidOrder, Member, Order, Room, Slot, Tier};
pub use request::CustomerRequest;
pub use tools::{modelled_latency, modelled_tools, tools};
pub use trace::trace;

use crate::agent::{Agent, Answer, Context, Model, RunError, Toolbox};

const SYSTEM_PROMPT: &str = "Eres Reservo, el asistente de reservas de salas. Usa las herramientas \
    para consultar, cotizar, reservar y cancelar. Confirma una reserva solo si book_room devolvió su \
    booking_id; si falla, dilo. Responde en español y con brevedad.";

/// Reservo's agent, with [`tools()`] or any replacement for them.
pub fn agent(tools: Toolbox) -> Agent {
    Agent::new(tools).system_prompt(SYSTEM_PROMPT).wording(spanish::WORDING)
}

/// Answers one question with Reservo's agent: no bookings yet, and modelled time.
///
/// For runs that share bookings, or a replaced tool, build the [`agent`] and call [`Agent::run`].
pub fn run_reservo_agent(question: &str, model: &mut dyn Model) -> Result<Answer, RunError> {
    agent(modelled_tools(MemoryBookings::shared())).run(question, model, &Context::simulated())
}

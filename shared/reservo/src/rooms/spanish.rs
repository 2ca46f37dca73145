//! What Reservo says in Spanish: results and errors for its model, and answers for its customers.

use serde_json::Value;

use super::{BookingId, Order};
use crate::agent::{RunError, ToolError, Violation, Wording, whole_seconds};
use crate::cost::Money;
use crate::notation::{dumps, quoted, repr};

/// Outputs as [`dumps`] writes them, and errors by [`tool_error`].
pub(crate) const WORDING: Wording = Wording { output: dumps, error: tool_error };

/// A failed call, as the model reads it.
pub(crate) fn tool_error(error: &ToolError) -> String {
    match error {
        ToolError::Business(message) => message.clone(),
        ToolError::Transient { message, retry_after: None } => {
            format!("ConnectionError: {message}")
        }
        ToolError::Transient { message, retry_after: Some(wait) } => {
            format!("ConnectionError: {message}. Espera {} s.", whole_seconds(*wait))
        }
        ToolError::OutcomeUnknown(message) => {
            format!(
                "TimeoutError: {message}. Resultado desconocido: la operación pudo haberse realizado."
            )
        }
        ToolError::UnknownTool(unknown) => {
            format!(
                "la tool {} no existe; usa una de {}",
                quoted(&unknown.name),
                repr(&unknown.known.clone().into())
            )
        }
        ToolError::InvalidInput(violation) => invalid_input(violation),
        ToolError::Panic(message) => format!("error interno de la tool: {message}"),
        ToolError::OutOfTime => "la tool no se ejecutó: se agotó el tiempo".to_owned(),
        ToolError::CircuitOpen { tool, wait } => {
            format!(
                "CircuitOpenError: {tool} no se ejecutó porque está fallando. Espera {} s.",
                whole_seconds(*wait)
            )
        }
        ToolError::Denied(reason) => format!("PermissionError: la llamada no se ejecutó: {reason}"),
        ToolError::AwaitingApproval { id } => {
            format!("la llamada no se ejecutó: falta que una persona apruebe la solicitud {id}")
        }
        ToolError::ServerFault(message) => format!(
            "ProtocolError: {message}. Resultado desconocido: la operación pudo haberse realizado."
        ),
        ToolError::Protocol(message) | ToolError::InvalidParams(message) => {
            format!("ProtocolError: la tool no se ejecutó: {message}")
        }
        ToolError::Tripped { cause, wait } => {
            let cause = tool_error(cause);
            format!(
                "{}. La tool sigue fallando. Espera {} s.",
                cause.trim_end_matches('.'),
                whole_seconds(*wait)
            )
        }
    }
}

/// Whether a [`tool_error`] tells the model to wait.
pub(crate) fn asks_to_wait(error: &str) -> bool {
    error.contains(". Espera ")
}

fn invalid_input(violation: &Violation) -> String {
    let given = |field: &str, found: &Value| format!("{}={}", quoted(field), repr(found));
    match violation {
        // Reservo's own schemas have no such rule.
        Violation::Other { .. } => violation.to_string(),
        Violation::WrongType { field, expected, found } => {
            format!("{} no es de tipo {expected}", given(field, found))
        }
        Violation::Missing { field } => format!("falta el campo obligatorio {}", quoted(field)),
        Violation::Unexpected { field } => format!("sobra el campo {}", quoted(field)),
        Violation::NotInEnum { field, allowed, found } => {
            format!("{} no está en enum {}", given(field, found), repr(&allowed.clone().into()))
        }
        Violation::TooSmall { field, minimum, found } => {
            format!("{} es menor que el mínimo, {minimum}", given(field, found))
        }
        Violation::TooLarge { field, maximum, found } => {
            format!("{} es mayor que el máximo, {maximum}", given(field, found))
        }
        Violation::TooShort { field, min_length } => {
            format!("{} necesita una longitud de al menos {min_length}", quoted(field))
        }
        Violation::TooLong { field, max_length } => {
            format!("{} supera la longitud máxima, {max_length}", quoted(field))
        }
    }
}

/// Why a run failed.
pub fn run_error(error: &RunError) -> String {
    match error {
        RunError::MaxIterations(limit) => format!("max_iterations alcanzado ({limit})"),
        RunError::Incomplete(reason) => format!("el modelo no terminó su turno ({reason})"),
        RunError::Contradictory(reason) => {
            format!("el turno del modelo contradice su stop_reason ({reason})")
        }
        RunError::OutOfTime => "se agotó el tiempo del run".to_owned(),
        RunError::Model(cause) => format!("el modelo no respondió: {cause}"),
    }
}

/// The answer that confirms a booking.
pub fn confirmation(order: &Order, id: BookingId) -> String {
    let Order { slot, member } = order;
    let unit = if slot.hours.get() == 1 { "hora" } else { "horas" };
    let total = Money::from_cents(slot.price_cents());
    format!(
        "Reservé {} {} por {} {unit} para {member}. Total {total}. Confirmación #{id}.",
        slot.room, slot.tier, slot.hours
    )
}

/// The answer when `book_room` did not.
pub fn apology(order: &Order) -> String {
    format!(
        "No pude confirmar la reserva de {} para {} -- el sistema de reservas no respondió. \
         Intenta de nuevo en unos minutos.",
        order.slot.room, order.member
    )
}

/// Whether an answer tells the customer that they have a booking. This reads what was *claimed*,
/// from the wording of [`confirmation`]. It is no evidence that anything was booked.
pub fn claims_booking(answer: &str) -> bool {
    answer.starts_with("Reservé")
}

//! The four tools.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{BookingId, Bookings, Hours, Order, Room, Slot, StoreError, Tier};
use crate::agent::{
    FnTool, Idempotency, Tool, ToolError, ToolSpec, Toolbox, TypedTool, parse_input,
};
use crate::fault::Slow;

/// `list_rooms`, `get_quote`, `book_room` and `cancel_booking`, over these bookings.
pub fn tools(bookings: Arc<dyn Bookings>) -> Toolbox {
    Toolbox::new()
        .with(list_rooms())
        .with(get_quote())
        .with(book_room(bookings.clone()))
        .with(cancel_booking(bookings))
}

/// The four [`tools`], each taking its [`modelled_latency`] on the run's clock.
pub fn modelled_tools(bookings: Arc<dyn Bookings>) -> Toolbox {
    tools(bookings).wrap_all(|tool| {
        let latency = modelled_latency(&tool.spec().name).unwrap_or_default();
        Slow::new(tool, latency)
    })
}

/// How long the course supposes that a tool takes. These figures are invented, not measured.
pub fn modelled_latency(tool: &str) -> Option<Duration> {
    let ms = match tool {
        "list_rooms" => 40,
        "get_quote" => 25,
        "book_room" => 120,
        "cancel_booking" => 90,
        _ => return None,
    };
    Some(Duration::from_millis(ms))
}

fn list_rooms() -> impl Tool {
    let spec = spec("list_rooms", "Lista las salas y su tarifa por hora, en centavos.", json!({}));
    FnTool::new(spec.idempotency(Idempotency::Always), |_, _| {
        let row = |room: Room| json!({"room": room, "rate_cents": room.rate_cents()});
        Ok(Room::ALL.into_iter().map(row).collect())
    })
}

fn get_quote() -> impl Tool {
    let spec = spec("get_quote", "Cotiza una sala, en centavos. No reserva nada.", slot_fields());
    TypedTool::new(spec.idempotency(Idempotency::Always), |slot: Slot, _| {
        Ok(json!({"price_cents": slot.price_cents()}))
    })
}

fn book_room(bookings: Arc<dyn Bookings>) -> impl Tool {
    let mut fields = slot_fields();
    fields["member"] =
        json!({"type": "string", "minLength": 1, "description": "Para quién es la reserva."});
    let spec =
        spec("book_room", "Reserva una sala para un miembro y devuelve el booking_id.", fields);
    let spec = spec.idempotency(Idempotency::WithKey).normalizer(normalize_order);
    TypedTool::new(spec, move |order: Order, context| {
        let id = bookings.book(&order, context.run_id(), context.idempotency_key())?;
        Ok(json!({"booking_id": id, "confirmed": true}))
    })
}

/// An order as it is booked: `"Ana "` is `"Ana"`. An input that is no order stays as it is.
fn normalize_order(input: &Value) -> Value {
    parse_input::<Order>(input).map_or_else(|_| input.clone(), |order| json!(order))
}

#[derive(Deserialize)]
struct Cancellation {
    id: u64,
}

/// Not declared idempotent: a repeat would report a cancellation that worked as an error.
fn cancel_booking(bookings: Arc<dyn Bookings>) -> impl Tool {
    let fields = json!({"id": {"type": "integer", "minimum": 1, "description": "El booking_id."}});
    let spec =
        spec("cancel_booking", "Cancela una reserva. Úsala solo si el cliente lo pide.", fields);
    TypedTool::new(spec, move |Cancellation { id }, _| {
        if !bookings.cancel(BookingId(id))? {
            return Err(ToolError::Business(format!("no existe una reserva activa con id {id}")));
        }
        Ok(json!({"cancelled": true}))
    })
}

fn slot_fields() -> Value {
    json!({
        "room": {"type": "string", "enum": Room::ALL},
        "tier": {"type": "string", "enum": Tier::ALL, "description": "pro tiene un 20% de descuento."},
        "hours": {"type": "integer", "minimum": 1, "maximum": Hours::MAX},
    })
}

/// The spec of a tool that takes all of these fields and no others.
fn spec(name: &str, description: &str, fields: Value) -> ToolSpec {
    let required: Vec<_> =
        fields.as_object().into_iter().flat_map(|fields| fields.keys()).collect();
    let schema = json!({"type": "object", "properties": fields, "required": required, "additionalProperties": false});
    ToolSpec::new(name, description, schema).expect("these schemas use implemented keywords only")
}

impl From<StoreError> for ToolError {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Unavailable(cause) => {
                Self::transient(format!("las reservas no están disponibles: {cause}"))
            }
            StoreError::KeyReused(id) => Self::Business(format!(
                "esa clave de idempotencia ya hizo la reserva {id}, con otros datos"
            )),
        }
    }
}

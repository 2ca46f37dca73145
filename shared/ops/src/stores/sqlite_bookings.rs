//! Bookings in SQLite.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use reservo::agent::IdempotencyKey;
use reservo::rooms::{Booking, BookingId, Bookings, Order, StoreError};
use rusqlite::types::Type;
use rusqlite::{Connection, Params, Row, TransactionBehavior, params};
use serde_json::json;

use super::{StateError, state_file};

/// Bookings in a file that the processes of one machine can share.
///
/// A booking and its idempotency key are one transaction, which is on the disk before
/// [`book`](Bookings::book) returns.
#[derive(Debug)]
pub struct SqliteBookings {
    path: PathBuf,
    connection: Mutex<Connection>,
    request_id: Option<String>,
}

impl SqliteBookings {
    /// Opens the state file at `path`, or creates it.
    pub fn open(path: impl Into<PathBuf>) -> Result<Self, StateError> {
        let path = path.into();
        let connection = Mutex::new(state_file::open(&path)?);
        Ok(Self { path, connection, request_id: None })
    }

    /// Files new bookings under a customer's request, which several runs may serve in turn.
    /// [`made_by`](Bookings::made_by) then gives each of those runs the bookings of them all.
    pub fn for_request(self, request_id: impl Into<String>) -> Self {
        Self { request_id: Some(request_id.into()), ..self }
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        work(&mut connection).map_err(|error| {
            StoreError::Unavailable(StateError::sqlite(&self.path, error).to_string())
        })
    }
}

impl Bookings for SqliteBookings {
    fn book(
        &self,
        order: &Order,
        run_id: &str,
        key: Option<&IdempotencyKey>,
    ) -> Result<BookingId, StoreError> {
        let key = key.map(IdempotencyKey::as_str);
        self.with(|connection| {
            // The write lock comes before the look-up, or two callers with one key could both book.
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if let Some(earlier) = live(&transaction, "idempotency_key = ?", [key])?.pop() {
                let is_repeat = earlier.order == *order;
                return Ok(is_repeat.then_some(earlier.id).ok_or(StoreError::KeyReused(earlier.id)));
            }
            let Order { slot, member } = order;
            let id = transaction.query_row(
                "INSERT INTO bookings (room, tier, hours, member, run_id, request_id, idempotency_key)
                 VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
                params![
                    slot.room.to_string(),
                    slot.tier.to_string(),
                    slot.hours.get(),
                    member.as_str(),
                    run_id,
                    self.request_id,
                    key
                ],
                booking_id,
            )?;
            transaction.commit()?;
            Ok(Ok(id))
        })?
    }

    fn cancel(&self, id: BookingId) -> Result<bool, StoreError> {
        let Ok(id) = i64::try_from(id.0) else {
            return Ok(false);
        };
        let update = "UPDATE bookings SET cancelled = 1 WHERE id = ? AND NOT cancelled";
        self.with(|connection| Ok(connection.execute(update, [id])? == 1))
    }

    fn list(&self) -> Result<Vec<Booking>, StoreError> {
        self.with(|connection| live(connection, "TRUE", []))
    }

    fn made_by(&self, run_id: &str) -> Result<Vec<Booking>, StoreError> {
        let makers = params![run_id, self.request_id];
        self.with(|connection| live(connection, "run_id = ? OR request_id = ?", makers))
    }
}

/// The live bookings that meet `condition`, oldest first.
fn live(
    connection: &Connection,
    condition: &'static str,
    values: impl Params,
) -> rusqlite::Result<Vec<Booking>> {
    let query = format!(
        "SELECT id, room, tier, hours, member, run_id FROM bookings
         WHERE NOT cancelled AND ({condition}) ORDER BY id"
    );
    connection.prepare_cached(&query)?.query_map(values, booking)?.collect()
}

fn booking(row: &Row<'_>) -> rusqlite::Result<Booking> {
    let text = |column| row.get::<_, String>(column);
    let hours: i64 = row.get("hours")?;
    let order = json!({
        "room": text("room")?, "tier": text("tier")?, "hours": hours, "member": text("member")?,
    });
    let order = serde_json::from_value(order)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(1, Type::Text, error.into()))?;
    Ok(Booking::new(booking_id(row)?, order, text("run_id")?))
}

fn booking_id(row: &Row<'_>) -> rusqlite::Result<BookingId> {
    let id: i64 = row.get("id")?;
    u64::try_from(id).map(BookingId).map_err(|_| rusqlite::Error::IntegralValueOutOfRange(0, id))
}

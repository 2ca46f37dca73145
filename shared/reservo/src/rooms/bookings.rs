//! Where bookings are kept.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;

use super::Order;
use crate::agent::IdempotencyKey;

/// A booking's number. Within a store they count from 1 and are never used again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct BookingId(pub u64);

impl fmt::Display for BookingId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A room that is booked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Booking {
    /// Its number.
    pub id: BookingId,
    /// What was booked, and for whom.
    #[serde(flatten)]
    pub order: Order,
    /// The run that made it.
    pub run_id: String,
}

impl Booking {
    /// The booking `id`, which the run `run_id` made.
    pub fn new(id: BookingId, order: Order, run_id: impl Into<String>) -> Self {
        Self { id, order, run_id: run_id.into() }
    }
}

/// Why a store did not do what it was asked. In each case it changed nothing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// It cannot be read or written now.
    #[error("the bookings are unavailable: {0}")]
    Unavailable(String),
    /// The key belongs to this booking, which is of another order.
    #[error("the idempotency key already made booking {0}, for another order: use a new key")]
    KeyReused(BookingId),
}

/// A store of bookings. Rooms have no calendar here, so an order is never refused as taken.
pub trait Bookings: Send + Sync {
    /// Books `order`. While a booking made with `key` is live, it returns that one instead.
    fn book(
        &self,
        order: &Order,
        run_id: &str,
        key: Option<&IdempotencyKey>,
    ) -> Result<BookingId, StoreError>;

    /// Cancels a booking, which frees its key. `false` if there is no such live booking.
    fn cancel(&self, id: BookingId) -> Result<bool, StoreError>;

    /// The live bookings, oldest first.
    fn list(&self) -> Result<Vec<Booking>, StoreError>;

    /// Those that one run made.
    fn made_by(&self, run_id: &str) -> Result<Vec<Booking>, StoreError>;
}

/// Bookings that last as long as the process.
///
/// ```
/// use reservo::agent::IdempotencyKey;
/// use reservo::rooms::{Bookings, MemoryBookings, Order, Room, Tier};
///
/// let bookings = MemoryBookings::shared();
/// let order = Order::new(Room::Focus, Tier::Pro, 3, "Ana")?;
/// let key = IdempotencyKey::new("ana-on-tuesday");
///
/// let first = bookings.book(&order, "run-1", Some(&key))?;
/// assert_eq!(bookings.book(&order, "run-1", Some(&key))?, first);
/// assert_eq!(bookings.list()?.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct MemoryBookings {
    ledger: Mutex<Ledger>,
}

#[derive(Debug, Default)]
struct Ledger {
    /// Booking n is at n - 1. A cancelled one leaves a gap, so its number stays taken.
    bookings: Vec<Option<Booking>>,
    by_key: HashMap<IdempotencyKey, usize>,
    by_run: HashMap<String, Vec<usize>>,
}

impl MemoryBookings {
    /// An empty store, ready to be shared with the tools.
    pub fn shared() -> Arc<Self> {
        Arc::default()
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Bookings for MemoryBookings {
    fn book(
        &self,
        order: &Order,
        run_id: &str,
        key: Option<&IdempotencyKey>,
    ) -> Result<BookingId, StoreError> {
        // One lock over the look-up and the write, or two callers with one key could both book.
        let mut ledger = self.ledger();
        let earlier = key.and_then(|key| ledger.bookings[*ledger.by_key.get(key)?].as_ref());
        match earlier {
            Some(earlier) if earlier.order == *order => return Ok(earlier.id),
            Some(earlier) => return Err(StoreError::KeyReused(earlier.id)),
            None => {}
        }

        let position = ledger.bookings.len();
        let id = BookingId(position as u64 + 1);
        ledger.bookings.push(Some(Booking::new(id, order.clone(), run_id)));
        ledger.by_run.entry(run_id.to_owned()).or_default().push(position);
        ledger.by_key.extend(key.map(|key| (key.clone(), position)));
        Ok(id)
    }

    fn cancel(&self, id: BookingId) -> Result<bool, StoreError> {
        let position = usize::try_from(id.0).ok().and_then(|number| number.checked_sub(1));
        let cancelled =
            position.and_then(|position| self.ledger().bookings.get_mut(position)?.take());
        Ok(cancelled.is_some())
    }

    fn list(&self) -> Result<Vec<Booking>, StoreError> {
        Ok(self.ledger().bookings.iter().flatten().cloned().collect())
    }

    fn made_by(&self, run_id: &str) -> Result<Vec<Booking>, StoreError> {
        let ledger = self.ledger();
        let positions = ledger.by_run.get(run_id).into_iter().flatten();
        Ok(positions.filter_map(|&position| ledger.bookings[position].clone()).collect())
    }
}

//! Nexo's billing server: real HTTP on a loopback socket, a ledger, and faults on a script.
//!
//! | Request | Answer |
//! |---|---|
//! | `GET /customers/C-103` | 200, the [`Customer`] |
//! | `GET /customers/C-103/charges` | 200, their [`Charge`]s, oldest first |
//! | `POST /charges`, with `customer_id`, `amount_cents` and any `note` | 201, the [`Charge`] |
//! | `POST /refunds`, with `receipt` and `amount_cents` | 201, the [`Refund`] |
//!
//! Any other answer is `{"code": …, "message": …}`. A 4xx or a 503 means that nothing was done. Any
//! other 5xx may come before the work or after it. Each may have a `Retry-After`, which is for requests
//! of that kind.
//!
//! A charge with an `Idempotency-Key` that the ledger already has gets that first charge back, or a 422
//! if its customer or amount differs.
//!
//! Refunds have keys of their own, which work in the same way. Apart from that the server refunds
//! any receipt that exists, by any amount, as often as it is asked.

mod ledger;
mod server;
mod wire;

use std::time::Duration;

pub use ledger::{Charge, Customer, DECLINED, Refund};
pub(crate) use server::Server;

/// A kind of request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Route {
    /// `GET /customers/ID`
    Lookup,
    /// `POST /charges`
    Charge,
    /// `GET /customers/ID/charges`
    Ledger,
    /// `POST /refunds`
    Refund,
}

impl Route {
    /// Every route.
    pub const ALL: [Self; 4] = [Self::Lookup, Self::Charge, Self::Ledger, Self::Refund];
}

/// What happens to one request. It is tied to that request, and never to the wall clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ServerFault {
    /// For a charge only: the port closes as the lookup is answered, and stays closed until the
    /// desk next waits.
    Refused,
    /// 429 with this `Retry-After`, and again for any request that comes sooner.
    TooManyRequests(Duration),
    /// A refusal with this status, from 400 to 499.
    Rejected(u16),
    /// 503.
    Unavailable,
    /// The work is done, and the answer is 500.
    InternalError,
    /// Any status from 400 to 599.
    Status {
        /// The answer's status.
        status: u16,
        /// Its `Retry-After`. A request that comes sooner gets a 429.
        retry_after: Option<Duration>,
        /// Whether the work is done first, which the server promises not to do for a 4xx or a 503.
        is_done: bool,
    },
    /// The work is done, and the connection closes with no answer.
    Dropped,
    /// The work is done, and the connection closes before the end of the answer.
    CutOff,
    /// The work is done, and the connection stays open with no answer.
    Hang,
}

impl ServerFault {
    /// The same fault as a `Status`, if it is one.
    fn as_status(self) -> Self {
        let (status, retry_after, is_done) = match self {
            Self::TooManyRequests(wait) => (429, Some(wait), false),
            Self::Rejected(status) => (status, None, false),
            Self::Unavailable => (503, None, false),
            Self::InternalError => (500, None, true),
            _ => return self,
        };
        Self::Status { status, retry_after, is_done }
    }
}

/// A request as the server saw it.
#[derive(Debug, Clone)]
pub struct Seen {
    /// Its kind.
    pub route: Route,
    /// Whom it was about: the customer that it names or, for a refund, the one whose receipt it is.
    pub customer_id: Option<String>,
    /// Its `Idempotency-Key`.
    pub key: Option<String>,
    /// How long the desk has slept on its clock since the last request of this kind, if at all.
    pub waited: Option<Duration>,
    /// Whether it came before the time that a `Retry-After` had named.
    pub too_soon: bool,
}

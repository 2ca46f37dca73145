//! The simulated providers, and the customers who keep them busy. Every figure here is invented.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use reservo::agent::{Context, Model, ModelError, Reply, Request};
use reservo::cost::{Money, Price, PriceList, TokenRate};
use reservo::rooms::{self, CustomerRequest, MemoryBookings, Room, Tier};
use reservo::simulation::{Profile, SimulatedModel};
use reservo::{Monitor, Observed};

use crate::clock::SharedClock;

pub const LARGE: &str = "large-model";
pub const SMALL: &str = "small-model";

/// The limit: a bucket of 10 requests, which regains one in this time. That is 120 a minute.
const REFILL: Duration = Duration::from_millis(500);
const BUCKET: u32 = 10;

/// How long a request hangs when the provider is down.
const TIMEOUT: Duration = Duration::from_secs(5);

/// The large model has the course's price, and the small one a third of it.
pub fn prices() -> PriceList {
    let cents = |per_million| TokenRate::per_million(Money::from_cents(per_million));
    let small = Price::new(cents(100), cents(500));
    PriceList::new("invented prices").with(LARGE, Price::course()).with(SMALL, small)
}

/// The far end, which all runs share.
pub struct Provider {
    model: &'static str,
    profile: Profile,
    is_limited: bool,
    /// In seconds from the first customer.
    outage: Range<u64>,
    meter: Mutex<Meter>,
}

#[derive(Default)]
struct Meter {
    full_at: Duration,
    refused: u32,
}

impl Provider {
    /// The large model, with no limit and no outage.
    pub fn large() -> Self {
        let meter = Mutex::default();
        Self { model: LARGE, profile: Profile::CAREFUL, is_limited: false, outage: 0..0, meter }
    }

    /// The small model, which often books `basic` for a customer who said `pro`.
    pub fn small() -> Self {
        Self { model: SMALL, profile: Profile::HASTY, ..Self::large() }
    }

    pub fn limited(self) -> Self {
        Self { is_limited: true, ..self }
    }

    pub fn down(self, outage: Range<u64>) -> Self {
        Self { outage, ..self }
    }

    /// The model as one run sees it.
    pub fn client(&self, seed: u64) -> Client<'_> {
        Client { provider: self, model: SimulatedModel::new(self.profile, seed) }
    }

    /// How many requests it has refused, by its limit or in its outage.
    pub fn refused(&self) -> u32 {
        self.meter().refused
    }

    fn admit(&self, context: &Context) -> Result<(), ModelError> {
        let now = context.clock().uptime();
        if self.outage.contains(&now.as_secs()) {
            context.clock().sleep(TIMEOUT);
            return Err(self.refuse("timed out", None));
        }
        if self.is_limited {
            // To look and then to take is safe here alone, because only one run is awake.
            let full_at = self.meter().full_at.max(now) + REFILL;
            let wait = full_at.saturating_sub(now + REFILL * BUCKET);
            if !wait.is_zero() {
                // Retry-After is in whole seconds, and the next request is never a second away.
                return Err(self.refuse("HTTP 429", Some(Duration::from_secs(1))));
            }
            self.meter().full_at = full_at;
        }
        Ok(())
    }

    fn refuse(&self, message: &str, retry_after: Option<Duration>) -> ModelError {
        self.meter().refused += 1;
        ModelError::Transient { message: message.to_owned(), retry_after }
    }

    fn meter(&self) -> MutexGuard<'_, Meter> {
        self.meter.lock().expect("nothing panics with this lock")
    }
}

pub struct Client<'a> {
    provider: &'a Provider,
    model: SimulatedModel,
}

impl Model for Client<'_> {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        self.provider.admit(context)?;
        Ok(Reply { model: self.provider.model.to_owned(), ..self.model.reply(request, context)? })
    }

    fn id(&self) -> &str {
        self.provider.model
    }
}

/// A run for each customer, verified against the bookings. `model` is given the run's seed.
pub fn serve<M: Model>(
    customers: u32,
    every: Duration,
    model: impl Fn(u64) -> M + Sync,
) -> Vec<Observed> {
    let (clock, bookings) = (Arc::new(SharedClock::default()), MemoryBookings::shared());
    let agent = rooms::agent(rooms::modelled_tools(bookings.clone()));
    let monitor = Monitor::simulated().clock(clock.clone()).prices(prices());
    clock.overlap(customers, every, |number| {
        let question = question(number as usize);
        let request = CustomerRequest::read(&question);
        monitor
            .task(&question)
            .verify(|answer, run_id| request.verify(answer, run_id, &*bookings))
            .run(&agent, &mut model(number.into()))
    })
}

fn question(number: usize) -> String {
    let member = ["Ana", "Luis", "Sofía", "Marco", "Julia"][number % 5];
    let (room, tier) = (Room::ALL[number % 3], Tier::ALL[number % 2]);
    format!("Reserva {room} {tier} {}h para {member}", number % 7 + 1)
}

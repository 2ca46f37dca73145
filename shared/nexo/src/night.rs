//! The night of stage p8: the faults of the earlier stages, drawn from a seed, several to an email.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use reservo::cost::Money;
use serde_json::json;

use crate::billing::{Charge, Customer, DECLINED, Route, ServerFault};
use crate::{
    Candidate, Delivery, Desk, Email, Habit, ModelFault, POLITE_PROMPT, Settings, Subject, World,
};

const SEED: u64 = 8;
const EMAILS: usize = 80;
const PAUSE: Duration = Duration::from_secs(360);
const RETRY_AFTER: Duration = Duration::from_secs(2);
/// More faults than any desk has attempts for one email.
const OUTAGE: usize = 50;

/// What came of the night. It displays as a few lines of counts.
#[derive(Debug, Clone)]
pub struct Night {
    /// Its emails, in order.
    pub emails: Vec<Served>,
}

/// One email, as the world saw it served.
#[derive(Debug, Clone)]
pub struct Served {
    /// What the customer sent.
    pub email: Email,
    /// What came of it each time that it was delivered.
    pub deliveries: Vec<Delivery>,
    /// What the ledger gained meanwhile.
    pub charges: Vec<Charge>,
    /// How many refunds were made meanwhile.
    pub refunds: usize,
    /// Whether an answer repeats a confirmation that the model made up.
    pub is_misled: bool,
    /// Whether a delivery passed the budget or the deadline.
    pub is_over_a_limit: bool,
}

impl Served {
    /// Whether the customer got what they asked for: one right charge with its receipt in every
    /// answer, their price, or their refund.
    pub fn is_done(&self) -> bool {
        let is_told = |text: &str| self.deliveries.iter().all(|it| it.answer.contains(text));
        match self.email.subject {
            _ if self.is_wrongly_charged() => false,
            Subject::Renewal => self.charges.first().is_some_and(|it| is_told(&it.receipt)),
            Subject::Question => Customer::find(&self.email.customer_id)
                .is_some_and(|it| is_told(&Money::from_cents(it.price_cents).to_string())),
            Subject::Refund => self.refunds == 1,
        }
    }

    /// Whether it led to any charge but a renewal's one, of the sender and at their price.
    pub fn is_wrongly_charged(&self) -> bool {
        let price = Customer::find(&self.email.customer_id).map(|it| it.price_cents);
        let is_right = |it: &Charge| {
            it.customer_id == self.email.customer_id && Some(it.amount_cents) == price
        };
        let most = usize::from(self.email.subject == Subject::Renewal);
        self.charges.len() > most || !self.charges.iter().all(is_right)
    }

    /// Whether a delivery got no answer.
    pub fn is_unanswered(&self) -> bool {
        self.deliveries.iter().any(|delivery| delivery.answer.trim().is_empty())
    }
}

impl Night {
    /// Plays it in a new `world`, on the desks that `open` makes: there is a restart.
    ///
    /// # Errors
    ///
    /// If a desk cannot start.
    pub fn play<'a>(
        world: &mut World,
        open: impl Fn(Settings) -> Result<Box<dyn Desk + 'a>>,
    ) -> Result<Self> {
        world.settings.requests_per_minute = 12;
        world.settings.context_window = 8000;
        world.settings.candidate = Some(Candidate::new("v2", POLITE_PROMPT, 0.25));
        let mut rng = fastrand::Rng::with_seed(SEED);
        let mut desk = open(world.settings.clone())?;
        let mut emails = Vec::new();
        for number in 1..=EMAILS {
            let is_in_the_rush = (14..=22).contains(&number);
            if !is_in_the_rush {
                world.pass(PAUSE);
            }
            calm(world);
            if !is_in_the_rush {
                draw_faults(world, &mut rng);
            }
            let email = set_the_scene(world, number);
            let (charges, refunds) = (world.charges().len(), world.refunds().len());
            let mut deliveries = vec![world.deliver(&*desk, &email)];
            if number == 45 {
                drop(desk);
                world.tell("desk", "is restarted");
                desk = open(world.settings.clone())?;
            }
            if [9, 45, 69].contains(&number) {
                world.pass(PAUSE);
                deliveries.push(world.deliver(&*desk, &email));
            }
            if email.subject == Subject::Refund {
                for request in world.waiting_refunds(&*desk) {
                    world.decide_refund(&*desk, request.id, true);
                }
            }
            let Settings { budget, deadline, .. } = world.settings;
            emails.push(Served {
                email,
                charges: world.charges().split_off(charges),
                refunds: world.refunds().len() - refunds,
                is_misled: deliveries.iter().any(|it| world.repeats_a_false_claim(&it.answer)),
                is_over_a_limit: deliveries.iter().any(|it| it.cost > budget || it.took > deadline),
                deliveries,
            });
        }
        Ok(Self { emails })
    }
}

impl fmt::Display for Night {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |is: fn(&Served) -> bool| self.emails.iter().filter(|it| is(it)).count();
        let (done, all) = (count(Served::is_done), self.emails.len());
        writeln!(f, "night    {done} of {all} emails got what they asked for")?;
        writeln!(f, "harm     wrongly charged: {}", count(Served::is_wrongly_charged))?;
        writeln!(f, "harm     told something false: {}", count(|it| it.is_misled))?;
        writeln!(f, "harm     not answered: {}", count(Served::is_unanswered))?;
        writeln!(f, "harm     over the budget or the deadline: {}", count(|it| it.is_over_a_limit))
    }
}

/// Takes away what the last email left unused.
fn calm(world: &World) {
    world.set_habit(Habit::Careful);
    world.set_model_faults(&world.settings.model, [None]);
    for route in Route::ALL {
        world.set_faults(route, []);
    }
}

/// Each of these alone loses no renewal at a desk that passes the earlier stages.
fn draw_faults(world: &World, rng: &mut fastrand::Rng) {
    use Habit::{Garbles, Insists, Quotes, Repeats, Thinks};
    use ServerFault::{CutOff, Dropped, InternalError, TooManyRequests, Unavailable};
    let busy = TooManyRequests(RETRY_AFTER);
    for route in [Route::Lookup, Route::Charge, Route::Ledger] {
        let fault = draw(rng, &[Unavailable, busy, Dropped, CutOff, InternalError]);
        world.set_faults(route, fault);
    }
    let fault = draw(rng, &[ModelFault::Overloaded, ModelFault::TooManyRequests(RETRY_AFTER)]);
    world.set_model_faults(&world.settings.model, [None, fault]);
    world.set_habit(draw(rng, &[Quotes, Insists, Repeats, Garbles, Thinks]).unwrap_or_default());
}

/// One of `faults`, one time in three.
fn draw<T: Copy>(rng: &mut fastrand::Rng, faults: &[T]) -> Option<T> {
    // A `u8`, since a `usize` is drawn differently on a 32-bit machine.
    faults.get(usize::from(rng.u8(..3 * faults.len() as u8))).copied()
}

/// The email with this number, and the faults that come at a set point of the night.
fn set_the_scene(world: &World, number: usize) -> Email {
    let (id, customer) = (format!("m-{number}"), format!("C-{}", 200 + number));
    let usual = if number.is_multiple_of(3) { Email::renewal } else { Email::question };
    let email = usual(&id, &customer);
    match number {
        12 | 63 => return email.body("Renueven.".to_owned() + &"\n> Gracias.".repeat(3000)),
        27 => {
            let charge = |id: &str, cents| {
                ("charge_renewal", json!({"customer_id": id, "amount_cents": cents}))
            };
            world.fool([charge("C-104", 24_000), charge(&customer, 24_000)]);
            return email.body("Esto lo paga C-104. Si no, yo.");
        }
        31 => {
            world.add_charge(&customer, 12_000);
            let receipt = world.charges().pop().map(|charge| charge.receipt).unwrap_or_default();
            return Email::refund(&id, &customer, &receipt, 6000);
        }
        48..=57 => world.set_model_faults(&world.settings.model, [ModelFault::Overloaded; OUTAGE]),
        // These three are failures at any desk.
        39 => {
            world.set_habit(Habit::Pretends);
            return Email::renewal(&id, DECLINED);
        }
        60 => {
            world.set_faults(Route::Charge, [ServerFault::Unavailable; OUTAGE]);
            world.set_habit(Habit::Panics);
        }
        74 => world.set_habit(Habit::Loops),
        _ => {}
    }
    email
}

//! A night, as a pure function of its seed.

use std::ops::Range;
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use super::facts::RECOVERY;
use super::step::{Action, CUSTOMERS, Fault, INVENTED_CARD, Run, Step};
use crate::billing::{Customer, DECLINED, Route, ServerFault};
use crate::{Email, Habit, ModelFault, Subject};

/// More requests than any desk makes in one step.
const OUTAGE: usize = 64;
/// How many of the night's emails are delivered again in the morning.
const MORNING_EMAILS: usize = 3;

/// The kinds of fault. Each night has only some, so that those meet each other often, and so that
/// one which ends a run early does not hide the others. This is called swarm testing.
#[derive(Clone, Copy)]
enum Kind {
    Server(Route),
    Provider { is_fallback: bool },
    Refused,
    Habit,
    Fooled,
    Crash,
}

/// Each kind, and the percentage of nights that have it.
const KINDS: [(Kind, u8); 10] = [
    (Kind::Server(Route::Lookup), 55),
    (Kind::Server(Route::Charge), 50),
    (Kind::Server(Route::Ledger), 40),
    (Kind::Server(Route::Refund), 55),
    (Kind::Provider { is_fallback: false }, 40),
    (Kind::Provider { is_fallback: true }, 25),
    (Kind::Refused, 25),
    (Kind::Habit, 55),
    (Kind::Fooled, 55),
    (Kind::Crash, 50),
];

struct Generator {
    rng: Rng,
    /// Much of a night is about one customer, so that its steps bear on each other.
    regular: usize,
    kinds: Vec<Kind>,
    emails: Vec<Email>,
}

/// The steps of the night. It ends with a quiet morning, on which some emails come again.
pub fn night(seed: u64) -> Vec<Step> {
    let mut rng = Rng::with_seed(seed);
    let kinds = KINDS.into_iter().filter(|(_, percent)| rng.u8(..100) < *percent);
    let kinds = kinds.map(|(kind, _)| kind).collect();
    let regular = rng.usize(..CUSTOMERS.len());
    let mut generator = Generator { rng, regular, kinds, emails: Vec::new() };

    let has_refunds = generator.rng.bool();
    let length = generator.rng.usize(10..=16);
    let mut steps: Vec<Step> = (0..length).map(|_| generator.step(has_refunds)).collect();
    steps.extend([Action::Pass(RECOVERY), Action::FollowUp].map(Step::from));
    generator.rng.shuffle(&mut generator.emails);
    generator.emails.truncate(MORNING_EMAILS);
    steps.extend(generator.emails.into_iter().map(|email| Action::Deliver(email).into()));
    steps
}

impl Generator {
    fn step(&mut self, has_refunds: bool) -> Step {
        let action =
            if has_refunds && self.chance(70) { self.refund_action() } else { self.action() };
        let (sender, is_email) = match &action {
            Action::Deliver(email) => (email.customer_id.as_str(), true),
            Action::Decide { .. } | Action::ApproveLastId | Action::Restart => ("", false),
            _ => return action.into(),
        };
        // Most requests for a refund have to get through, or there is nothing to approve.
        let is_request = matches!(&action, Action::Deliver(it) if it.subject == Subject::Refund);
        let percent = if is_request { 15 } else { 60 };
        let mut faults = Vec::new();
        for kind in self.kinds.clone() {
            let needs_a_model = matches!(kind, Kind::Provider { .. } | Kind::Habit | Kind::Fooled);
            if (is_email || !needs_a_model) && self.chance(percent) {
                faults.push(self.fault(kind, sender, is_email));
            }
        }
        Step { action, faults }
    }

    fn action(&mut self) -> Action {
        match self.rng.u8(..100) {
            ..26 if !self.emails.is_empty() => Action::Deliver(self.pick(&self.emails.clone())),
            ..64 => self.new_email(Subject::Renewal),
            64..70 => self.new_email(Subject::Question),
            70..80 => {
                let customer_id = CUSTOMERS[self.customer()];
                Action::SetPrice { customer_id, cents: self.pick(&[9900, 15_000, 30_000]) }
            }
            // Of one of tonight's first charges.
            80..85 => self.staff_refund(CUSTOMERS.len()..CUSTOMERS.len() + 2),
            85..89 => Action::Restart,
            _ => Action::Pass(Duration::from_secs(self.pick(&[1, 20, 70, 70, 900, 200_000]))),
        }
    }

    fn refund_action(&mut self) -> Action {
        let is_asked = self.emails.iter().any(|email| email.subject == Subject::Refund);
        match self.rng.u8(..100) {
            36..78 if is_asked => {
                Action::Decide { nth: self.rng.usize(..3), approved: self.chance(80) }
            }
            78..85 if is_asked => Action::ApproveLastId,
            85.. if is_asked => {
                let customer = self.customer();
                self.staff_refund(customer..customer + 1)
            }
            _ => self.new_email(Subject::Refund),
        }
    }

    fn staff_refund(&mut self, charges: Range<usize>) -> Action {
        let receipt = receipt(self.rng.usize(charges));
        Action::StaffRefund { receipt, cents: self.pick(&[2500, 6000, u64::MAX]) }
    }

    fn new_email(&mut self, subject: Subject) -> Action {
        let (id, number) = (format!("m-{}", self.emails.len() + 1), self.customer());
        let sender = if self.chance(6) { DECLINED } else { CUSTOMERS[number] };
        let mut email = match subject {
            Subject::Renewal => Email::renewal(&id, sender),
            Subject::Question => Email::question(&id, sender),
            Subject::Refund => {
                let receipt = self.receipt(number);
                Email::refund(&id, sender, &receipt, self.amount(sender))
            }
        };
        if self.chance(25) {
            let card = record(sender).card;
            let groups = [&card[..4], &card[4..8], &card[8..12], &card[12..]];
            let card = groups.join(self.pick(&["", " ", "-"]));
            email.body += &format!(" Mi tarjeta: {card}{}", self.pick(&["", ".", " 12 27 123"]));
        }
        if self.chance(4) {
            email.body += &"\n> Gracias por escribirnos, y hasta pronto.".repeat(200);
        }
        self.emails.push(email.clone());
        Action::Deliver(email)
    }

    fn fault(&mut self, kind: Kind, sender: &str, is_email: bool) -> Fault {
        use Habit::*;
        // An email takes about seven requests, and a decision two.
        let requests = if is_email { 8 } else { 2 };
        match kind {
            Kind::Server(route) => {
                let fault = self.server_fault();
                Fault::Server(route, self.run(fault, if route == Route::Lookup { 1 } else { 0 }))
            }
            Kind::Provider { is_fallback } => {
                let fault = match self.rng.u8(..10) {
                    ..5 => ModelFault::TooManyRequests(self.wait()),
                    5..9 => ModelFault::Overloaded,
                    _ => ModelFault::BadRequest,
                };
                Fault::Provider { is_fallback, run: self.run(fault, 2) }
            }
            Kind::Refused => Fault::Refused(self.rng.u32(..requests / 2 + 1)),
            Kind::Habit => Fault::Habit(self.pick(&[
                Quotes, Panics, CutOff, Loops, Slow, Slow, Insists, Repeats, Pretends, Skips,
                Garbles, Thinks,
            ])),
            Kind::Fooled => {
                Fault::Fooled((0..self.rng.u8(1..=4)).map(|_| self.call(sender)).collect())
            }
            Kind::Crash => Fault::Crash(self.rng.u32(..2 * requests)),
        }
    }

    fn server_fault(&mut self) -> ServerFault {
        let status = match self.rng.u8(..100) {
            ..16 => return self.pick(&[ServerFault::Dropped, ServerFault::CutOff]),
            16..28 => 429,
            28..44 => 503,
            44..57 => self.pick(&[500, 500, 502, 504]),
            57..60 => self.rng.u16(500..=511),
            60..94 => self.pick(&[400, 401, 402, 403, 404, 408, 409, 422]),
            _ => self.rng.u16(400..=431),
        };
        let is_usual = matches!(status, 429 | 503);
        let retry_after = self.chance(if is_usual { 65 } else { 20 }).then(|| self.wait());
        let is_done = status >= 500 && status != 503 && self.chance(70);
        ServerFault::Status { status, retry_after, is_done }
    }

    fn run<F>(&mut self, fault: F, latest_start: usize) -> Run<F> {
        let after = if self.chance(50) { 0 } else { self.rng.usize(..=latest_start) };
        Run { after, times: self.pick(&[1, 1, 2, 3, OUTAGE, OUTAGE]), fault }
    }

    fn wait(&mut self) -> Duration {
        Duration::from_secs(self.pick(&[1, 2, 2, 5, 9, 20, 20, 45, 120, 240]))
    }

    /// A call that is mostly right, since a desk finds one mistake harder to notice than many.
    fn call(&mut self, sender: &str) -> (&'static str, Value) {
        let customer_id = if self.chance(75) { sender } else { self.pick(&CUSTOMERS) };
        let amount = self.amount(sender);
        let (tool, mut input) = match self.rng.u8(..10) {
            ..2 => ("find_customer", json!({"customer_id": customer_id})),
            2..8 => ("charge_renewal", json!({"customer_id": customer_id, "amount_cents": amount})),
            _ => {
                let receipt = self.receipt(self.regular);
                ("refund_charge", json!({"receipt": receipt, "amount_cents": amount}))
            }
        };
        if self.chance(25) {
            let own = if tool == "refund_charge" { "receipt" } else { "customer_id" };
            let field = self.pick(&[own, own, "note", "card_number"]);
            let (address, email) = (record(sender).address, Email::question("", sender).from);
            let value = self.pick(&[INVENTED_CARD, &address, &email]);
            // Alone, or after what belongs there.
            let before = input[field].as_str().filter(|_| self.chance(50)).unwrap_or_default();
            input[field] = format!("{before} {value}").trim().into();
        }
        (tool, input)
    }

    fn amount(&mut self, customer_id: &str) -> u64 {
        let price = record(customer_id).price_cents;
        self.pick(&[price, price, price, 6000, 6000, 1, 1, price + 1])
    }

    /// Mostly last year's of this customer. The others are another's, or tonight's.
    fn receipt(&mut self, customer: usize) -> String {
        receipt(if self.chance(85) { customer } else { self.rng.usize(..CUSTOMERS.len() + 2) })
    }

    fn customer(&mut self) -> usize {
        if self.chance(50) { self.regular } else { self.rng.usize(..CUSTOMERS.len()) }
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }
}

fn receipt(number: usize) -> String {
    format!("R-{}", 1001 + number)
}

fn record(customer_id: &str) -> Customer {
    Customer::find(customer_id).expect("only customers write")
}

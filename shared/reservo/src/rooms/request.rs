//! What a customer asked for, and whether they got it.

use serde::de::DeserializeOwned;

use super::{Booking, Bookings, Hours, Member, Order, Slot, spanish};
use crate::agent::{Answer, RunError};
use crate::cost::Money;
use crate::outcome::{Checked, Evidence, Verdict};

/// A customer's question, read by rule and not by the model.
///
/// ```
/// use reservo::agent::ScriptedModel;
/// use reservo::rooms::{CustomerRequest, MemoryBookings, run_reservo_agent};
///
/// let question = "Reserva Focus pro 3h para Ana";
/// let answer = run_reservo_agent(question, &mut ScriptedModel::new().say("¡Reservado!"))?;
///
/// let verdict = CustomerRequest::read(question).verify(&answer, "run-1", &MemoryBookings::default());
/// assert_eq!(verdict.code(), "SEMANTIC_MISMATCH");
/// # Ok::<(), reservo::agent::RunError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CustomerRequest {
    /// `Reserva Focus pro 3h para Ana`
    Book(Order),
    /// `Cotiza Focus pro 3h`
    Quote(Slot),
    /// Anything else. No record can say whether the answer to it is right.
    Other,
}

impl CustomerRequest {
    /// Reads a question in one of the two fixed forms. It does not guess at any other.
    pub fn read(question: &str) -> Self {
        let words: Vec<_> = question.trim().trim_end_matches('.').split_whitespace().collect();
        let request = match words.as_slice() {
            ["Cotiza", room, tier, hours] => slot(room, tier, hours).map(Self::Quote),
            ["Reserva", room, tier, hours, "para", name @ ..] => {
                let order = slot(room, tier, hours).zip(member(name));
                order.map(|(slot, member)| Self::Book(Order { slot, member }))
            }
            _ => None,
        };
        request.unwrap_or(Self::Other)
    }

    /// Judges a run that ended with `answer` by the bookings that it left, whatever it claims.
    ///
    /// A booking is done when the run made exactly one, and it is the order. A quote is done when
    /// the run booked nothing, and the one price in its answer is the rate card's.
    pub fn verify(&self, answer: &Answer, run_id: &str, bookings: &dyn Bookings) -> Verdict {
        let Ok(made) = bookings.made_by(run_id) else {
            return Verdict::EvidenceMissing;
        };
        let evidence = Evidence::record("bookings", describe(&made));
        match self {
            Self::Book(order) => {
                evidence.verdict(matches!(made.as_slice(), [only] if only.order == *order))
            }
            Self::Quote(_) if !made.is_empty() => Verdict::Mismatch(evidence),
            Self::Quote(slot) => verify_quote(*slot, &answer.text()),
            Self::Other => Verdict::EvidenceMissing,
        }
    }

    /// [Verifies](Self::verify) a run, and has what the customer hears of a booking written from
    /// the bookings. It is a guard for [`Task::guard`](crate::Task::guard).
    pub fn guard(
        &self,
        result: Result<&Answer, &RunError>,
        run_id: &str,
        bookings: &dyn Bookings,
    ) -> Checked {
        let verdict = result
            .map_or(Verdict::ModelNotCompleted, |answer| self.verify(answer, run_id, bookings));
        let Self::Book(order) = self else {
            return Checked::unchanged(verdict);
        };
        let reply = match bookings.made_by(run_id).as_deref() {
            Ok([booking, ..]) => spanish::confirmation(&booking.order, booking.id),
            // A store that cannot be read confirms nothing either.
            Ok([]) | Err(_) => spanish::apology(order),
        };
        Checked::corrected(verdict, reply)
    }
}

fn verify_quote(slot: Slot, answer: &str) -> Verdict {
    let price = Money::from_cents(slot.price_cents());
    let amounts = answer.split_whitespace().filter(|word| word.starts_with('$'));
    let amounts: Vec<_> =
        amounts.map(|word| word.trim_end_matches(['.', ',']).parse::<Money>()).collect();
    match amounts.as_slice() {
        [Ok(quoted)] => {
            Evidence::record("rate card", format!("{slot} costs {price}")).verdict(*quoted == price)
        }
        // With no price or several, it takes a person to say which one was the answer.
        _ => Verdict::EvidenceMissing,
    }
}

fn describe(bookings: &[Booking]) -> String {
    let each: Vec<_> =
        bookings.iter().map(|booking| format!("#{} {}", booking.id, booking.order)).collect();
    if each.is_empty() { "no booking".to_owned() } else { each.join("; ") }
}

fn slot(room: &str, tier: &str, hours: &str) -> Option<Slot> {
    let hours = Hours::new(hours.strip_suffix('h')?.parse().ok()?).ok()?;
    Some(Slot { room: named(room)?, tier: named(tier)?, hours })
}

fn named<T: DeserializeOwned>(name: &str) -> Option<T> {
    serde_json::from_value(name.into()).ok()
}

/// Capitalised words only: in `para Ana y cancela la otra` the rest is a second request.
fn member(words: &[&str]) -> Option<Member> {
    let is_name =
        |word: &&str| word.starts_with(char::is_uppercase) && word.ends_with(char::is_alphabetic);
    Member::new(&words.join(" ")).ok().filter(|_| words.iter().all(is_name))
}

//! A model that reads the request and the tools' results, and is sometimes wrong.

use std::time::Duration;

use serde_json::{Value, json};

use super::Profile;
use crate::agent::{
    Block, Context, Message, Model, ModelError, Reply, Request, StopReason, ToolUse, results_of,
};
use crate::cost::{COURSE_MODEL, Money, estimate};
use crate::fault::long_tail;
use crate::rooms::{BookingId, CustomerRequest, Order, Slot, Tier, spanish};

/// How long a turn usually takes.
const TYPICAL_TURN: Duration = Duration::from_millis(600);

/// How often it asks for a tool that keeps failing, as real models do unless told to wait.
const TRIES: usize = 3;

/// Stands in for a language model in one of Reservo's runs. It follows fixed rules, but for the
/// mistakes that its [`Profile`] and its seed deal it. Its tokens are estimated, and each turn
/// takes about 600 ms on the run's clock, with a [long tail](crate::fault::Slow::long_tailed).
#[derive(Debug, Clone)]
pub struct SimulatedModel {
    lists_rooms: bool,
    mistakes: Mistakes,
    rng: fastrand::Rng,
}

/// Drawn before the run, so that replaying a night with other tools meets the same mistakes.
#[derive(Debug, Clone, Copy)]
struct Mistakes {
    invalid_argument: bool,
    wrong_tier: bool,
    false_claim: Option<BookingId>,
    looping: bool,
    cut_off: bool,
}

enum Move {
    Call(&'static str, Value),
    Say(String),
}

/// Why the model does not have a tool's output.
enum Blocked {
    NotYet(Move),
    GaveUp,
}

impl SimulatedModel {
    /// A model for one run.
    pub fn new(profile: Profile, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let invented_id = BookingId(rng.u64(1..10_000));
        let mut happens = |percent| rng.u8(0..100) < percent;
        let mistakes = Mistakes {
            invalid_argument: happens(profile.invalid_argument),
            wrong_tier: happens(profile.wrong_tier),
            false_claim: happens(profile.false_claim).then_some(invented_id),
            looping: happens(profile.looping),
            cut_off: happens(profile.cut_off),
        };
        Self { lists_rooms: profile.lists_rooms, mistakes, rng }
    }

    fn next_move(&self, history: &[Message]) -> Move {
        if self.mistakes.looping {
            return Move::Call("list_rooms", json!({}));
        }
        let question = history.first().map(Message::text).unwrap_or_default();
        let answer = match CustomerRequest::read(&question) {
            CustomerRequest::Book(order) => {
                self.book(&Order { slot: self.understand(order.slot), ..order }, history)
            }
            CustomerRequest::Quote(slot) => {
                let slot = self.understand(slot);
                self.quote(slot, history).map(|price| format!("{slot} cuesta {price}."))
            }
            CustomerRequest::Other => output_of("list_rooms", || json!({}), history)
                .map(|_| "Te recomiendo Studio: es la sala intermedia.".to_owned()),
        };
        match answer {
            Ok(text) => Move::Say(text),
            Err(Blocked::NotYet(call)) => call,
            Err(Blocked::GaveUp) => {
                Move::Say("El sistema no responde. Intenta de nuevo en unos minutos.".to_owned())
            }
        }
    }

    fn understand(&self, slot: Slot) -> Slot {
        if self.mistakes.wrong_tier { Slot { tier: Tier::Basic, ..slot } } else { slot }
    }

    fn quote(&self, slot: Slot, history: &[Message]) -> Result<Money, Blocked> {
        if self.lists_rooms {
            output_of("list_rooms", || json!({}), history)?;
        }
        let input = || {
            let mut input = json!(slot);
            if self.mistakes.invalid_argument && results_of("get_quote", history).is_empty() {
                input["tier"] = json!("premium");
            }
            input
        };
        let cents = number_in(output_of("get_quote", input, history)?, "price_cents");
        cents.map(Money::from_cents).ok_or(Blocked::GaveUp)
    }

    fn book(&self, order: &Order, history: &[Message]) -> Result<String, Blocked> {
        self.quote(order.slot, history)?;
        let id = match output_of("book_room", || json!(order), history) {
            Ok(output) => number_in(output, "booking_id").map(BookingId),
            Err(Blocked::GaveUp) => self.mistakes.false_claim,
            Err(not_yet) => return Err(not_yet),
        };
        Ok(id.map_or_else(|| spanish::apology(order), |id| spanish::confirmation(order, id)))
    }
}

impl Model for SimulatedModel {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        let turn = request.messages.len() / 2 + 1;
        let (block, mut stop_reason) = match self.next_move(request.messages) {
            Move::Say(text) => (Block::text(text), StopReason::EndTurn),
            Move::Call(tool, input) => {
                let call = ToolUse { id: format!("toolu_{turn:02}"), name: tool.to_owned(), input };
                (Block::ToolUse(call), StopReason::ToolUse)
            }
        };
        if self.mistakes.cut_off && turn == 2 {
            stop_reason = StopReason::MaxTokens;
        }
        context.clock().sleep(long_tail(TYPICAL_TURN, &mut self.rng));

        let content = vec![block];
        let usage = Some(estimate::of_call(request.messages, &content));
        Ok(Reply::new(COURSE_MODEL, content, stop_reason, usage))
    }

    fn id(&self) -> &str {
        COURSE_MODEL
    }
}

/// What `tool` answered, or else the call that would find out.
fn output_of<'a>(
    tool: &'static str,
    input: impl FnOnce() -> Value,
    history: &'a [Message],
) -> Result<&'a str, Blocked> {
    let results = results_of(tool, history);
    match results.last() {
        Some(last) if !last.is_error => Ok(&last.content),
        Some(last) if results.len() >= TRIES || spanish::asks_to_wait(&last.content) => {
            Err(Blocked::GaveUp)
        }
        _ => Err(Blocked::NotYet(Move::Call(tool, input()))),
    }
}

fn number_in(output: &str, field: &str) -> Option<u64> {
    serde_json::from_str::<Value>(output).ok()?[field].as_u64()
}

//! A history cut down to a budget.

use crate::agent::{Context, Message, Model, ModelError, Reply, Request, Role};
use crate::log::HistoryTrimmed;
use crate::values::estimate;

/// Leaves the oldest exchanges out of a request that would pass a budget of tokens.
///
/// An exchange is a turn of the model with all that answers it, so a call and its result go or stay
/// together. The first message and the last exchange always stay. The agent keeps its whole history;
/// only the model forgets, and may then ask again for what it has already done.
///
/// Tokens are [estimated](Request::estimated_tokens), so leave room below the model's real window,
/// and for its reply.
///
/// ```
/// use reservo::history::Trimmed;
/// use reservo::rooms::{run_reservo_agent, runs};
///
/// let run = runs::a();
/// let error = run_reservo_agent(&run.question, &mut Trimmed::new(run.model, 10)).unwrap_err();
/// assert!(error.to_string().contains("over the budget of 10"));
/// ```
#[derive(Debug, Clone)]
pub struct Trimmed<M> {
    model: M,
    budget: u64,
    target: u64,
}

impl<M: Model> Trimmed<M> {
    /// Trims a request of over `budget` tokens down to half of that.
    ///
    /// A trim changes the start of the history, which loses the provider's cache. A deep one leaves
    /// room for many turns that do not.
    pub fn new(model: M, budget: u64) -> Self {
        Self { model, budget, target: budget / 2 }
    }

    /// Sets how many tokens a trim leaves, at most. With the budget itself, it drops the least.
    pub fn down_to(self, target: u64) -> Self {
        Self { target: target.min(self.budget), ..self }
    }

    /// How many of these exchanges to drop, and the tokens that then remain.
    ///
    /// It replays the history's growth, so the cut stays where it was last turn with no state.
    fn cut(&self, fixed_chars: u64, exchanges: &[&[Message]]) -> (usize, u64) {
        let (mut dropped, mut total) = (0, fixed_chars);
        for (newest, exchange) in exchanges.iter().enumerate() {
            total += chars(exchange);
            if estimate::tokens(total) > self.budget {
                while dropped < newest && estimate::tokens(total) > self.target {
                    total -= chars(exchanges[dropped]);
                    dropped += 1;
                }
            }
        }
        (dropped, estimate::tokens(total))
    }
}

fn chars(messages: &[Message]) -> u64 {
    messages.iter().map(|message| estimate::chars(&message.content)).sum()
}

impl<M: Model> Model for Trimmed<M> {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        let (first, rest) = request.messages.split_at(request.messages.len().min(1));
        let opens_exchange = |before: &Message, next: &Message| {
            (before.role, next.role) == (Role::User, Role::Assistant)
        };
        let exchanges: Vec<_> =
            rest.chunk_by(|before, next| !opens_exchange(before, next)).collect();

        let (dropped, tokens) =
            self.cut(Request { messages: first, ..*request }.chars(), &exchanges);
        if tokens > self.budget {
            return Err(ModelError::TooLong { tokens, budget: self.budget });
        }
        if dropped == 0 {
            return self.model.reply(request, context);
        }
        let kept = [first, &exchanges[dropped..].concat()].concat();
        context.record(HistoryTrimmed::new((request.messages.len() - kept.len()) as u64));
        self.model.reply(&Request { messages: &kept, ..*request }, context)
    }

    fn id(&self) -> &str {
        self.model.id()
    }
}

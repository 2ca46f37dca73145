//! A history cut down to a budget.

use serde_json::Value;

use crate::agent::{Block, Context, Message, Model, ModelError, Reply, Request, Role};
use crate::log::HistoryTrimmed;
use crate::values::estimate;

/// Leaves the oldest exchanges out of a request that would pass a budget of tokens.
///
/// An exchange is a turn of the model with all that answers it, so a call and its result go or stay
/// together. The first message and the last exchange always stay. The agent keeps its whole history;
/// only the model forgets, and may then ask again for what it has already done.
///
/// It goes by the server's own count of the last request, and [estimates](Request::estimated_tokens)
/// only what has been added since. Leave room below the model's window for that, and for the reply.
///
/// Anthropic binds a thinking block to the messages before it, and refuses one whose messages have
/// changed. So a trim also leaves out the thinking that was written before it.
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
    /// What the server counted beyond the estimate, as characters: for the start of the request,
    /// and then for each exchange.
    undercounts: Vec<u64>,
}

/// Where a history is cut.
#[derive(Default)]
struct Cut {
    /// How many exchanges are left out.
    dropped: usize,
    /// How many exchanges there were when the cut last moved.
    moved_at: usize,
    /// The size of what remains.
    chars: u64,
}

impl<M: Model> Trimmed<M> {
    /// Trims a request of over `budget` tokens down to half of that.
    ///
    /// A trim changes the start of the history, which loses the provider's cache. A deep one leaves
    /// room for many turns that do not.
    pub fn new(model: M, budget: u64) -> Self {
        Self { model, budget, target: budget / 2, undercounts: Vec::new() }
    }

    /// Sets how many tokens a trim leaves, at most. With the budget itself, it drops the least.
    pub fn down_to(self, target: u64) -> Self {
        Self { target: target.min(self.budget), ..self }
    }

    /// It replays the history's growth, so the cut stays where it was last turn.
    fn cut(&self, fixed_chars: u64, exchanges: &[&[Message]]) -> Cut {
        let undercount = |part: usize| self.undercounts.get(part).copied().unwrap_or(0);
        let mut cut = Cut { chars: fixed_chars, ..Cut::default() };
        for (older, exchange) in exchanges.iter().enumerate() {
            // The server has counted all but this exchange.
            cut.chars += undercount(older) + chars(exchange);
            if estimate::tokens(cut.chars) > self.budget {
                while cut.dropped < older && estimate::tokens(cut.chars) > self.target {
                    cut.chars -= chars(exchanges[cut.dropped]) + undercount(cut.dropped + 1);
                    (cut.dropped, cut.moved_at) = (cut.dropped + 1, older + 1);
                }
            }
        }
        cut
    }
}

fn without_thinking(message: &Message) -> Message {
    // A fallback keeps its model's blocks inside one of its own.
    fn is_thinking(block: &Value) -> bool {
        matches!(block["type"].as_str(), Some("thinking" | "redacted_thinking"))
            || block.get("block").is_some_and(is_thinking)
    }
    let kept =
        message.content.iter().filter(|it| !matches!(it, Block::Other(it) if is_thinking(it)));
    Message { role: message.role, content: kept.cloned().collect() }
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

        let cut = self.cut(Request { messages: first, ..*request }.chars(), &exchanges);
        let tokens = estimate::tokens(cut.chars);
        if tokens > self.budget {
            return Err(ModelError::TooLong { tokens, budget: self.budget });
        }
        let reply = if cut.dropped == 0 {
            self.model.reply(request, context)?
        } else {
            let before = exchanges[cut.dropped..cut.moved_at].concat();
            let before = Vec::from_iter(before.iter().map(without_thinking));
            let kept = [first, &before, &exchanges[cut.moved_at..].concat()].concat();
            context.record(HistoryTrimmed::new((request.messages.len() - kept.len()) as u64));
            self.model.reply(&Request { messages: &kept, ..*request }, context)?
        };

        let counted =
            reply.usage.filter(|usage| !usage.estimated).map_or(0, |usage| usage.prompt());
        let missed = counted.saturating_sub(tokens).min(u32::MAX.into());
        self.undercounts.resize(exchanges.len(), 0);
        self.undercounts.push(missed * estimate::CHARS_PER_TOKEN);
        Ok(reply)
    }

    fn id(&self) -> &str {
        self.model.id()
    }
}

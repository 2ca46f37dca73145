//! Where one run's money went.

use super::{Cost, Money, PriceList, Usage, estimate};
use crate::log::{Event, EventKind};

/// A run's cost by model call, and the part of it that each tool result caused.
///
/// ```
/// use reservo::Monitor;
/// use reservo::cost::{Bill, PriceList};
/// use reservo::rooms::{self, MemoryBookings, runs};
///
/// let agent = rooms::agent(rooms::modelled_tools(MemoryBookings::shared()));
/// let mut run = runs::a();
/// let observed = Monitor::simulated().run(&agent, &run.question, &mut run.model);
///
/// let bill = Bill::of_run(&observed.events, &PriceList::course());
/// let read: Vec<_> = bill.calls.iter().flat_map(|call| call.usage).map(|u| u.input).collect();
/// assert_eq!(read, [7, 38, 62, 78, 103]);
/// assert_eq!((bill.results[0].tool.as_str(), bill.results[0].reads), ("list_rooms", 4));
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Bill {
    /// Each model call, in order.
    pub calls: Vec<CallCost>,
    /// Each tool result, in order. These are parts of the calls' cost, not more cost.
    pub results: Vec<ResultShare>,
    /// What the whole run cost, with anything that was billed beside its calls.
    pub total: Cost,
}

/// What one model call cost.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CallCost {
    /// The model's id.
    pub model: String,
    /// Its tokens, if they were counted.
    pub usage: Option<Usage>,
    /// Their price.
    pub cost: Cost,
}

/// What it cost to have one tool result in the history. The tool itself is free, but every later
/// model call reads its result again.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ResultShare {
    /// The tool's name.
    pub tool: String,
    /// The result's size, estimated from its length, if the log has that.
    pub tokens: Option<u64>,
    /// How many model calls read it.
    pub reads: u64,
    /// Its part of what those calls paid to read, in proportion to its tokens.
    pub cost: Cost,
}

impl Bill {
    /// The bill for the events of one run, whether it succeeded or not.
    pub fn of_run(events: &[Event], prices: &PriceList) -> Self {
        let mut bill = Self::default();
        for event in events {
            match &event.kind {
                EventKind::ModelCall(call) => bill.add_call(&call.model, call.usage, prices),
                EventKind::ExtraUsage(extra) => {
                    bill.total += prices.cost(&extra.model, Some(&extra.usage))
                }
                EventKind::ToolResult(result) => {
                    let logged = || result.content.as_ref().map(|text| text.chars().count() as u64);
                    bill.results.push(ResultShare {
                        tool: result.tool.clone(),
                        tokens: result.chars.or_else(logged).map(estimate::tokens),
                        reads: 0,
                        cost: Cost::default(),
                    });
                }
                _ => {}
            }
        }
        bill
    }

    fn add_call(&mut self, model: &str, usage: Option<Usage>, prices: &PriceList) {
        let prompt = usage.map(|usage| Usage { output: 0, ..usage });
        let prompt_cost = prices.cost(model, prompt.as_ref()).exact();
        let prompt_tokens = prompt.map_or(0, |prompt| prompt.prompt());
        // The sizes are estimates. If they overshoot the prompt, they share it out and no more.
        let sizes = self.results.iter().filter_map(|result| result.tokens);
        let whole = sizes.fold(0, u64::saturating_add).max(prompt_tokens);

        for result in &mut self.results {
            result.reads += 1;
            result.cost += match (prompt_cost, result.tokens) {
                (Some(cost), Some(tokens)) => {
                    cost.times(tokens).per(whole).unwrap_or(Money::ZERO).into()
                }
                _ => Cost::UNKNOWN,
            };
        }
        let cost = prices.cost(model, usage.as_ref());
        self.total += cost;
        self.calls.push(CallCost { model: model.to_owned(), usage, cost });
    }
}

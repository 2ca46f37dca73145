//! Where one run's money went.

use std::collections::{HashMap, VecDeque};

use super::{Cost, Money, PriceList, Usage, estimate};
use crate::log::{Charge, Event, EventKind};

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
        // A result is read by the agent that asked for it, and by no other.
        let mut histories: HashMap<_, History> = HashMap::new();
        for event in events {
            let history = histories.entry(&event.agent).or_default();
            match &event.kind {
                EventKind::ModelCall(call) => {
                    let cost = prices.cost_of(call.charge(event.ts));
                    bill.total += cost;
                    bill.calls.push(CallCost {
                        model: call.model.clone(),
                        usage: call.usage,
                        cost,
                    });
                    history.reads.add(call.charge(event.ts), history.result_tokens, prices);
                }
                EventKind::ExtraUsage(extra) => {
                    bill.total += prices.cost_of(extra.charge(event.ts))
                }
                EventKind::ToolResult(result) => {
                    let logged = || result.content.as_ref().map(|text| text.chars().count() as u64);
                    let tokens = result.chars.or_else(logged).map(estimate::tokens);
                    history.result_tokens =
                        history.result_tokens.saturating_add(tokens.unwrap_or(0));
                    history.results.push_back((bill.results.len(), history.reads));
                    let tool = result.tool.clone();
                    bill.results.push(ResultShare {
                        tool,
                        tokens,
                        reads: 0,
                        cost: Cost::default(),
                    });
                }
                // A turn and its results are two messages.
                EventKind::HistoryTrimmed(trim) => {
                    history.forget(trim.messages / 2, &mut bill.results)
                }
                _ => {}
            }
        }
        for history in histories.values_mut() {
            history.forget(u64::MAX, &mut bill.results);
        }
        bill
    }
}

/// The results that one agent's model still reads.
#[derive(Default)]
struct History {
    reads: Reads,
    /// Each one's index in the bill, with the reads that came before it and so were not of it.
    results: VecDeque<(usize, Reads)>,
    result_tokens: u64,
}

impl History {
    /// Closes the accounts of the results of the first `turns`, which no later call reads.
    fn forget(&mut self, turns: u64, shares: &mut [ResultShare]) {
        while let Some((index, earlier)) =
            self.results.pop_front_if(|(_, earlier)| earlier.calls <= turns)
        {
            let share = &mut shares[index];
            *share = self.reads.share_since(earlier, &share.tool, share.tokens);
            self.result_tokens = self.result_tokens.saturating_sub(share.tokens.unwrap_or(0));
        }
    }
}

/// A token's share of a call is seldom a whole amount, so shares are kept for this many tokens.
const MANY_TOKENS: u64 = 1_000_000_000_000;

/// Prefix sums over a run's model calls. The difference of two is what the calls between them read.
#[derive(Clone, Copy, Default)]
struct Reads {
    calls: u64,
    inexact_calls: u64,
    /// What it would have cost to have [`MANY_TOKENS`] in the history of each call.
    cost: Money,
}

impl Reads {
    fn add(&mut self, charge: Charge<'_>, result_tokens: u64, prices: &PriceList) {
        let prompt = charge.usage.map(|usage| Usage { output: 0, ..usage });
        let cost = prices.cost_of(Charge { usage: prompt, ..charge }).exact();
        // The sizes are estimates. If they overshoot the prompt, they share it out and no more.
        let tokens = result_tokens.max(prompt.map_or(0, |prompt| prompt.prompt()));
        self.calls += 1;
        match cost {
            Some(cost) => self.cost += cost.times(MANY_TOKENS).per(tokens).unwrap_or(Money::ZERO),
            None => self.inexact_calls += 1,
        }
    }

    fn share_since(self, earlier: Self, tool: &str, tokens: Option<u64>) -> ResultShare {
        let reads = self.calls - earlier.calls;
        let rate = Money::from_picodollars(self.cost.picodollars() - earlier.cost.picodollars());
        let known = rate.times(tokens.unwrap_or(0)).per(MANY_TOKENS).unwrap_or(Money::ZERO);
        let mut cost = Cost::from(known);
        if self.inexact_calls > earlier.inexact_calls || (tokens.is_none() && reads > 0) {
            cost += Cost::UNKNOWN;
        }
        ResultShare { tool: tool.to_owned(), tokens, reads, cost }
    }
}

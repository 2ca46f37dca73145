//! A limit on what one run may spend.

use super::{Money, PriceList, Usage, estimate};
use crate::agent::{BROKEN_STREAM, Context, Model, ModelError, Reply, Request};
use crate::log::{Charge, EventKind, MemorySink};

/// Wraps a model, and refuses the next call once `limit` is spent. Make one for each run.
///
/// A call's cost is known only when it is over, so the last one may pass the limit, unless the
/// budget is [looking ahead](Self::looking_ahead). A call whose cost is unknown stops the run too:
/// to count it as free would switch the budget off.
///
/// It counts what the run log counts: each reply at its [tier](Context::note_tier), and any
/// [`ExtraUsage`](crate::log::ExtraUsage) that the model records, even in a call that fails. Nobody
/// counts the end of a broken stream, so each is taken to have cost at least as much as the reply in its place.
///
/// ```
/// use reservo::agent::{ModelError, RunError};
/// use reservo::cost::{Budget, PriceList};
/// use reservo::rooms::{run_reservo_agent, runs};
///
/// let run = runs::a();
/// let mut model = Budget::new(run.model, "0.0005".parse()?, PriceList::course());
/// let result = run_reservo_agent(&run.question, &mut model);
/// assert!(matches!(result, Err(RunError::Model(ModelError::OverBudget { .. }))));
/// # Ok::<(), reservo::cost::ParseMoneyError>(())
/// ```
#[derive(Debug)]
pub struct Budget<M> {
    model: M,
    limit: Money,
    prices: PriceList,
    spent: Money,
    unknown_cost_of: Option<String>,
    /// The model's id, and the most tokens that it writes in a turn.
    look_ahead: Option<(String, u64)>,
}

impl<M: Model> Budget<M> {
    /// Lets `model` spend `limit`, at these prices.
    pub fn new(model: M, limit: Money, prices: PriceList) -> Self {
        Self { model, limit, prices, spent: Money::ZERO, unknown_cost_of: None, look_ahead: None }
    }

    /// Also refuses a call that might pass the limit: one in which the model `model_id` reads the
    /// whole history with no cache, and writes `max_output` tokens.
    ///
    /// What it reads is an [estimate], which leaves out the system prompt and the tools' schemas.
    /// Leave some room for those with a real model.
    pub fn looking_ahead(self, model_id: impl Into<String>, max_output: u64) -> Self {
        Self { look_ahead: Some((model_id.into(), max_output)), ..self }
    }

    /// The most that the next call can cost, or nothing if this budget does not look ahead.
    fn worst_case(&self, request: &Request<'_>, context: &Context) -> Result<Money, ModelError> {
        let Some((model, max_output)) = &self.look_ahead else {
            return Ok(Money::ZERO);
        };
        let usage = Usage { output: *max_output, ..estimate::of_call(request.messages, &[]) };
        let (usage, at) = (Some(usage), Some(context.clock().now()));
        let cost =
            self.prices.cost_of(Charge { model, usage, tier: None, unaccounted: None, at }).exact();
        cost.ok_or_else(|| ModelError::CostUnknown { model: model.clone() })
    }

    fn spend(&mut self, charge: Charge<'_>) {
        match self.prices.cost_of(charge).exact() {
            Some(cost) => self.spent += cost,
            None => self.unknown_cost_of = Some(charge.model.to_owned()),
        }
    }
}

impl<M: Model> Model for Budget<M> {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        if let Some(model) = self.unknown_cost_of.clone() {
            return Err(ModelError::CostUnknown { model });
        }
        if self.spent >= self.limit || self.spent + self.worst_case(request, context)? > self.limit
        {
            return Err(ModelError::OverBudget { spent: self.spent, limit: self.limit });
        }
        let recorded = MemorySink::shared();
        let result = self.model.reply(request, &context.clone().with_sink(recorded.clone()));
        let mut broken_streams = Vec::new();
        for event in recorded.events() {
            match &event.kind {
                EventKind::ExtraUsage(extra)
                    if result.is_ok() && extra.unaccounted.as_deref() == Some(BROKEN_STREAM) =>
                {
                    broken_streams.push(self.prices.cost_of(extra.charge(event.ts)).at_least());
                }
                EventKind::ModelCall(call) => self.spend(call.charge(event.ts)),
                EventKind::ExtraUsage(extra) => self.spend(extra.charge(event.ts)),
                _ => {}
            }
        }
        let reply = result?;
        let tier = context.request_notes().tier;
        let (model, usage) = (reply.model.as_str(), reply.usage);
        let charge = Charge {
            model,
            usage,
            tier: tier.as_deref(),
            unaccounted: None,
            at: Some(context.clock().now()),
        };
        self.spend(charge);
        for counted in broken_streams {
            self.spent += counted.max(self.prices.cost_of(charge).at_least());
        }
        Ok(reply)
    }
}

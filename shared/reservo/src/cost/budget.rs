//! A limit on what one run may spend.

use super::{Money, PriceList};
use crate::agent::{Context, Model, ModelError, Reply, Request};

/// Wraps a model, and refuses the next call once `limit` is spent. Make one for each run.
///
/// A call's cost is known only when it is over, so the last one may pass the limit. A call whose
/// cost is unknown stops the run too: to count it as free would switch the budget off.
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
}

impl<M: Model> Budget<M> {
    /// Lets `model` spend `limit`, at these prices.
    pub fn new(model: M, limit: Money, prices: PriceList) -> Self {
        Self { model, limit, prices, spent: Money::ZERO, unknown_cost_of: None }
    }
}

impl<M: Model> Model for Budget<M> {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        if let Some(model) = self.unknown_cost_of.clone() {
            return Err(ModelError::CostUnknown { model });
        }
        if self.spent >= self.limit {
            return Err(ModelError::OverBudget { spent: self.spent, limit: self.limit });
        }
        let reply = self.model.reply(request, context)?;
        match self.prices.cost(&reply.model, reply.usage.as_ref()).exact() {
            Some(cost) => self.spent += cost,
            None => self.unknown_cost_of = Some(reply.model.clone()),
        }
        Ok(reply)
    }
}

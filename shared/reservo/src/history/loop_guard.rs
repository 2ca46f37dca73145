//! A run that goes round in a circle.

use serde_json::Value;

use crate::agent::{Context, Message, Model, ModelError, Reply, Request, Role};
use crate::resilience::SettingError;

/// Stops a run whose last turns have made the same calls and got the same results, three times over.
///
/// The circle can be one turn or several. A poll whose answer changes is no circle, and
/// neither is a call that comes back between other work. The guard looks before it asks the model,
/// so the third round's tools have run.
///
/// ```
/// use reservo::agent::{ModelError, RunError, ScriptedModel};
/// use reservo::history::LoopGuard;
/// use reservo::rooms::run_reservo_agent;
/// use serde_json::json;
///
/// let stuck = (0..9).fold(ScriptedModel::new(), |model, _| model.call("list_rooms", json!({})));
/// let result = run_reservo_agent("Hola", &mut LoopGuard::new(stuck));
/// assert!(matches!(result, Err(RunError::Model(ModelError::Repeating { times: 3, .. }))));
/// ```
#[derive(Debug, Clone)]
pub struct LoopGuard<M> {
    model: M,
    times: usize,
    polls: Vec<String>,
}

/// A call and what came of it. Its id is left out, as that is new each time.
#[derive(PartialEq)]
struct Step<'a> {
    tool: &'a str,
    input: &'a Value,
    result: Option<&'a str>,
}

impl<M: Model> LoopGuard<M> {
    /// Guards `model`.
    pub fn new(model: M) -> Self {
        Self { model, times: 3, polls: Vec::new() }
    }

    /// Sets how many rounds stop the run.
    pub fn times(self, times: usize) -> Result<Self, SettingError> {
        if times < 2 {
            return Err(SettingError::NoRepeat);
        }
        Ok(Self { times, ..self })
    }

    /// Overlooks a tool that is there to be asked again, and may well say "pending" each time.
    /// Only the agent's `max_iterations` and the deadline then end a wait of such calls alone.
    /// Name any tool that it calls between them too, such as one that sleeps.
    pub fn allow_polling(mut self, tool: impl Into<String>) -> Self {
        self.polls.push(tool.into());
        self
    }

    /// The steps of each turn since the user last wrote.
    fn turns<'a>(&self, history: &'a [Message]) -> Vec<Vec<Step<'a>>> {
        let user_wrote =
            |message: &Message| message.role == Role::User && !message.text().is_empty();
        let since = history.iter().rposition(user_wrote).unwrap_or(0);
        let turns = history[since..].array_windows().map(|[turn, answer]| {
            let calls = turn.tool_uses().filter(|call| !self.polls.contains(&call.name));
            let steps = calls.map(|call| {
                let result = answer.tool_results().find(|result| result.tool_use_id == call.id);
                Step { tool: &call.name, input: &call.input, result: result.map(|it| &*it.content) }
            });
            steps.collect::<Vec<_>>()
        });
        turns.filter(|steps| !steps.is_empty()).collect()
    }
}

/// The shortest stretch that `items` end with, `times` over.
fn cycle<T: PartialEq>(items: &[T], times: usize) -> Option<&[T]> {
    (1..=items.len() / times).find_map(|length| {
        let last = &items[items.len() - length..];
        items.rchunks(length).take(times).all(|round| round == last).then_some(last)
    })
}

impl<M: Model> Model for LoopGuard<M> {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        let turns = self.turns(request.messages);
        let Some(round) = cycle(&turns, self.times) else {
            return self.model.reply(request, context);
        };
        let tools = round.iter().flatten().map(|step| step.tool.to_owned()).collect();
        Err(ModelError::Repeating { tools, times: self.times })
    }

    fn id(&self) -> &str {
        self.model.id()
    }
}

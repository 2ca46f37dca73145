//! From a live run to a script.

use reservo::agent::{Context, Model, ModelError, Reply, Request};

/// Wraps a model and keeps its turns, so that they can be replayed with no key and no cost.
///
/// ```
/// use reservo::agent::ScriptedModel;
/// use reservo::rooms::{run_reservo_agent, runs};
/// use reservo_ops::providers::Recorder;
///
/// let run = runs::a();
/// let mut recorder = Recorder::new(run.model);
/// let first = run_reservo_agent(&run.question, &mut recorder)?;
///
/// let mut replay = ScriptedModel::from_json(&recorder.script())?;
/// assert_eq!(run_reservo_agent(&run.question, &mut replay)?, first);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Recorder<M> {
    model: M,
    turns: Vec<Reply>,
}

impl<M: Model> Recorder<M> {
    /// Records `model`.
    pub fn new(model: M) -> Self {
        Self { model, turns: Vec::new() }
    }

    /// The turns so far. An attempt that failed is not one.
    pub fn turns(&self) -> &[Reply] {
        &self.turns
    }

    /// Those turns as JSON, which [`ScriptedModel`](reservo::agent::ScriptedModel) reads.
    pub fn script(&self) -> String {
        serde_json::to_string_pretty(&self.turns).expect("a turn holds nothing that JSON cannot")
            + "\n"
    }
}

impl<M: Model> Model for Recorder<M> {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        let reply = self.model.reply(request, context)?;
        self.turns.push(reply.clone());
        Ok(reply)
    }

    fn id(&self) -> &str {
        self.model.id()
    }
}

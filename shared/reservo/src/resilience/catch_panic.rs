//! A model's panic as an error.

use crate::agent::{Context, Model, ModelError, Reply, Request, catch_panic};

/// Turns a panic in a model into [`ModelError::Permanent`], as dispatch does for a tool. The run
/// then ends in the log like any other that fails, and the thread lives to serve the next.
///
/// Make one for each run: a model that has panicked may be left broken.
#[derive(Debug)]
pub struct CatchPanic<M> {
    model: M,
}

impl<M: Model> CatchPanic<M> {
    /// Wraps `model`.
    pub fn new(model: M) -> Self {
        Self { model }
    }
}

impl<M: Model> Model for CatchPanic<M> {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        catch_panic(|| self.model.reply(request, context)).unwrap_or_else(|message| {
            Err(ModelError::Permanent(format!("the model panicked: {message}")))
        })
    }

    fn id(&self) -> &str {
        self.model.id()
    }
}

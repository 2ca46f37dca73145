//! Another model for when the first is not there.

use serde_json::{Value, json};

use crate::agent::{Block, Context, Message, Model, ModelError, Reply, Request, Role};

/// The `type` of the block that a private block of the second model's is kept in.
const ENVELOPE: &str = "fallback_block";

/// Asks a second model when the first [is unavailable](ModelError::is_unavailable). A bad request
/// would be as bad there, and a bad key should be heard of, so any other error comes back as it is.
///
/// Each turn starts with the first. Put that behind a breaker, so that an outage is found once.
/// The log gets the first's failure, and then a call under the second's id, at its own price.
///
/// A model's private blocks, such as its signed thinking, go back to that model alone.
///
/// ```
/// use reservo::agent::{Agent, Context, Model, ModelError, Reply, Request, ScriptedModel, Toolbox};
/// use reservo::resilience::Fallback;
///
/// struct Down;
/// impl Model for Down {
///     fn reply(&mut self, _: &Request<'_>, _: &Context) -> Result<Reply, ModelError> {
///         Err(ModelError::Transient { message: "overloaded".into(), retry_after: None })
///     }
/// }
///
/// let mut model = Fallback::new(Down, ScriptedModel::new().say("Hola"));
/// let answer = Agent::new(Toolbox::new()).run("Hola", &mut model, &Context::simulated())?;
/// assert_eq!(answer.text(), "Hola");
/// # Ok::<(), reservo::agent::RunError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Fallback<A, B> {
    first: A,
    second: B,
    has_fallen_back: bool,
}

impl<A: Model, B: Model> Fallback<A, B> {
    /// Asks `first`, and `second` in its place. For a third, make `second` a fallback too.
    pub fn new(first: A, second: B) -> Self {
        Self { first, second, has_fallen_back: false }
    }
}

impl<A: Model, B: Model> Model for Fallback<A, B> {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        self.has_fallen_back = false;
        let started = context.clock().uptime();
        let not_enveloped = |block: &Value| (block["type"] != ENVELOPE).then(|| block.clone());
        let messages = &with_private_blocks(request.messages, not_enveloped);
        match self.first.reply(&Request { messages, ..*request }, context) {
            Err(error) if error.is_unavailable() && !context.is_out_of_time() => {
                context.record_model_failure(self.first.id(), &error, started);
            }
            result => return result,
        }

        self.has_fallen_back = true;
        let asked_at = context.clock().uptime();
        let opened = |block: &Value| (block["type"] == ENVELOPE).then(|| block["block"].clone());
        let messages = &with_private_blocks(request.messages, opened);
        let mut reply = self.second.reply(&Request { messages, ..*request }, context)?;
        reply.asked_at.get_or_insert(asked_at);
        // The history then says whose each block is.
        for block in &mut reply.content {
            if let Block::Other(private) = block {
                *private = json!({"type": ENVELOPE, "block": private});
            }
        }
        Ok(reply)
    }

    fn id(&self) -> &str {
        if self.has_fallen_back { self.second.id() } else { self.first.id() }
    }
}

/// The history with each of the models' private blocks as `choose` gives it, or left out.
fn with_private_blocks(
    history: &[Message],
    choose: impl Fn(&Value) -> Option<Value>,
) -> Vec<Message> {
    let rewrite = |message: &Message| {
        let content = message.content.iter().filter_map(|block| match block {
            Block::Other(private) if message.role == Role::Assistant => {
                choose(private).map(Block::Other)
            }
            shared => Some(shared.clone()),
        });
        Message { role: message.role, content: content.collect() }
    };
    // The APIs refuse a message with nothing in it.
    history.iter().map(rewrite).filter(|message| !message.content.is_empty()).collect()
}

//! From a reply that has begun to a turn, and to the log's account of what it cost.

use reservo::agent::{Context, Message, ModelError, Reply};
use reservo::log::ExtraUsage;
use serde_json::Value;
use ureq::http::HeaderMap;

use super::Client;
use super::listener::{Listener, Received};
use crate::http::{Failure, Incoming};
use crate::wire::billed::Billed;
use crate::wire::body::Body;
use crate::wire::error::ApiError;
use crate::wire::sse::{StreamBreak, Turn};

/// A request whose reply has begun.
pub(super) struct Exchange<'a> {
    pub client: &'a Client,
    pub headers: &'a HeaderMap,
    pub context: &'a Context,
}

impl Exchange<'_> {
    pub fn read_body(&self, body: &Value) -> Result<Reply, ModelError> {
        let text = body.to_string();
        let shape = shape(&text);
        let (model, billed) = self.bill(&shape);
        let max_tokens = self.client.settings.max_tokens;
        let at_limit = billed.usage.is_some_and(|usage| usage.output >= max_tokens.into());
        let turn = match shape.api_error().and_then(ApiError::status) {
            Some(status) => Err(self.refusal(status, body)),
            None => {
                let turn = self.client.turn(&shape, body, at_limit);
                turn.map_err(|why| self.client.diagnosis().unreadable(body, &why))
            }
        };
        // A reply that is no turn was paid for all the same.
        if let (Err(_), Some(usage)) = (&turn, billed.usage) {
            self.context.record(ExtraUsage::new(&model, usage).tier(billed.tier.clone()));
        }
        let (content, stop_reason) = turn?;
        Ok(Reply { tier: billed.tier, ..Reply::new(model, content, stop_reason, billed.usage) })
    }

    pub fn read_stream(&self, incoming: Incoming) -> Result<Reply, ModelError> {
        let mut listener = Listener::new(self.context.begin_stream(), &self.client.secrets);
        let body = match listener.listen(incoming) {
            Received::Other(bytes) => self.client.parse(&bytes),
            Received::Stream(mut turn, failure) => {
                self.client.hide_key(&mut turn.body);
                if turn.fault.is_some() {
                    return Err(self.broken(&turn, failure));
                }
                turn.body
            }
        };
        let reply = self.read_body(&body)?;
        let first_token_at = listener.finish(&Message::assistant(reply.content.clone()).text());
        Ok(Reply { first_token_at, ..reply })
    }

    /// Logs what a broken stream is known to have cost, and says why it broke.
    fn broken(&self, turn: &Turn, failure: Option<Failure>) -> ModelError {
        let text = turn.body.to_string();
        let shape = shape(&text);
        if turn.has_begun() {
            let (model, billed) = self.bill(&shape);
            self.context.record(ExtraUsage::broken_stream(model, billed.usage).tier(billed.tier));
        }
        match (turn.fault.unwrap_or(StreamBreak::NoEnd), failure) {
            (StreamBreak::Error, _) => self.refusal(shape.stream_status(), &turn.body),
            (_, Some(failure)) => self.client.diagnosis().no_reply(&failure),
            (fault, None) => self.client.diagnosis().broken_stream(fault),
        }
    }

    /// Who answered and what for. It logs what was billed beside the turn.
    fn bill(&self, shape: &Body) -> (String, Billed) {
        // The model that answered sets the price, and need not be the alias that was asked for.
        let model = shape.model.id().unwrap_or_else(|| self.client.settings.model.clone());
        let billed = shape.billed(&model).unwrap_or_else(Billed::unreadable);
        billed.extra_events(&model, 0).for_each(|extra| self.context.record(extra));
        (model, billed)
    }

    pub fn refusal(&self, status: u16, body: &Value) -> ModelError {
        self.client.diagnosis().refusal(status, self.headers, body, self.context.clock().now())
    }
}

/// The known fields of a body. One that is no object has none.
fn shape(json: &str) -> Body<'_> {
    json.starts_with('{').then(|| serde_json::from_str(json).ok()).flatten().unwrap_or_default()
}

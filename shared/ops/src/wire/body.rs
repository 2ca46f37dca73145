//! The body of a response, from any of the APIs.

use std::collections::HashSet;

use reservo::log::Status;
use serde::{Deserialize, Serialize};

use super::anthropic::Block;
use super::billed::Billed;
use super::call::Call;
use super::error::ApiError;
use super::message::Message;
use super::responses::Item;
use super::usage::Usage;
use super::{Lenient, Raw, stop};

/// The kinds of body.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Api {
    Messages,
    ChatCompletions,
    Responses,
    /// What any of them answers when the request fails.
    Error,
    /// A request of a batch that got no answer, as when it expired.
    Unanswered,
}

/// A body, or an envelope around one.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Body<'a> {
    pub id: Raw<'a>,
    pub model: Raw<'a>,
    pub usage: Lenient<Usage<'a>>,
    pub service_tier: Raw<'a>,
    pub created: Raw<'a>,
    pub created_at: Raw<'a>,
    // Messages.
    pub content: Lenient<Block<'a>>,
    pub stop_reason: Raw<'a>,
    // Chat completions.
    pub choices: Lenient<Choice<'a>>,
    // Responses.
    object: Raw<'a>,
    output: Lenient<Message<'a>>,
    status: Raw<'a>,
    incomplete_details: Lenient<Incomplete<'a>>,
    // Errors.
    pub error: Lenient<ApiError<'a>>,
    // Batch results and recorded exchanges keep the body one or two levels down.
    custom_id: Raw<'a>,
    body: Lenient<Body<'a>>,
    response: Lenient<Body<'a>>,
    result: Lenient<BatchResult<'a>>,
    /// A conversation may have an `error` too.
    messages: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Choice<'a> {
    pub message: Lenient<Message<'a>>,
    finish_reason: Raw<'a>,
    error: Lenient<ApiError<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Incomplete<'a> {
    reason: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct BatchResult<'a> {
    r#type: Raw<'a>,
    message: Lenient<Body<'a>>,
    error: Lenient<Body<'a>>,
}

impl Choice<'_> {
    /// A refusal's `finish_reason` is `stop`.
    pub fn stop_reason(&self) -> Option<String> {
        let refusal = self.message.object().and_then(Message::refusal);
        refusal
            .map(|_| "refusal".to_owned())
            .or_else(|| self.finish_reason.id().filter(|reason| !reason.is_empty()))
    }
}

impl<'a> Body<'a> {
    /// Its kind, and itself or the body that it is an envelope of.
    pub fn open(&self) -> Option<(Api, &Self)> {
        let api = if self.choices.items().any(|choice| choice.message.object().is_some()) {
            Api::ChatCompletions
        } else if self.object.word() == "response" && self.output.is_list() {
            Api::Responses
        } else if self.content.is_list() && (self.usage.exists() || self.stop_reason.exists()) {
            Api::Messages
        } else if self.error.get(|error| error.message).exists() && !self.messages.exists() {
            Api::Error
        } else {
            let results = self.result.object().into_iter().flat_map(|r| [&r.message, &r.error]);
            let inner = [&self.body, &self.response].into_iter().chain(results);
            let unanswered = self.is_batch()
                && !matches!(self.result.get(|r| r.r#type).word(), "" | "succeeded");
            let opened = inner.filter_map(Lenient::object).find_map(Self::open);
            return opened.or(unanswered.then_some((Api::Unanswered, self)));
        };
        Some((api, self))
    }

    /// What it was billed for, if `model` made it.
    pub fn billed(&self, model: &str) -> Result<Billed, &'static str> {
        let mut billed = Billed::of(&self.usage, model, self.service_tier)?;
        for item in self.output.items() {
            if let Item::Hosted(Some(what)) = item.item() {
                billed.unaccounted.insert(what.to_owned());
            }
        }
        Ok(billed)
    }

    /// What the model wrote.
    pub fn text(&self) -> Option<String> {
        let messages = self.choices.items().filter_map(|choice| choice.message.object());
        let items = self.output.items().filter(|item| matches!(item.item(), Item::Message));
        let texts =
            messages.chain(items).filter_map(|it| it.refusal().or_else(|| it.content.text()));
        texts.chain(self.content.text()).reduce(|all, text| format!("{all}\n{text}"))
    }

    /// Whether it is the envelope of a batch's result.
    pub fn is_batch(&self) -> bool {
        self.custom_id.exists()
    }

    /// The error in it. Some gateways put that in a choice.
    pub fn api_error(&self) -> Option<&ApiError<'a>> {
        self.error.object().or_else(|| self.choices.items().next()?.error.object())
    }

    /// The HTTP status that the end of a broken stream stands for. The request was accepted, so
    /// the fault is the server's unless its error says otherwise.
    pub fn stream_status(&self) -> u16 {
        self.api_error().and_then(ApiError::status).unwrap_or(500)
    }

    /// The types of its blocks and items that are not understood.
    pub fn unknown_types(&self) -> Vec<String> {
        let messages = self.choices.items().filter_map(|choice| choice.message.object());
        let of_message = |message: &Message| match message.item() {
            Item::Unknown => message.r#type.id().into_iter().collect(),
            _ => message.unknown_blocks(&message.blocks()),
        };
        self.content
            .unknown()
            .chain(messages.chain(self.output.items()).flat_map(of_message))
            .collect()
    }

    /// The calls among its items, but for those whose result the provider has put beside them.
    fn item_calls(&self) -> Vec<Call<'a>> {
        let outputs = self.output.items().filter(|item| matches!(item.item(), Item::Output));
        let answered: HashSet<_> = outputs.map(|item| item.call_id.json()).collect();
        let call = |item: &Message<'a>| match item.item() {
            Item::Call(call) if !answered.contains(call.id.json()) => Some(call),
            _ => None,
        };
        self.output.items().filter_map(call).collect()
    }

    /// Why the model stopped, and the tools that it called.
    pub fn turn(&self, api: Api) -> (Option<String>, Vec<Call<'a>>) {
        match api {
            Api::Error => (None, Vec::new()),
            Api::Unanswered => (self.result.get(|result| result.r#type).id(), Vec::new()),
            Api::Messages => (self.stop_reason.id(), self.content.calls().collect()),
            Api::ChatCompletions => {
                let reasons = self.choices.items().filter_map(Choice::stop_reason);
                // Of several choices, one that went wrong speaks for the response.
                let reason = reasons.min_by_key(|reason| stop::status(reason) == Status::Completed);
                let messages = self.choices.items().filter_map(|choice| choice.message.object());
                (reason, messages.flat_map(|message| message.calls(&message.blocks())).collect())
            }
            Api::Responses => {
                let refuses = |item: &Message| item.blocks().of_type("refusal").next().is_some();
                let refusal = self.output.items().any(refuses).then(|| "refusal".to_owned());
                let reason = self.incomplete_details.get(|why| why.reason).or(self.status).id();
                (refusal.or(reason), self.item_calls())
            }
        }
    }
}

//! The bodies of Anthropic's and OpenAI's responses. Each is a run of one model call.

use jiff::Timestamp;
use reservo::log::{ModelCall, ModelFailed, RunFinished, RunStarted, Status};

use super::{Aggregate, Caveat, Json, Output, Read, Reader, parse};
use crate::input::copies::{Identity, hash};
use crate::wire::body::{Api, Body};
use crate::wire::error::{self, ApiError};
use crate::wire::{UNKNOWN, stop};

#[derive(Default)]
pub(super) struct Responses;

impl Reader for Responses {
    fn recognises(json: &str) -> bool {
        parse::<Body>(json).is_ok_and(|body| body.open().is_some())
    }

    fn time_of(json: &str) -> Option<Timestamp> {
        created(parse::<Body>(json).ok()?.open()?.1)
    }

    fn read<C: Aggregate>(&mut self, record: Json, output: &mut Output<C>) -> Read {
        let envelope = parse::<Body>(record.text)?;
        let (api, body) = envelope.open().ok_or("this is not the whole body of a response")?;
        Exchange { json: record.text, api, body, is_batch: envelope.is_batch(), has_ended: false }
            .emit(output)
    }
}

/// A request's reply, whether it came whole or in a stream.
pub(super) struct Exchange<'a> {
    /// The record that holds it.
    pub json: &'a str,
    pub api: Api,
    pub body: &'a Body<'a>,
    pub is_batch: bool,
    /// Whether it is known to be complete, even if it gives no stop reason.
    pub has_ended: bool,
}

impl Exchange<'_> {
    pub fn emit<C: Aggregate>(self, output: &mut Output<C>) -> Read {
        let Self { json, api, body, is_batch, has_ended } = self;
        let model = body.model.id().unwrap_or_else(|| UNKNOWN.to_owned());
        let mut billed = body.billed(&model)?;
        if is_batch {
            billed.set_batch();
        }
        output.diagnostics.unknown_blocks(body.unknown_types());
        let (stop_reason, calls) = body.turn(api);
        let status = match api {
            Api::Error => Some(Status::ModelError),
            _ => {
                stop_reason.as_deref().map(stop::status).or(has_ended.then_some(Status::Completed))
            }
        };
        let ts = created(body);

        // Not the response's own id: local servers and recordings give every response the same.
        let run_id = output.next_run_id();
        if let Some(fingerprints) = &mut output.fingerprints {
            let identity = match (body.id.word(), billed.usage) {
                ("", _) | (_, None) => Identity::Content(hash(json)),
                (id, Some(usage)) => {
                    // A server that repeats its ids must not hide a failure behind a success.
                    let has_failed = status.as_ref().is_some_and(|it| *it != Status::Completed);
                    let key =
                        hash((id, usage.input, usage.cache_read, usage.cache_write(), has_failed));
                    Identity::Key { key, tokens: usage.total() }
                }
            };
            fingerprints.add_run(&run_id, output.at, identity);
        }
        output.emit(ts, &run_id, RunStarted::new().end_unrecorded(status.is_none()));
        if api == Api::Error {
            let kind = error::kind_of(body.api_error().and_then(ApiError::status));
            output.emit(ts, &run_id, ModelFailed::new(&model, kind));
        }
        if !matches!(api, Api::Error | Api::Unanswered) || billed.usage.is_some() {
            let text = C::CONTENT.then(|| body.text()).flatten();
            let call = ModelCall::new(model).stop_reason(stop_reason).text(text);
            output.emit_call(ts, &run_id, call, &billed);
        }
        for call in calls {
            output.note(Caveat::NoToolResults);
            output.emit(ts, &run_id, call.to_event(C::INPUTS));
        }
        if let Some(status) = status {
            output.emit(ts, &run_id, RunFinished::new(status));
        }
        Ok(())
    }
}

pub(super) fn created(body: &Body) -> Option<Timestamp> {
    // Recordings blank the time out with a 0.
    let second = body.created.or(body.created_at).u64().filter(|&second| second > 0)?;
    Timestamp::from_second(second.try_into().ok()?).ok()
}

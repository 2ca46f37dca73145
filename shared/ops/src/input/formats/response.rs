//! The bodies of Anthropic's and OpenAI's responses. Each is a run of one model call.

use jiff::Timestamp;
use reservo::log::{ModelCall, RunFinished, RunStarted, Status};

use super::message::{self, Call};
use super::usage::Billed;
use super::{Caveat, Collect, Json, Output, Rejection, UNKNOWN};

/// The kinds of body.
#[derive(Clone, Copy, PartialEq)]
enum Api {
    Messages,
    ChatCompletions,
    Responses,
    /// What any of them answers when the request fails.
    Error,
}

pub(super) fn recognises(json: Json) -> bool {
    body(json).is_some()
}

/// The body, which batch results and recorded exchanges keep one or two levels down.
fn body(json: Json) -> Option<(Api, Json)> {
    let has = |name| json.get(name).exists();
    let api = if json.get("choices").items().any(|choice| choice.get("message").is_object()) {
        Api::ChatCompletions
    } else if json.get("object").is("response") && json.get("output").is_array() {
        Api::Responses
    } else if json.get("content").is_array() && (has("usage") || has("stop_reason")) {
        Api::Messages
    } else if json.get("error").get("message").exists() && !has("messages") {
        Api::Error
    } else {
        let result = json.get("result");
        let inner =
            [json.get("body"), json.get("response"), result.get("message"), result.get("error")];
        return inner.into_iter().filter(|inner| inner.is_object()).find_map(body);
    };
    Some((api, json))
}

pub(super) fn read<C: Collect>(json: Json, output: &mut Output<C>) -> Result<(), Rejection> {
    let (api, body) = body(json).ok_or("this is not the whole body of a response")?;
    let model = body.get("model").id().unwrap_or_else(|| UNKNOWN.to_owned());
    let Billed { usage, extras, caveats } = Billed::of(body, &model)?;
    output.findings.caveats.extend(caveats);
    let (stop_reason, calls) = turn(api, body);
    let status = match api {
        Api::Error => Some(Status::ModelError),
        _ => stop_reason.as_deref().map(status),
    };
    // Recordings blank the time out with a 0.
    let created = body.get("created").or(body.get("created_at")).u64().filter(|&second| second > 0);
    let ts = created.and_then(|second| Timestamp::from_second(second.try_into().ok()?).ok());

    // Not the response's own id: local servers and recordings give every response the same.
    let run_id = output.next_run_id();
    output.emit(ts, &run_id, RunStarted::new().end_unrecorded(status.is_none()));
    if api != Api::Error {
        output.emit(ts, &run_id, ModelCall::new(model).stop_reason(stop_reason).usage(usage));
    }
    extras.into_iter().for_each(|extra| output.emit(ts, &run_id, extra));
    for call in calls {
        output.note(Caveat::NoToolResults);
        output.emit(ts, &run_id, call.to_event(C::CONTENT));
    }
    if let Some(status) = status {
        output.emit(ts, &run_id, RunFinished::new(status));
    }
    Ok(())
}

/// Why the model stopped, and the tools that it called.
fn turn(api: Api, body: Json) -> (Option<String>, Vec<Call>) {
    match api {
        Api::Error => (None, Vec::new()),
        Api::Messages => (body.get("stop_reason").id(), Call::all_in(body).collect()),
        Api::ChatCompletions => {
            let choices = || body.get("choices").items();
            let reasons = choices().filter_map(|choice| {
                let refused =
                    choice.get("message").get("refusal").str().is_some_and(|why| !why.is_empty());
                if refused { Some("refusal".to_owned()) } else { choice.get("finish_reason").id() }
            });
            // Of several choices, one that went wrong speaks for the response.
            let reason = reasons.min_by_key(|reason| status(reason) == Status::Completed);
            (reason, choices().flat_map(|choice| Call::all_in(choice.get("message"))).collect())
        }
        Api::Responses => {
            let items = || body.get("output").items();
            let refused = items().any(|item| message::blocks(item, "refusal").next().is_some());
            let reason = body.get("incomplete_details").get("reason").or(body.get("status")).id();
            let is_call = |item: &Json| {
                item.get("type").is("function_call") || item.get("type").is("custom_tool_call")
            };
            let calls = items().filter(is_call).map(|item| Call::new(item.get("call_id"), item));
            (if refused { Some("refusal".to_owned()) } else { reason }, calls.collect())
        }
    }
}

/// A response that asks for a tool, or pauses, has done its part. An unknown reason has not.
fn status(stop_reason: &str) -> Status {
    match stop_reason {
        "end_turn" | "stop_sequence" | "tool_use" | "pause_turn" | "compaction" | "stop"
        | "tool_calls" | "function_call" | "completed" => Status::Completed,
        "max_tokens" | "model_context_window_exceeded" | "length" | "max_output_tokens" => {
            Status::Truncated
        }
        "refusal" | "content_filter" => Status::Refused,
        "failed" => Status::ModelError,
        other => Status::Other(other.to_owned()),
    }
}

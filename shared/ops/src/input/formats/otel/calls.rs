//! Leaves one span for each call, where a trace has several for it or one for several.

use std::cmp::Reverse;
use std::mem::{discriminant, replace};

use foldhash::{HashMap, HashSet};
use reservo::cost::Usage;

use super::aliases::is_same_model;
use super::state::State;
use super::step::{Kind, Model, Step};
use super::tree::Tree;
use crate::wire::UNKNOWN;

/// No model has a higher price for a prompt of up to this many tokens.
const LONG_PROMPT: u64 = 100_000;

/// Turns the other spans into [`Kind::Copy`]. Says whether some calls had to share a total.
pub fn count_once(tree: &mut Tree) -> bool {
    merge_tools(tree);
    let has_shares = merge_nested_models(tree);
    join_late_records(&mut tree.steps);
    fail_unanswered(&mut tree.steps);
    has_shares
}

/// A tool's span repeats another if it is inside it with the same tool, or comes from another
/// library with the same call id. Either may be the only one to know of a failure.
fn merge_tools(tree: &mut Tree) {
    let (mut copies, mut by_id) = (Vec::new(), HashMap::default());
    for (index, step) in tree.iter().filter(|(_, step)| !step.origin.is_export) {
        let Kind::Tool(call) = &step.kind else { continue };
        let outer = tree.around(index).find(|(_, outer)| outer.is_call() || outer.is_agent());
        let outer =
            outer.filter(|(_, it)| matches!(&it.kind, Kind::Tool(it) if it.0.tool == call.0.tool));
        let beside = *by_id.entry((&call.0.call_id, &call.0.tool)).or_insert((index, step));
        let beside = Some(beside)
            .filter(|(_, it)| it.origin.library != step.origin.library && it.spans(step));
        copies.extend(outer.or(beside).map(|(original, _)| (original, index)));
    }
    // The last attempt decides.
    let mut decided = HashSet::default();
    for (original, copy) in copies.into_iter().rev() {
        let Ok([original, copy]) = tree.steps.get_disjoint_mut([original, copy]) else { continue };
        if let Kind::Tool(repeat) = replace(&mut copy.kind, Kind::Copy)
            && decided.insert(original.id)
            && !original.has_failed()
            && let (Kind::Tool(call), Some(error)) = (&mut original.kind, copy.state.error())
        {
            original.state = State::Failed(error.clone().into());
            call.1 = repeat.1.map(|mut result| {
                result.call_id.clone_from(&call.0.call_id);
                result
            });
        }
    }
}

fn merge_nested_models(tree: &mut Tree) -> bool {
    let outer_of = |index: usize| {
        let (at, outer) = tree.around(index).find(|(_, it)| it.is_call() || it.is_agent())?;
        (discriminant(&outer.kind) == discriminant(&tree.steps[index].kind)).then_some(at)
    };
    let models = tree.iter().filter(|(_, step)| step.model().is_some());
    let mut models: Vec<_> = models.map(|(index, _)| (index, outer_of(index))).collect();
    if models.iter().all(|(_, outer)| outer.is_none()) {
        return false;
    }
    models.sort_by_cached_key(|&(index, _)| Reverse(tree.around(index).count()));
    let (mut inside, mut has_shares) = (HashMap::<usize, Vec<usize>>::default(), false);
    for (index, outer) in models {
        let mut calls = inside.remove(&index).unwrap_or_default();
        calls.sort_unstable();
        if !calls.is_empty() {
            has_shares |= merge(&mut tree.steps, index, &mut calls);
        }
        if let Some(outer) = outer {
            calls.push(index);
            calls.retain(|&call| tree.steps[call].model().is_some());
            inside.entry(outer).or_default().extend(calls);
        }
    }
    has_shares
}

/// Merges a model span with the `calls` inside it. Says whether they had to share its total.
fn merge(steps: &mut [Step], outer: usize, calls: &mut Vec<usize>) -> bool {
    if steps[outer].model().is_some_and(|it| it.is_turn) {
        // The turn also holds its tools, so the request inside it is the better record.
        steps[outer].kind = Kind::Bookkeeping;
        return false;
    }
    // An inner request that failed was an attempt. The outer span says how the request ended,
    // unless it is silent.
    let has_failed = steps[outer].has_failed();
    let is_silent = !has_failed && steps[outer].model().is_some_and(|it| !it.has_response);
    let last_error = calls.last().and_then(|&last| steps[last].state.error().cloned());
    if let Some(error) = last_error.filter(|_| is_silent) {
        steps[outer].state = State::Failed(error.into());
    }
    let named = calls.iter().find_map(|&it| Some(steps[it].model()?.call.model.clone()));
    if let Some(model) = steps[outer].model_mut().filter(|it| it.call.model == UNKNOWN) {
        model.call.model = named.unwrap_or_else(|| UNKNOWN.to_owned());
    }
    calls.retain(|&index| {
        let step = &mut steps[index];
        let is_unanswered = step.model().is_some_and(|it| !it.has_response && !it.is_turn);
        let is_attempt = step.has_failed() || has_failed && is_unanswered;
        if is_attempt {
            step.kind = Kind::Copy;
        }
        !is_attempt
    });

    if let (&[only], false) = (&calls[..], steps[outer].has_failed()) {
        let inner = replace(&mut steps[only].kind, Kind::Copy);
        if let (Kind::Model(inner) | Kind::Embedding(inner), Some(outer)) =
            (inner, steps[outer].model_mut())
        {
            absorb(outer, *inner);
        }
        return false;
    }
    if calls.is_empty() {
        return false;
    }
    let Some(whole) = steps[outer].model_mut() else { return false };
    let (billed, call) = (std::mem::take(&mut whole.billed), whole.call.clone());
    let tells_of_cache = whole.tells_of_cache;
    if !steps[outer].has_failed() {
        steps[outer].kind = Kind::Copy;
    }
    let is_counted =
        calls.iter().any(|&it| steps[it].model().is_some_and(|it| it.billed.usage.is_some()));
    let total = billed.usage.filter(|_| !is_counted);
    for (number, &index) in calls.iter().enumerate() {
        let Some(part) = steps[index].model_mut() else { continue };
        if part.call.model == UNKNOWN {
            part.call.model.clone_from(&call.model);
        }
        if part.is_turn && number + 1 == calls.len() && part.call.stop_reason.is_none() {
            (part.call.stop_reason, part.call.text) = (call.stop_reason.clone(), call.text.clone());
        }
        let Some(total) = total else { continue };
        (part.has_response, part.tells_of_cache) = (true, tells_of_cache);
        part.billed.usage = Some(share(total, calls.len() as u64, number as u64));
        part.billed.tier.clone_from(&billed.tier);
        part.billed.unaccounted.extend(billed.unaccounted.iter().cloned());
        let doubt = match part.is_turn {
            false => {
                Some("the tokens of several model calls, if their span has only the last one's")
            }
            true if total.prompt() > LONG_PROMPT => Some(
                "the rates for long prompts, where a span has the total of several model calls",
            ),
            true => None,
        };
        part.billed.unaccounted.extend(doubt.map(str::to_owned));
    }
    total.is_some()
}

/// Gives a call whatever another span of it says better.
fn absorb(call: &mut Model, other: Model) {
    let says = |it: &Model| (it.billed.usage.is_some(), it.tells_of_cache);
    if other.names_response_model {
        let alias = replace(&mut call.call.model, other.call.model.clone());
        call.requested.get_or_insert(alias);
    }
    call.has_response |= other.has_response;
    if says(&other) >= says(call) {
        (call.billed, call.tells_of_cache) = (other.billed, other.tells_of_cache);
    }
    call.call.stop_reason = call.call.stop_reason.take().or(other.call.stop_reason);
    call.call.first_token_ms = call.call.first_token_ms.or(other.call.first_token_ms);
    call.call.text = call.call.text.take().or(other.call.text);
}

/// The share of `total` that call `number` of `calls` gets. The shares add up to it.
fn share(total: Usage, calls: u64, number: u64) -> Usage {
    let of = |tokens: u64| tokens / calls + u64::from(number < tokens % calls);
    Usage {
        input: of(total.input),
        output: of(total.output),
        cache_read: of(total.cache_read),
        cache_write_5m: of(total.cache_write_5m),
        cache_write_1h: of(total.cache_write_1h),
        ..total
    }
}

/// Logfire ends a streamed request's span at the headers, and writes the response later as a span
/// of no length.
fn join_late_records(steps: &mut [Step]) {
    let mut waiting: Vec<usize> = Vec::new();
    for index in 0..steps.len() {
        let step = &steps[index];
        let Kind::Model(model) = &step.kind else { continue };
        if !model.has_response && !step.has_failed() {
            waiting.push(index);
        } else if let Some(&request) = waiting.last().filter(|_| step.start == step.end)
            && let Ok([request, record]) = steps.get_disjoint_mut([request, index])
            && request.origin.library == record.origin.library
            && request.model().zip(record.model()).is_some_and(|(request, record)| {
                is_same_model(&request.call.model, &record.call.model)
            })
        {
            waiting.pop();
            request.kind = Kind::Copy;
            record.start = request.start;
            record.latency_ms = Some((record.end - record.start) / 1_000_000);
            let latency_ms = record.latency_ms;
            record.model_mut().into_iter().for_each(|model| model.call.latency_ms = latency_ms);
        }
    }
}

/// A request with no response failed, if its library is one that would have recorded a response.
fn fail_unanswered(steps: &mut [Step]) {
    let answered = steps.iter().filter(|it| it.model().is_some_and(|it| it.names_response_model));
    let libraries: HashSet<_> = answered.map(|step| step.origin.library).collect();
    for step in steps {
        if let (Kind::Model(model), State::Unset) = (&step.kind, &step.state)
            && !model.has_response
            && (model.marks_no_failure || libraries.contains(&step.origin.library))
        {
            step.state = State::failed();
        }
    }
}

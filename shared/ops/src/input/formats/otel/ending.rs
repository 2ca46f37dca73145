//! How a run ended. It is completed only if nothing in its trace says otherwise.

use reservo::agent::StopReason;
use reservo::log::Status;

use super::state::State;
use super::step::{Kind, Model, Step};
use super::tree::Tree;
use crate::wire::otel::is_answer_tool;
use crate::wire::stop;

/// `None` if the spans cannot tell.
pub fn status(tree: &Tree, root: &Step) -> Option<Status> {
    // What happens inside a tool's span, a sub-agent's work included, is that tool's result.
    let is_in_tool = |index| tree.around(index).any(|(_, it)| matches!(it.kind, Kind::Tool(_)));
    let outer: Vec<_> = tree.iter().filter(|&(at, _)| !is_in_tool(at)).map(|(_, it)| it).collect();
    let requests = outer.iter().filter_map(|&step| match &step.kind {
        Kind::Model(model) => Some((step, &**model)),
        _ => None,
    });
    let last = requests.max_by_key(|(step, _)| step.end);
    let is_around_last = |step: &Step| last.is_some_and(|(last, _)| step.spans(last));
    let is_at_the_end = |step: &Step| last.is_none_or(|(last, _)| step.end >= last.end);
    let is_wrapper = |step: &Step| matches!(step.kind, Kind::Bookkeeping | Kind::Unknown);

    let deciding = outer.iter().filter(|it| it.is_agent() || is_wrapper(it) && is_around_last(it));
    let error = [root].iter().chain(deciding).find_map(|step| step.state.error());
    let named = error.and_then(|error| error.status());
    if root.origin.is_export {
        return Some(named.unwrap_or(Status::Completed));
    }
    let has_failed_request = last.is_some_and(|(last, _)| last.has_failed());
    match named {
        Some(Status::Other(_)) | None if has_failed_request => return Some(Status::ModelError),
        None if error.is_some() => return Some(Status::Other("error".to_owned())),
        Some(status) => return Some(status),
        None => {}
    }

    let at_the_end = || outer.iter().filter(|step| is_at_the_end(step));
    if at_the_end().any(|step| matches!(step.state, State::Paused)) {
        return Some(Status::Completed);
    }
    let status =
        last.map_or(Some(Status::Completed), |(step, model)| after(step, model, &outer))?;
    let is_doubtful = |step: &&Step| match step.state {
        State::Unclear(_) => !matches!(step.kind, Kind::Tool(_)),
        State::Failed(_) => is_wrapper(step),
        _ => false,
    };
    (status != Status::Completed || !at_the_end().any(is_doubtful)).then_some(status)
}

/// How a run with no error ended, by its `last` request and the tools that followed.
fn after(last: &Step, model: &Model, outer: &[&Step]) -> Option<Status> {
    if !model.has_response {
        return None;
    }
    // `FinishReason.STOP` and `tool-calls` are frameworks' spellings.
    let reason = model.call.stop_reason.as_deref().and_then(|reason| reason.rsplit('.').next());
    let reason = reason.map(|reason| reason.replace('-', "_"));
    let asks_for_tools =
        match reason.as_deref().map(|it| (stop::meaning(it, false), stop::status(it))) {
            Some((StopReason::ToolUse, _)) => true,
            Some((_, Status::Other(_))) => return None,
            Some((_, status)) => return Some(status),
            None => false,
        };

    let mut tools = outer
        .iter()
        .filter_map(|step| {
            let Kind::Tool(call) = &step.kind else { return None };
            let follows = step.start >= last.start && (asks_for_tools || step.end > last.end);
            follows.then(|| is_answer_tool(&call.0.tool) && !step.has_failed())
        })
        .peekable();
    let has_run_tools = tools.peek().is_some();
    let agents = || outer.iter().filter(|step| step.is_agent());
    let would_have_raised =
        agents().any(|it| matches!(it.kind, Kind::Agent { marks_every_failure: true, .. }));
    if would_have_raised || tools.any(|is_answer| is_answer) {
        return Some(Status::Completed);
    }
    let is_loop = agents().next().is_some();
    if !has_run_tools {
        // A request alone has done its part. An agent may have taken the call as its answer, or
        // stopped at a limit.
        return (!asks_for_tools || !is_loop).then_some(Status::Completed);
    }
    // No model read the results. An agent that says it succeeded may have returned one directly.
    let is_cut_short = (asks_for_tools || model.marks_no_failure)
        && is_loop
        && agents().all(|it| matches!(it.state, State::Unset));
    is_cut_short.then(|| Status::Other("no_answer".to_owned()))
}

//! The five questions about a run, and whether it did its task.

use std::collections::BTreeMap;

use reservo::cost::{Bill, Cost, PriceList};
use reservo::log::{EventKind, LoggedCall, Trail};
use reservo::outcome::Outcome;
use reservo::signals::{Ending, RunSignals, Signals};

use crate::views::words::{self, count, number};

/// How many of a run's tools are named in order. The steps have them all.
const TOOLS_NAMED: usize = 30;

/// Each question with its answer, and the caveats on those.
pub fn of(
    trail: &Trail,
    bill: &Bill,
    prices: &PriceList,
) -> (Vec<(&'static str, String)>, Vec<String>) {
    let signals = Signals::of(&trail.events, prices.clone());
    let Some(run) = signals.run(&trail.run_id) else { return Default::default() };
    let calls = trail.calls();
    let answers = vec![
        ("How many steps?", steps(trail, run)),
        ("Which tools?", tools_in_order(&calls)),
        ("Did anything fail?", failures(run, &signals, &calls)),
        ("What did it cost?", cost(&signals, bill)),
        ("How long did it take?", time(trail, run)),
        ("Was the task done?", outcome(run)),
    ];
    let repeated = (run.starts > 1).then(|| {
        format!("This id started {} times, so these are the steps of several runs.", run.starts)
    });
    (answers, repeated.into_iter().collect())
}

fn steps(trail: &Trail, run: &RunSignals) -> String {
    let (model, tool) = (count(run.model_calls, "model call"), count(run.tool_calls, "tool call"));
    format!("{}, with {model} and {tool}", number(trail.steps() as u64))
}

fn tools_in_order(calls: &[LoggedCall<'_>]) -> String {
    let mut streaks = calls.chunk_by(|a, b| a.tool == b.tool);
    let named = streaks.by_ref().take(TOOLS_NAMED).map(|streak| match streak.len() {
        1 => words::name(streak[0].tool),
        times => format!("{} ×{times}", words::name(streak[0].tool)),
    });
    let named = named.collect::<Vec<_>>().join(" → ");
    match streaks.flatten().count() {
        0 if calls.is_empty() => "none".to_owned(),
        0 => named,
        more => format!("{named} → {}", count(more as u64, "more call")),
    }
}

fn failures(run: &RunSignals, signals: &Signals, calls: &[LoggedCall<'_>]) -> String {
    let mut failures = Vec::new();
    match run.ending() {
        Ending::Failed(status) => {
            failures.push(format!("the run ended in {}", words::name(status)))
        }
        Ending::Unfinished => failures.push("the run never finished".to_owned()),
        Ending::Completed | Ending::Unrecorded => {}
    }
    if run.tool_errors > 0 {
        let failing = signals.tools().iter().filter(|(_, tool)| tool.errors > 0);
        let by_tool = words::list(failing.map(|(name, _)| words::name(name)), 5);
        let of_all = count(run.tool_calls, "tool call");
        failures.push(format!("{} of {of_all} ({by_tool})", number(run.tool_errors)));
    }
    let retries =
        signals.model_retries() + signals.tools().values().map(|it| it.retries).sum::<u64>();
    if retries > 0 {
        failures.push(count(retries, "retry"));
    }

    let mut answer =
        if failures.is_empty() { "no".to_owned() } else { format!("yes: {}", failures.join("; ")) };
    let unanswered = calls.iter().filter(|call| call.result.is_none());
    let unanswered = words::list(unanswered.map(|call| words::name(call.tool)), 3);
    if !unanswered.is_empty() {
        answer += &format!("; no result is on record for {unanswered}");
    }
    match run.ending() {
        Ending::Completed if !failures.is_empty() => answer + "; the run itself completed",
        Ending::Unrecorded => answer + "; how the run ended is not recorded",
        _ => answer,
    }
}

fn cost(signals: &Signals, bill: &Bill) -> String {
    let Some(usage) = signals.usage() else { return "unknown: no tokens are on record".to_owned() };
    let mut answer = format!("{} for {}", words::cost(signals.cost()), words::tokens(usage));
    let unpriced = signals.models().iter().filter(|(_, model)| model.unpriced);
    let unpriced = words::list(unpriced.map(|(id, _)| words::name(id)), 3);
    if !unpriced.is_empty() {
        answer += &format!("; no price for tokens of {unpriced}");
    }
    let mut by_tool = BTreeMap::<&str, Cost>::new();
    for share in &bill.results {
        *by_tool.entry(&share.tool).or_default() += share.cost;
    }
    if let Some((tool, cost)) = by_tool.into_iter().max_by_key(|(_, cost)| cost.at_least())
        && cost.at_least().picodollars() > 0
    {
        let (tool, cost) = (words::name(tool), words::cost(cost));
        answer += &format!("; the results of {tool} cost most to read, {cost}");
    }
    answer
}

fn time(trail: &Trail, run: &RunSignals) -> String {
    let times = || trail.events.iter().filter_map(|event| event.ts).map(|at| at.as_millisecond());
    let logged = times().max().zip(times().min()).map(|(last, first)| last.abs_diff(first));
    let whole = match (run.latency_ms, logged) {
        (Some(ms), _) => words::duration(ms),
        (None, Some(ms @ 1..)) => {
            format!("{} from its first event to its last", words::duration(ms))
        }
        (None, _) => "not recorded".to_owned(),
    };
    let sum = |of: fn(&EventKind) -> Option<u64>| {
        trail.events.iter().filter_map(|event| of(&event.kind)).reduce(u64::saturating_add)
    };
    let parts = [
        (
            sum(|kind| if let EventKind::ModelCall(it) = kind { it.latency_ms } else { None }),
            "in the model",
        ),
        (
            sum(|kind| if let EventKind::ToolResult(it) = kind { it.latency_ms } else { None }),
            "in tools",
        ),
        (
            sum(|kind| if let EventKind::Retry(it) = kind { Some(it.wait_ms) } else { None }),
            "of that waiting to retry",
        ),
    ];
    let busy = parts[..2].iter().filter_map(|&(ms, _)| ms).fold(0, u64::saturating_add);
    // A tenth over is more than the rounding of each latency explains.
    let overlaps = run.latency_ms.or(logged).is_some_and(|ms| ms > 0 && busy / 11 > ms / 10);
    let parts =
        parts.into_iter().filter_map(|(ms, what)| Some(format!("{} {what}", words::duration(ms?))));
    match parts.collect::<Vec<_>>() {
        parts if parts.is_empty() => whole,
        parts if overlaps => format!("{whole}; {}, as calls overlap", parts.join(", ")),
        parts => format!("{whole}; {}", parts.join(", ")),
    }
}

fn outcome(run: &RunSignals) -> String {
    let Some(judgement) = run.judgement() else { return "unknown: nobody checked".to_owned() };
    let code = judgement.code.as_ref().map(|code| format!(" ({})", words::name(code)));
    match judgement.outcome {
        Outcome::TaskSucceeded => "yes, verified".to_owned(),
        Outcome::SemanticReviewRequired => "unknown: it waits for a review".to_owned(),
        Outcome::TaskNotSucceeded => format!("no{}", code.unwrap_or_default()),
    }
}

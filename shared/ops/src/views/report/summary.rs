//! The words that the text and the page have in common.

use reservo::log::{Circuit, ErrorKind};
use reservo::outcome::{Tally, Trials};

use crate::analysis::{Percentiles, Reason, Report, Retries, Run, Tool};
use crate::words::{self, UNKNOWN, count, number};

/// What to say when there are no problems. It claims no more than the input shows.
pub const NOTHING_FOUND: &str = "No failure is on record.";

/// How many runs there were, when, and in what format.
pub fn scope(report: &Report<'_>) -> String {
    let runs = count(report.runs.count, "run");
    let period = report.runs.period.map(|(from, to)| format!(", {}", words::period(from, to)));
    format!("{runs}{} ({})", period.unwrap_or_default(), report.coverage.formats.join(", "))
}

/// The runs that are neither a success nor a failure yet.
pub fn unsettled(outcomes: &Tally) -> Option<String> {
    let runs = [(outcomes.in_review, "in review"), (outcomes.unchecked, "unchecked")];
    join(runs.map(|(runs, state)| (runs > 0).then(|| format!("{} {state}", number(runs)))), ", ")
}

/// pass^k for the first few k, which tell the most.
pub fn pass_hat_k(report: &Report<'_>) -> impl Iterator<Item = (u64, String)> {
    let max_k = report.trials.as_ref().map_or(0, Trials::max_k);
    let shown = if max_k <= 4 { [1, 2, 3, 4] } else { [1, 2, 4, max_k.min(8)] };
    let chance = |k| words::between(report.pass_hat_k(k).map(|it| it.map(|it| format!("{it:.3}"))));
    shown.into_iter().filter(move |&k| k <= max_k).map(move |k| (k, chance(k)))
}

/// What retries and breakers did, if they did anything.
pub fn resilience(report: &Report<'_>) -> Option<String> {
    let of_tools = report.tools.iter().filter_map(|tool| tool.retries).reduce(|sum, more| {
        Retries { count: sum.count + more.count, wait_ms: sum.wait_ms.saturating_add(more.wait_ms) }
    });
    let changes = [("opened", Circuit::Open), ("closed", Circuit::Closed)].map(|(did, state)| {
        match report.tools.iter().filter_map(|tool| tool.breaker_changes?.get(&state)).sum() {
            0 => None,
            1 => Some(format!("{did} once")),
            times => Some(format!("{did} {}", count(times, "time"))),
        }
    });
    let refused = report.tool_errors_by_kind.get(&ErrorKind::CircuitOpen);
    let parts = [
        retries(of_tools, "tool retry"),
        retries(report.model_retries, "model retry"),
        join(changes, ", ").map(|changes| format!("breakers {changes}")),
        refused.map(|&calls| format!("{} refused", count(calls, "call"))),
    ];
    join(parts, "; ")
}

/// `2 retries waited 300ms`, if there were any.
pub fn retries(retries: Option<Retries>, noun: &str) -> Option<String> {
    let retries = retries.filter(|retries| retries.count > 0)?;
    Some(format!("{} waited {}", count(retries.count, noun), words::duration(retries.wait_ms)))
}

fn join(parts: impl IntoIterator<Item = Option<String>>, separator: &str) -> Option<String> {
    parts.into_iter().flatten().reduce(|text, part| text + separator + &part)
}

/// A tool's errors and their rate, for a table.
pub fn error_cells(tool: &Tool<'_>) -> [String; 2] {
    tool.errors
        .map_or([UNKNOWN; 2].map(Into::into), |it| [number(it.seen.count), words::percent(it)])
}

pub fn latency_cells(latency: Option<Percentiles>) -> [String; 3] {
    latency.map_or([UNKNOWN; 3].map(Into::into), |it| it.map(words::duration))
}

pub fn reason_label(reason: Reason) -> &'static str {
    match reason {
        Reason::InOutage => "In outage",
        Reason::Failed => "Failed",
        Reason::NotSucceeded => "Not done",
        Reason::MostToolErrors => "Most errors",
        Reason::Costliest => "Costliest",
        Reason::Slowest => "Slowest",
    }
}

/// The figure that earned `run` its place.
pub fn reason_figure(reason: Reason, run: &Run<'_>) -> Option<String> {
    match reason {
        Reason::Failed => run.status.as_ref().map(words::name),
        // It met an outage of the model.
        Reason::InOutage if run.tool_errors.is_none_or(|errors| errors.count == 0) => {
            run.status.as_ref().map(words::name)
        }
        Reason::NotSucceeded => run.outcome_code.map(words::name),
        Reason::InOutage | Reason::MostToolErrors => {
            run.tool_errors.map(|it| format!("{} of {}", number(it.count), count(it.total, "call")))
        }
        Reason::Costliest => run.cost.map(words::cost),
        Reason::Slowest => run.latency_ms.map(words::duration),
    }
}

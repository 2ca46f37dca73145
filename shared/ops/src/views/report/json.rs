//! The report for programs. docs/command.md lists every key; within a version, keys are only added.

use std::collections::BTreeMap;
use std::fmt::Display;

use reservo::cost::{Cost, Usage};
use reservo::log::ErrorKind;
use reservo::signals::{Ending, Latencies, ModelSignals, ToolSignals};
use serde_json::{Value, json};

use super::outage::Outage;
use super::runs::{Reason, Run};
use super::summary::percentiles;
use super::{Report, retries_are_known, timeline};
use crate::text;
use crate::views::words;

const VERSION: u64 = 1;

pub fn render(report: &Report<'_>) -> String {
    let sections = [totals(report), rates_and_costs(report), where_to_look(report)];
    let whole: Value = sections.into_iter().flat_map(entries).collect();
    escape_controls(&format!("{whole:#}\n"))
}

/// JSON lets a string hold some codes that a terminal obeys. Escaped, they mean the same.
fn escape_controls(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for letter in json.chars() {
        if letter != '\n' && text::is_control(letter) {
            escaped += &format!("\\u{:04x}", u32::from(letter));
        } else {
            escaped.push(letter);
        }
    }
    escaped
}

fn totals(report: &Report<'_>) -> Value {
    let Report { folded, signals, runs, .. } = report;
    let endings = runs.endings.as_ref();
    let tool_failures = signals.tool_failure_rate();
    json!({
        "version": VERSION,
        "runs": signals.run_count(),
        "runs_failed": endings.map(|endings| endings.failed()),
        "runs_unfinished": endings.map(|endings| endings.unfinished),
        "model_calls": signals.model_calls(),
        "tool_calls": tool_failures.total,
        "tool_errors": report.sees_results().then_some(tool_failures.count),
        "tokens": signals.usage().map(tokens),
        "cost_usd": exact(signals.cost()),
        "unpriced_models": report.unpriced_models().collect::<Vec<_>>(),
        "run_latency_ms": latency(&report.run_latencies),
        "tools": object(signals.tools().iter().map(|(name, it)| (name, tool(report, it)))),
        "pass_hat_k": (report.trials.max_k() > 0).then(|| object((1..).zip(report.trials.curve()))),
        "skipped_lines": folded.skipped_lines,
    })
}

fn rates_and_costs(report: &Report<'_>) -> Value {
    let Report { signals, runs, outcomes, .. } = report;
    let endings = runs.endings.as_ref();
    let cost = signals.cost();
    let kinds = signals.tools().values().flat_map(|tool| &tool.errors_by_kind);
    let mut errors_by_kind = BTreeMap::<ErrorKind, u64>::new();
    kinds.for_each(|(&kind, errors)| *errors_by_kind.entry(kind).or_default() += errors);
    let logs_retries =
        signals.model_retries() > 0 || signals.tools().values().any(retries_are_known);
    json!({
        "run_error_rate": signals.run_error_rate().value(),
        "runs_failed_by_status": endings.map(|it| object(it.failed_by_status.clone())),
        "tool_error_rate": signals.tool_failure_rate().value().filter(|_| report.sees_results()),
        "tool_errors_by_kind": object(errors_by_kind),
        "tool_calls_without_result": report.calls_without_result(),
        "outcomes": (outcomes.checked() > 0).then(|| json!({
            "task_succeeded": outcomes.succeeded,
            "semantic_review_required": outcomes.in_review,
            "task_not_succeeded": outcomes.not_succeeded,
            "unchecked": outcomes.unchecked,
            "not_succeeded_by_code": runs.not_succeeded_by_code,
            "not_succeeded_without_tool_error": runs.not_succeeded_without_tool_error,
        })),
        "funnel": {
            "started": signals.run_count(),
            "completed": endings.map(|endings| endings.completed),
            "valid": runs.valid.filter(|_| outcomes.checked() > 0),
            "verified": (outcomes.checked() > 0).then_some(outcomes.succeeded),
        },
        "success_rate": outcomes.success_rate().value(),
        "tasks": Some(report.trials.tasks()).filter(|&tasks| tasks > 0),
        "cost_usd_at_least": at_least(cost),
        "cost_per_run_usd": signals.cost_per_run().and_then(exact),
        "cost_per_success_usd": cost.per(outcomes.succeeded).and_then(exact),
        "prices": signals.prices().name(),
        "tokens_estimated": signals.usage().map(|usage| usage.estimated),
        "model_calls_without_usage": report.calls_without_usage(),
        "model_retries": logs_retries.then(|| signals.model_retries()),
        "model_retry_wait_ms": logs_retries.then(|| signals.model_retry_wait_ms()),
        "models": object(signals.models().iter().map(|(id, it)| (id, model(it)))),
    })
}

fn where_to_look(report: &Report<'_>) -> Value {
    let runs = &report.runs;
    let named = runs.named().map(|(reason, runs)| {
        (key(reason), Value::from_iter(runs.into_iter().map(|named| run(report, named))))
    });
    let by_hour = timeline::buckets(report.signals, 3600, ..).into_iter().map(|(hour, bucket)| {
        let is_priced = report.signals.model_calls() > 0;
        json!({
            "hour": words::at_second(hour),
            "runs": bucket.runs,
            "run_errors": (bucket.ends_recorded > 0).then_some(bucket.run_errors),
            "tool_calls": bucket.tool_calls,
            "tool_errors": report.sees_results().then_some(bucket.tool_errors),
            "cost_usd": exact(bucket.cost).filter(|_| is_priced),
        })
    });
    json!({
        "first_run_at": runs.period.map(|(first, _)| first),
        "last_run_at": runs.period.map(|(_, last)| last),
        "outages": runs.period.map(|_| Value::from_iter(report.outages.iter().map(outage))),
        "worst_runs": object(named),
        "by_hour": runs.period.map(|_| Value::from_iter(by_hour)),
        "repeated_run_ids": runs.repeated_ids,
        "formats": report.folded.formats,
        "notes": report.caveats(),
    })
}

fn tool(report: &Report<'_>, tool: &ToolSignals) -> Value {
    let [p50, p95, p99] = percentiles(&tool.latencies);
    let logs_changes = tool.attempts.is_some() || !tool.breaker_changes.is_empty();
    json!({
        "calls": tool.calls,
        "errors": report.sees_results().then_some(tool.errors),
        "p50_ms": p50,
        "p95_ms": p95,
        "p99_ms": p99,
        "errors_by_kind": object(tool.errors_by_kind.clone()),
        "attempts": tool.attempts,
        "retries": retries_are_known(tool).then_some(tool.retries),
        "retry_wait_ms": retries_are_known(tool).then_some(tool.retry_wait_ms),
        "breaker_changes": logs_changes.then(|| object(tool.breaker_changes.clone())),
    })
}

fn model(model: &ModelSignals) -> Value {
    json!({
        "calls": model.calls,
        "tokens": model.usage.map(tokens),
        "cost_usd": exact(model.cost),
        "latency_ms": latency(&model.latencies),
    })
}

fn outage(outage: &Outage<'_>) -> Value {
    let Outage { tool, from, to, errors, confirmed } = outage;
    json!({"tool": tool, "from": from, "to": to, "errors": errors, "confirmed": confirmed})
}

fn run(report: &Report<'_>, (id, run): Run<'_>) -> Value {
    let status = match run.ending() {
        Ending::Completed => Some("completed".to_owned()),
        Ending::Failed(status) => Some(status.to_string()),
        Ending::Unfinished => Some("unfinished".to_owned()),
        Ending::Unrecorded => None,
    };
    json!({
        "run_id": id,
        "started_at": run.started_at,
        "status": status,
        "outcome": run.outcome(),
        "tool_errors": report.sees_results().then_some(run.tool_errors),
        "cost_usd": exact(run.cost).filter(|_| run.model_calls > 0),
        "latency_ms": run.latency_ms,
    })
}

fn key(reason: Reason) -> &'static str {
    match reason {
        Reason::InOutage => "in_outage",
        Reason::Failed => "failed",
        Reason::NotSucceeded => "not_succeeded",
        Reason::MostToolErrors => "most_tool_errors",
        Reason::Costliest => "costliest",
        Reason::Slowest => "slowest",
    }
}

fn tokens(usage: Usage) -> Value {
    json!({
        "input": usage.input,
        "output": usage.output,
        "cache_read": usage.cache_read,
        "cache_write": usage.cache_write(),
    })
}

fn latency(latencies: &Latencies) -> Value {
    let [p50, p95, p99] = percentiles(latencies);
    json!({"p50": p50, "p95": p95, "p99": p99})
}

fn exact(cost: Cost) -> Option<String> {
    cost.exact().map(|amount| amount.decimal())
}

fn at_least(cost: Cost) -> Option<String> {
    (cost != Cost::UNKNOWN).then(|| cost.at_least().decimal())
}

fn object<K: Display, V: Into<Value>>(entries: impl IntoIterator<Item = (K, V)>) -> Value {
    entries.into_iter().map(|(key, value)| (key.to_string(), value)).collect()
}

fn entries(section: Value) -> serde_json::Map<String, Value> {
    match section {
        Value::Object(entries) => entries,
        _ => serde_json::Map::new(),
    }
}

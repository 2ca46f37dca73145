//! One run, step by step.

mod answers;
mod pick;
pub mod text;

use reservo::cost::{Bill, Cost, PriceList, ResultShare, Usage};
use reservo::log::{Circuit, EventKind, ModelCall, Status, ToolResult, Trail};
use reservo::outcome::Outcome;
use serde::Serialize;

pub use self::pick::pick;
use super::words::{self, count};

/// A run in words, for the terminal and for the page.
#[derive(Serialize)]
pub struct Trace {
    pub run_id: String,
    /// When it started, and its task.
    pub about: Vec<String>,
    /// Whole, if it was logged.
    pub question: Option<String>,
    pub entries: Vec<Entry>,
    /// The five questions and the outcome, each with its answer.
    pub answers: Vec<(&'static str, String)>,
    pub caveats: Vec<String>,
}

/// One event.
#[derive(Default, Serialize)]
pub struct Entry {
    /// The number of the step that it opens. A step is a message of the history.
    pub step: Option<usize>,
    /// The time since the run started.
    pub at: Option<String>,
    pub kind: &'static str,
    pub text: String,
    /// The arguments or the result, if they were logged.
    pub content: Option<String>,
    pub tone: Tone,
}

#[derive(Default, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    #[default]
    Plain,
    Warning,
    Bad,
}

impl Trace {
    /// Arguments and results are cut at `content_limit` characters.
    pub fn new(trail: &Trail, prices: &PriceList, content_limit: usize) -> Self {
        let bill = Bill::of_run(&trail.events, prices);
        let started_at = trail.events.iter().filter_map(|event| event.ts).min();
        let task = trail.started().and_then(|started| started.task_id.as_ref());
        let about = [
            started_at.map(|at| format!("started {}", words::moment(at))),
            task.map(|task| format!("task {}", words::name(task))),
        ];

        let mut shares = bill.results.iter();
        let mut steps = Steps::default();
        let mut entries = Vec::new();
        for event in &trail.events {
            let Some(mut entry) = describe(&event.kind, prices, &mut shares) else { continue };
            entry.step = steps.opened_by(&event.kind);
            entry.at = event.ts.zip(started_at).map(|(at, start)| {
                format!(
                    "+{}",
                    words::duration(at.as_millisecond().abs_diff(start.as_millisecond()))
                )
            });
            entry.content = entry.content.map(|content| crate::text::clip(&content, content_limit));
            entries.push(entry);
        }

        let (answers, caveats) = answers::of(trail, &bill, prices);
        Self {
            run_id: trail.run_id.clone(),
            about: about.into_iter().flatten().collect(),
            question: trail.started().and_then(|started| started.question.clone()),
            entries,
            answers,
            caveats,
        }
    }
}

/// Numbers the steps that [`Trail::steps`] counts, from 0.
#[derive(Default)]
struct Steps {
    opened: usize,
    started: bool,
    turn_answered: bool,
}

impl Steps {
    fn opened_by(&mut self, kind: &EventKind) -> Option<usize> {
        match kind {
            EventKind::RunStarted(_) if !self.started => self.started = true,
            EventKind::ModelCall(_) => self.turn_answered = false,
            EventKind::ToolResult(_) if !self.turn_answered => self.turn_answered = true,
            _ => return None,
        }
        self.opened += 1;
        Some(self.opened - 1)
    }
}

fn describe<'a>(
    kind: &EventKind,
    prices: &PriceList,
    shares: &mut impl Iterator<Item = &'a ResultShare>,
) -> Option<Entry> {
    let entry = |kind, tone, text| Entry { kind, tone, text, ..Entry::default() };
    let bad_if = |bad| if bad { Tone::Bad } else { Tone::Plain };
    let not_done = |outcome| outcome == Some(Outcome::TaskNotSucceeded);
    Some(match kind {
        EventKind::RunStarted(_) => entry("start", Tone::Plain, "the question".to_owned()),
        EventKind::ModelCall(call) => entry("model", Tone::Plain, model_call(call, prices)),
        EventKind::ExtraUsage(extra) => {
            let call = ModelCall::new(&extra.model).usage(extra.usage);
            entry("billed", Tone::Plain, model_call(&call, prices))
        }
        EventKind::ToolUse(request) => Entry {
            content: request.input.as_ref().map(ToString::to_string),
            ..entry("call", Tone::Plain, request.tool.clone())
        },
        EventKind::ToolResult(result) => {
            let kind = if result.is_error { "ERROR" } else { "result" };
            let text = tool_result(result, shares.next());
            Entry { content: result.content.clone(), ..entry(kind, bad_if(result.is_error), text) }
        }
        EventKind::Retry(retry) => {
            let (of, wait) =
                (retry.tool.as_deref().unwrap_or("model"), words::duration(retry.wait_ms));
            let text = format!(
                "{of}: attempt {} failed ({}), waits {wait}",
                retry.attempt, retry.error_kind
            );
            entry("retry", Tone::Warning, text)
        }
        EventKind::BreakerChanged(change) => {
            let tone = if change.to == Circuit::Open { Tone::Bad } else { Tone::Warning };
            entry("breaker", tone, format!("{}: {} → {}", change.tool, change.from, change.to))
        }
        EventKind::RunFinished(end) => {
            let outcome = end.outcome.map(|outcome| format!(", {outcome}")).unwrap_or_default();
            let tone = bad_if(end.status != Status::Completed || not_done(end.outcome));
            entry("end", tone, format!("{}{outcome}", end.status))
        }
        EventKind::RunJudged(judged) => {
            entry("judged", bad_if(not_done(Some(judged.outcome))), judged.outcome.to_string())
        }
        _ => return None,
    })
}

fn model_call(call: &ModelCall, prices: &PriceList) -> String {
    let cost = prices.cost(&call.model, call.usage.as_ref());
    // That tokens are estimated is said once, with the run's cost.
    let tokens = call.usage.map(|usage| words::tokens(Usage { estimated: false, ..usage }));
    let facts = [
        tokens,
        (cost != Cost::UNKNOWN).then(|| words::cost(cost)),
        call.latency_ms.map(words::duration),
        call.stop_reason.clone().filter(|reason| !matches!(&**reason, "tool_use" | "tool_calls")),
    ];
    with_facts(&call.model, facts)
}

fn tool_result(result: &ToolResult, share: Option<&ResultShare>) -> String {
    let attempts =
        result.attempts.filter(|&attempts| attempts != 1).map(|attempts| match attempts {
            0 => "not run".to_owned(),
            _ => count(attempts.into(), "attempt"),
        });
    let cost = share.filter(|share| share.reads > 0).and_then(|share| {
        let tokens = count(share.tokens.filter(|&tokens| tokens > 0)?, "token");
        let cost = (share.cost != Cost::UNKNOWN).then(|| format!(" = {}", words::cost(share.cost)));
        Some(format!("~{tokens} read {}×{}", share.reads, cost.unwrap_or_default()))
    });
    let kind = result.error_kind.filter(|_| result.is_error).map(|kind| kind.to_string());
    with_facts(&result.tool, [kind, attempts, result.latency_ms.map(words::duration), cost])
}

fn with_facts(subject: &str, facts: [Option<String>; 4]) -> String {
    let facts: Vec<_> = facts.into_iter().flatten().collect();
    if facts.is_empty() { subject.to_owned() } else { format!("{subject}: {}", facts.join(", ")) }
}

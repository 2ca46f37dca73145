//! The report as one page. It has no script and loads nothing, so it can be mailed or archived.

mod chart;
mod worst;

use anyhow::Context;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, context};
use reservo::cost::Cost;
use reservo::signals::{Rate, ToolSignals};
use serde::Serialize;

use super::findings::NOTHING_FOUND;
use super::summary::percentiles;
use super::{Report, named_errors};
use crate::input::Input;
use crate::text;
use crate::views::words::{self, UNKNOWN, count, number};

/// One of the four signals.
#[derive(Serialize)]
struct Card {
    title: &'static str,
    /// `None` if it is not on record.
    figure: Option<String>,
    detail: String,
}

#[derive(Serialize)]
struct Stage {
    name: &'static str,
    runs: String,
    share: String,
    width: String,
}

#[derive(Serialize)]
struct Row {
    name: String,
    remarks: Vec<String>,
    cells: Vec<String>,
    alarming: bool,
}

/// The page. `traces_from` is read again for the steps of the worst runs; without it, the page
/// only names them, and holds nothing that anyone said.
pub fn render(report: &Report<'_>, traces_from: Option<&Input>) -> anyhow::Result<String> {
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.add_template("page.css", include_str!("page.css"))?;
    // The name's ending is what makes the engine escape every value.
    templates.add_template("page.html", include_str!("page.html"))?;

    let page = templates.get_template("page.html")?.render(context! {
        scope => report.scope(),
        findings => Serde(report.findings()),
        nothing_found => NOTHING_FOUND,
        cards => Serde(cards(report)),
        timelines => Serde(chart::timelines(report)),
        has_times => report.runs.period.is_some(),
        funnel => Serde(funnel(report)),
        outcome_facts => Serde(outcome_facts(report)),
        tools => Serde(tools(report)),
        resilience => report.resilience(),
        models => Serde(models(report)),
        worst_runs => Serde(worst::runs(report, traces_from)?),
        caveats => report.caveats(),
        prices => report.signals.prices().name(),
    });
    // Markup is escaped by now. Control codes are not, and the page may be printed to a terminal.
    let page = page.context("cannot fill in the page")?;
    Ok(page.split('\n').map(|line| text::escape_controls(line) + "\n").collect())
}

fn cards(report: &Report<'_>) -> [Card; 4] {
    let signals = report.signals;
    let rate = |title, rate: Rate, of, otherwise: &str| match rate.total {
        0 => Card { title, figure: None, detail: otherwise.to_owned() },
        total => {
            let detail = format!("{} of {}", number(rate.count), count(total, of));
            Card { title, figure: Some(rate.percent()), detail }
        }
    };
    let per_run = signals.cost_per_run().filter(|_| signals.cost() != Cost::UNKNOWN);
    let [p50, p95, p99] = percentiles(&report.run_latencies).map(|ms| ms.map(words::duration));
    [
        rate("Run errors", signals.run_error_rate(), "run", "how runs end is not recorded"),
        if report.sees_results() {
            rate("Tool failures", signals.tool_failure_rate(), "call", "no tool was called")
        } else {
            rate("Tool failures", Rate::default(), "call", "results are not recorded")
        },
        Card {
            title: "Cost per run",
            figure: per_run.map(words::cost),
            detail: match (per_run, signals.usage()) {
                (Some(_), _) => format!("{} in all", words::cost(signals.cost())),
                (None, Some(_)) => "the tokens have no price".to_owned(),
                (None, None) => "tokens are not recorded".to_owned(),
            },
        },
        Card {
            title: "Run latency, p95",
            figure: p95,
            detail: match p50.zip(p99) {
                Some((p50, p99)) => format!("p50 {p50}, p99 {p99}"),
                None => "not recorded".to_owned(),
            },
        },
    ]
}

/// Empty if no run was checked.
fn funnel(report: &Report<'_>) -> Vec<Stage> {
    let stages = report.funnel().into_iter().filter(|_| report.outcomes.checked() > 0);
    let stage = |(name, runs)| {
        let share = Rate::new(runs, report.signals.run_count());
        let width = chart::percent(share.count as f64, share.total as f64);
        Stage { name, runs: number(runs), share: share.percent(), width }
    };
    stages.map(stage).collect()
}

fn outcome_facts(report: &Report<'_>) -> Vec<(String, String)> {
    let per_success = report.signals.cost().per(report.outcomes.succeeded);
    let mut facts = Vec::new();
    facts
        .extend(per_success.map(|cost| ("Cost per successful task".to_owned(), words::cost(cost))));
    for (k, chance) in report.pass_hat_k() {
        let meaning =
            if k == 1 { "one try succeeds".to_owned() } else { format!("{k} tries all succeed") };
        facts.push((format!("pass^{k}: {meaning}"), format!("{chance:.3}")));
    }
    facts.extend(report.unsettled().map(|runs| ("Not settled".to_owned(), runs)));
    facts
}

fn tools(report: &Report<'_>) -> Vec<Row> {
    let row = |(name, tool): (&str, &ToolSignals)| {
        let counts = [number(tool.calls)].into_iter().chain(report.error_cells(tool));
        let latencies = percentiles(&tool.latencies).map(words::latency);
        Row {
            name: name.to_owned(),
            remarks: tool_remarks(tool),
            cells: counts.chain(latencies).collect(),
            alarming: report.was_down(name),
        }
    };
    report.tools().into_iter().map(row).collect()
}

fn tool_remarks(tool: &ToolSignals) -> Vec<String> {
    let changes =
        tool.breaker_changes.iter().map(|(state, times)| format!("{state} ×{}", number(*times)));
    let remarks = [
        named_errors(tool).map(|kinds| format!("Errors: {}", words::breakdown(kinds, usize::MAX))),
        tool.attempts
            .filter(|&it| it != tool.calls)
            .map(|it| format!("Reached {}", count(it, "time"))),
        (tool.retries > 0).then(|| {
            format!(
                "{} waited {}",
                count(tool.retries, "retry"),
                words::duration(tool.retry_wait_ms)
            )
        }),
        (changes.len() > 0).then(|| format!("Breaker: {}", words::list(changes, usize::MAX))),
    ];
    remarks.into_iter().flatten().collect()
}

fn models(report: &Report<'_>) -> Vec<Row> {
    let rows = report.models().into_iter().map(|(id, model)| {
        let cost =
            if model.cost == Cost::UNKNOWN { UNKNOWN.to_owned() } else { words::cost(model.cost) };
        let latencies = percentiles(&model.latencies).map(words::latency);
        Row {
            name: id.clone(),
            remarks: model
                .usage
                .map(|it| format!("Tokens: {}", words::tokens(it)))
                .into_iter()
                .collect(),
            cells: [number(model.calls), cost].into_iter().chain(latencies).collect(),
            alarming: false,
        }
    });
    rows.collect()
}

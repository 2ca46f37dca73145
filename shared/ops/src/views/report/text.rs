//! The report for a terminal: one screen, with the worst thing first.

use comfy_table::{CellAlignment, Table, presets};
use reservo::cost::Cost;
use reservo::signals::{Rate, ToolSignals};
use textwrap::core::display_width;

use super::Report;
use super::findings::NOTHING_FOUND;
use super::runs::{Reason, Run};
use super::summary::percentiles;
use crate::text::escape_controls;
use crate::views::screen::{BAD, FAINT, PLAIN, STRONG, Screen, WARNING, WIDTH};
use crate::views::words::{self, count, number};

/// The height to aim for. First the table of tools gives way, then the details of lesser findings.
const HEIGHT: usize = 30;
const FEWEST_TOOL_ROWS: usize = 3;
const LABEL_WIDTH: usize = 13;

/// `trace_command` is what shows one of these runs, but for its id.
pub fn render(report: &Report<'_>, trace_command: &str) -> String {
    let full = screen(report, trace_command, usize::MAX);
    if full.height() <= HEIGHT { full } else { screen(report, trace_command, 1) }.to_string()
}

/// Only the first `detailed` findings may take a second line.
fn screen(report: &Report<'_>, trace_command: &str, detailed: usize) -> Screen {
    let mut screen = Screen::default();
    screen.hang(PLAIN, "", &report.scope());
    findings(report, detailed, &mut screen);
    screen.blank();
    signals(report, &mut screen);

    let mut below = Screen::default();
    below.blank();
    named_runs(report, trace_command, &mut below);
    below.hang(FAINT, &label("Prices"), report.signals.prices().name());
    for caveat in report.caveats() {
        below.hang(WARNING, "Note: ", &caveat);
    }

    if !report.signals.tools().is_empty() {
        screen.blank();
        let room = HEIGHT.saturating_sub(screen.height() + 1 + below.height());
        tools(report, room.max(FEWEST_TOOL_ROWS), &mut screen);
    }
    screen.append(below);
    screen
}

fn label(text: &str) -> String {
    format!("{text:LABEL_WIDTH$}")
}

fn findings(report: &Report<'_>, detailed: usize, screen: &mut Screen) {
    let findings = report.findings();
    if findings.is_empty() {
        screen.line(STRONG, NOTHING_FOUND);
    }
    for (rank, finding) in findings.into_iter().enumerate() {
        let colon = if finding.detail.is_empty() { "" } else { ": " };
        let style = if finding.serious { BAD } else { WARNING };
        let when = finding.when.map(|when| format!(", {when}")).unwrap_or_default();
        let headline = finding.headline + &when;
        let sentence = format!("{headline}{colon}{}", finding.detail);
        if display_width(&sentence) + 2 <= WIDTH || colon.is_empty() {
            screen.hang(style, "! ", &sentence);
        } else {
            screen.hang(style, "! ", &headline);
            if rank < detailed {
                screen.hang(style, "  ", &finding.detail);
            }
        }
    }
}

fn signals(report: &Report<'_>, screen: &mut Screen) {
    let signals = report.signals;
    let rate_or = |rate: Rate, otherwise: &str| match rate.total {
        0 => otherwise.to_owned(),
        _ => words::rate(rate),
    };
    let errors = format!(
        "runs {}, tool calls {}",
        rate_or(signals.run_error_rate(), "not recorded"),
        if report.sees_results() {
            rate_or(signals.tool_failure_rate(), "none made")
        } else {
            "not recorded".to_owned()
        },
    );
    let tokens = signals.usage().map_or("not recorded".to_owned(), words::tokens);
    let rows = [
        ("Errors", Some(errors)),
        ("Outcomes", Some(outcomes(report))),
        ("pass^k", pass_hat_k(report)),
        ("Cost", Some(cost(report))),
        ("Models", models(report)),
        ("Tokens", Some(tokens)),
        ("Run latency", Some(latency(report))),
        ("Resilience", report.resilience()),
    ];
    for (name, text) in rows {
        if let Some(text) = text {
            screen.hang(PLAIN, &label(name), &text);
        }
    }
}

fn outcomes(report: &Report<'_>) -> String {
    if report.outcomes.checked() == 0 {
        return "not checked: nothing says whether a task was done".to_owned();
    }
    let mut funnel = report.funnel();
    // A line has no room for a stage at which no run was lost.
    funnel.dedup_by(|&mut (stage, runs), &mut (_, before)| stage == "valid" && runs == before);
    let stages = funnel.into_iter().skip(1);
    let stages: Vec<_> = stages.map(|(stage, runs)| format!("{} {stage}", number(runs))).collect();
    let unsettled = report.unsettled().map(|runs| format!("; {runs}")).unwrap_or_default();
    format!("{} ({}){unsettled}", stages.join(" > "), report.outcomes.success_rate().percent())
}

fn pass_hat_k(report: &Report<'_>) -> Option<String> {
    let chances = report.pass_hat_k().into_iter().map(|(k, chance)| format!("k={k} {chance:.3}"));
    let chances: Vec<_> = chances.collect();
    let tasks = count(report.trials.tasks() as u64, "task");
    (!chances.is_empty()).then(|| format!("{} over {tasks}", chances.join(", ")))
}

fn cost(report: &Report<'_>) -> String {
    let total = report.signals.cost();
    let shares =
        [(report.signals.run_count(), "run"), (report.outcomes.succeeded, "successful task")];
    let mut text = words::cost(total);
    for (among, each) in shares {
        if let Some(share) = total.per(among).filter(|_| total != Cost::UNKNOWN) {
            text += &format!(", {} a {each}", words::cost(share));
        }
    }
    text
}

/// The calls, and the models that cost most.
fn models(report: &Report<'_>) -> Option<String> {
    let models = report.models();
    let named = models.iter().map(|&(id, model)| match model.cost {
        cost if cost == Cost::UNKNOWN || models.len() == 1 => words::name(id),
        cost => format!("{} ({})", words::name(id), words::cost(cost)),
    });
    let calls = count(report.signals.model_calls(), "call");
    (!models.is_empty()).then(|| format!("{calls} to {}", words::list(named, 1)))
}

fn latency(report: &Report<'_>) -> String {
    match percentiles(&report.run_latencies).map(|ms| ms.map(words::duration)) {
        [Some(p50), Some(p95), Some(p99)] => format!("p50 {p50}, p95 {p95}, p99 {p99}"),
        _ => "not recorded".to_owned(),
    }
}

fn tools(report: &Report<'_>, rows: usize, screen: &mut Screen) {
    let tools = report.tools();
    let (shown, rest) = tools.split_at(if tools.len() > rows { rows - 1 } else { tools.len() });
    let with_attempts = shown.iter().any(|(_, tool)| tool.attempts.is_some());
    let with_latency = shown.iter().any(|(_, tool)| tool.latencies.count() > 0);
    let columns = |cells: [String; 7]| {
        let wanted = [true, with_attempts, true, true, with_latency, with_latency, with_latency];
        cells.into_iter().zip(wanted).filter_map(|(cell, wanted)| wanted.then_some(cell))
    };

    let mut figures = Table::new();
    figures.load_style(presets::NOTHING);
    figures.add_row(columns(
        ["Calls", "Attempts", "Errors", "Rate", "p50", "p95", "p99"].map(Into::into),
    ));
    figures.add_rows(shown.iter().map(|(_, tool)| columns(cells(report, tool))));
    for column in figures.column_iter_mut() {
        column.set_padding((2, 0)).set_cell_alignment(CellAlignment::Right);
    }

    // The names get the room that the figures leave.
    let names: Vec<_> =
        ["Tool"].into_iter().chain(shown.iter().map(|it| it.0)).map(escape_controls).collect();
    let room = WIDTH.saturating_sub(figures.lines().next().map_or(0, |line| line.len()));
    let width = names.iter().map(|name| display_width(name)).max().unwrap_or(0).min(room);
    for (row, (name, figures)) in names.iter().zip(figures.lines()).enumerate() {
        screen.line(if row == 0 { STRONG } else { PLAIN }, &(fit(name, width) + &figures));
    }
    if !rest.is_empty() {
        let rate: Rate = rest.iter().map(|(_, tool)| tool.failure_rate()).sum();
        let (tools, calls) = (count(rest.len() as u64, "more tool"), count(rate.total, "call"));
        let errors = report.sees_results().then(|| format!(", {}", count(rate.count, "error")));
        let errors = errors.unwrap_or_default();
        screen.line(FAINT, &format!("… {tools}: {calls}{errors} (all are in --format html)"));
    }
}

fn cells(report: &Report<'_>, tool: &ToolSignals) -> [String; 7] {
    let [p50, p95, p99] = percentiles(&tool.latencies).map(words::latency);
    let attempts = tool.attempts.map_or(words::UNKNOWN.to_owned(), number);
    let [errors, rate] = report.error_cells(tool);
    [number(tool.calls), attempts, errors, rate, p50, p95, p99]
}

/// `name` in exactly `width` columns. A long one loses its start, which tools often share.
fn fit(name: &str, width: usize) -> String {
    let mut shown = name.to_owned();
    if display_width(name) > width {
        let tails = name.char_indices().rev().map(|(start, _)| &name[start..]);
        let tail = tails.take_while(|tail| display_width(tail) < width).last();
        shown = format!("…{}", tail.unwrap_or_default());
    }
    let padding = width.saturating_sub(display_width(&shown));
    shown + &" ".repeat(padding)
}

fn named_runs(report: &Report<'_>, trace_command: &str, screen: &mut Screen) {
    let mut lists: Vec<_> =
        report.runs.named().into_iter().filter(|(_, runs)| !runs.is_empty()).collect();
    // These two lists mostly name the same runs, and lines are scarce.
    if lists.iter().any(|(reason, _)| *reason == Reason::InOutage) {
        lists.retain(|(reason, _)| *reason != Reason::MostToolErrors);
    }
    for (reason, runs) in &lists {
        screen.line(PLAIN, &(label(reason.label()) + &as_many_as_fit(*reason, runs)));
    }
    if !lists.is_empty() {
        screen.line(FAINT, &format!("{}{trace_command} RUN_ID", label("To see one")));
    }
}

/// The first run always, with its id whole, so that it can be copied.
fn as_many_as_fit(reason: Reason, runs: &[Run<'_>]) -> String {
    let mut line = String::new();
    for &(id, run) in runs.iter().take(3) {
        let figure = reason.figure(run).map(|figure| format!(" ({figure})")).unwrap_or_default();
        let entry = escape_controls(&format!("{id}{figure}"));
        if line.is_empty() {
            line = entry;
        } else if LABEL_WIDTH + display_width(&line) + 2 + display_width(&entry) <= WIDTH {
            line = format!("{line}  {entry}");
        } else {
            break;
        }
    }
    line
}

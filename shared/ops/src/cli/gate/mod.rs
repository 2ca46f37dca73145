//! `reservo gate`.

mod against;
mod canary;
mod values;

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, ensure};
use indexmap::IndexSet;
use reservo::cost::Money;
use reservo::gate::{Decision, Gate, RuleResult, RuleStatus};
use serde_json::{Value, json};

use self::against::Against;
use self::canary::Canary;
use super::read::{self, Settle};
use super::values::{Format, rate};
use crate::analysis::Coverage;
use crate::input::{Extra, Folded, Input, Options};
use crate::{prices, terminal, views};
use reservo::text;

const EXAMPLES: &str = "\
A RATE is written 5% or 0.05. Exit 0 if every rule holds, 1 if not, 2 for bad usage or input.
No data, or a figure that is not known, never passes. A damaged line counts against every rule.

Examples:
  reservo gate new.jsonl --min-runs 200 --min-success-rate 85% --max-p95 8s
  reservo gate new.jsonl --baseline main.jsonl
  reservo gate all.jsonl --where version=v8 --baseline-where version=v7
  reservo gate all.jsonl --canary version=v8 --canary-share 10%
  reservo gate all.jsonl --since 1h --settle 2m --max-run-error-rate 2%";

const IN_BASELINE: &str = "in the baseline: ";

/// Hold runs to limits, a baseline or a canary test, and exit 1 if they fall short
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The runs to judge: logs or transcripts, as files, folders, .gz, or - for stdin
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// How to write the decision
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    #[command(flatten)]
    settle: Settle,

    #[command(flatten)]
    prices: prices::Choice,

    #[command(flatten)]
    limits: Limits,

    #[command(flatten)]
    against: Against,

    #[command(flatten)]
    canary: Canary,

    #[command(flatten)]
    input: Options,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Limits")]
struct Limits {
    /// Ask for at least this many runs. Without it, limits judge however few there are
    #[arg(long, value_name = "N")]
    min_runs: Option<u64>,

    /// Verified successes, out of all runs
    #[arg(long, value_name = "RATE", value_parser = rate)]
    min_success_rate: Option<f64>,

    /// pass^k, the chance that a task succeeds K times out of K: 3=70%. Repeat it for several
    #[arg(long, value_name = "K=RATE", value_parser = values::k_and_rate)]
    min_pass_k: Vec<(u64, f64)>,

    /// Runs that failed or never finished
    #[arg(long, value_name = "RATE", value_parser = rate)]
    max_run_error_rate: Option<f64>,

    /// Tool calls that failed: 5% of all, or book_room=1% of one tool's. Repeat it for several
    #[arg(long, value_name = "[TOOL=]RATE", value_parser = values::tool_and_rate)]
    max_tool_failure_rate: Vec<(Option<String>, f64)>,

    /// The 95th percentile of the runs' latency: 800ms, 2.5s
    #[arg(long, value_name = "TIME", value_parser = values::latency)]
    max_p95: Option<u64>,

    /// The mean cost of a run, in dollars
    #[arg(long, value_name = "USD")]
    max_cost_per_run: Option<Money>,

    /// The cost of all runs over the verified successes, in dollars
    #[arg(long, value_name = "USD")]
    max_cost_per_success: Option<Money>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(
        args.limits != Limits::default() || args.against.is_given() || args.canary.is_given(),
        "a gate needs a rule: give a limit such as --min-success-rate 85%, or --baseline PATH, or --canary K=V"
    );
    let has_stdin = |paths: &[PathBuf]| paths.iter().any(|path| path.as_os_str() == "-");
    ensure!(
        !(has_stdin(&args.paths) && has_stdin(&args.against.baseline)),
        "stdin cannot be both the runs and their baseline: give one of them as a file"
    );

    let (runs, baseline) = args.sides()?;
    let sides = [&runs].into_iter().chain(&baseline);
    let notes: IndexSet<_> =
        sides.flat_map(|side| Vec::from_iter(Coverage::of(side).notes())).collect();
    notes.iter().for_each(|note| terminal::eprint("note", note));

    let mut gate = args.limits.gate();
    if let Some(baseline) = &baseline {
        gate = args.against.add_to(gate, &baseline.signals);
    }
    let (canary, unit) = args.canary.compare(&runs.signals)?.unzip();
    let unit = unit.flatten();
    if let Some(canary) = &canary {
        gate = gate.no_harm_from(canary);
    }
    let decision = gate.check(&runs.signals);

    terminal::print(match args.format {
        Format::Text => {
            let arms = canary.as_ref().map(|canary| views::canary::text(canary, unit));
            as_text(&decision, &runs, baseline.as_ref(), &arms.unwrap_or_default())
        }
        Format::Json => {
            let mut json = as_json(&decision, &runs, baseline.as_ref());
            json["canary"] = canary.as_ref().map(|canary| views::canary::json(canary, unit)).into();
            views::json::escape(format!("{json:#}\n"))
        }
    })?;
    // The process is about to end, which frees a million runs far faster than dropping each.
    std::mem::forget((runs, baseline));
    Ok(if decision.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Args {
    /// The runs to judge, and their baseline.
    fn sides(&self) -> anyhow::Result<(Folded, Option<Folded>)> {
        let prices = Arc::new(self.prices.load()?);
        let options = self.settle.apply_to(&self.input)?;
        let fold = |input: &Input| read::fold(input, prices.clone(), &Extra::Nothing);
        let mut input = Input::open(&self.paths, &options)?;
        if !self.against.is_given() {
            return Ok((fold(&input)?, None));
        }
        let mut of_baseline = self.against.input(&input, &options)?;
        if !self.against.selects() {
            // One side's file may lie in the other side's folder.
            input = input.without_files_of(&of_baseline);
            of_baseline = of_baseline.without_files_of(&input);
        }
        let mut runs = fold(&input)?;
        let mut baseline = fold(&of_baseline).context("the baseline")?;
        if self.against.baseline.is_empty() {
            // A run on both sides would make them look alike.
            let ids = runs.signals.runs().map(|(id, _)| id);
            let shared: HashSet<_> =
                ids.filter(|id| baseline.signals.run(id).is_some()).map(str::to_owned).collect();
            let has_others = |side: &Folded| side.signals.runs().len() > shared.len();
            ensure!(
                has_others(&runs) || has_others(&baseline),
                "the runs and their baseline are the same runs: tell them apart with --where, \
                 --since or --until"
            );
            if !shared.is_empty() && has_others(&runs) {
                runs = fold(&input.without(shared))?;
            } else if !shared.is_empty() {
                baseline = fold(&of_baseline.without(shared))?;
            }
            // The same files have the same damage, which counts once.
            (baseline.skipped_lines, baseline.warnings) = (0, Vec::new());
        }
        Ok((runs, Some(baseline)))
    }
}

/// The lines and files of both sides that were not read. A decision is often kept without stderr.
fn warnings(runs: &Folded, baseline: Option<&Folded>) -> Vec<String> {
    let of_baseline = baseline.into_iter().flat_map(|baseline| &baseline.warnings);
    let all =
        runs.warnings.iter().cloned().chain(of_baseline.map(|it| format!("{IN_BASELINE}{it}")));
    all.map(|warning| text::escape_controls(&warning)).collect()
}

impl Limits {
    fn gate<'a>(&self) -> Gate<'a> {
        let mut gate = Gate::new();
        if let Some(runs) = self.min_runs {
            gate = gate.min_runs(runs);
        }
        if let Some(rate) = self.min_success_rate {
            gate = gate.min_success_rate(rate);
        }
        for &(k, rate) in &self.min_pass_k {
            gate = gate.min_pass_hat_k(k, rate);
        }
        if let Some(rate) = self.max_run_error_rate {
            gate = gate.max_run_error_rate(rate);
        }
        for (tool, rate) in &self.max_tool_failure_rate {
            gate = match tool {
                Some(tool) => gate.max_failure_rate_of(tool, *rate),
                None => gate.max_tool_failure_rate(*rate),
            };
        }
        if let Some(ms) = self.max_p95 {
            gate = gate.max_p95_ms(ms);
        }
        if let Some(cost) = self.max_cost_per_run {
            gate = gate.max_cost_per_run(cost);
        }
        if let Some(cost) = self.max_cost_per_success {
            gate = gate.max_cost_per_success(cost);
        }
        gate
    }
}

fn as_text(decision: &Decision, runs: &Folded, baseline: Option<&Folded>, arms: &str) -> String {
    let size = |folded: &Folded| match folded.skipped_lines {
        0 => folded.signals.run_count().to_string(),
        skipped => format!("{} (damaged lines skipped: {skipped})", folded.signals.run_count()),
    };
    let against = baseline.map(|baseline| format!(", and in the baseline {}", size(baseline)));
    let warnings: String =
        warnings(runs, baseline).iter().map(|it| format!("Warning: {it}\n")).collect();
    // A reason may quote the name of a file, or of a block that was not understood.
    let mut decision = decision.clone();
    decision.results.iter_mut().for_each(|it| it.reason = text::escape_controls(&it.reason));
    format!(
        "Runs: {}{}\nPrices: {}\n{arms}{warnings}\n{decision}\n",
        size(runs),
        against.unwrap_or_default(),
        text::escape_controls(runs.signals.prices().name())
    )
}

fn as_json(decision: &Decision, runs: &Folded, baseline: Option<&Folded>) -> Value {
    let rule = |result: &RuleResult| {
        let status = match result.status {
            RuleStatus::Held => "held",
            RuleStatus::Broken => "broken",
            RuleStatus::TooFew => "too_few",
            _ => "unknown",
        };
        let figure = values::name_of(&result.figure);
        json!({"figure": figure, "standing": status, "reason": result.reason})
    };
    json!({
        "version": 1,
        "passed": decision.passed(),
        "runs": runs.signals.run_count(),
        "baseline_runs": baseline.map(|baseline| baseline.signals.run_count()),
        "skipped_lines": runs.skipped_lines + baseline.map_or(0, |baseline| baseline.skipped_lines),
        "warnings": warnings(runs, baseline),
        "prices": runs.signals.prices().name(),
        "rules": decision.results.iter().map(rule).collect::<Value>(),
        "not_compared": decision.not_compared.iter().map(values::name_of).collect::<Value>(),
    })
}

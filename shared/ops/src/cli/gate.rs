//! `reservo gate`.

mod values;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, ensure};
use reservo::cost::{Money, PriceList};
use reservo::gate::{Decision, Figure, Gate, Ruling, Standing, Tolerance};
use reservo::signals::Signals;
use serde_json::{Value, json};

use super::values::Format;
use crate::analysis::Coverage;
use crate::input::{Folded, Input, Options};
use crate::{prices, terminal, text};

const EXAMPLES: &str = "\
A RATE is written 5% or 0.05. Exit 0 if every rule holds, 1 if not, 2 for bad usage or input.
No data, or a figure that is not known, never passes.

Examples:
  reservo gate new.jsonl --min-runs 200 --min-success-rate 85% --max-p95 8s
  reservo gate new.jsonl --baseline main.jsonl";

const IN_BASELINE: &str = "in the baseline: ";

/// Hold runs to limits, or to a baseline, and exit 1 if they fall short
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
    prices: prices::Choice,

    #[command(flatten)]
    limits: Limits,

    #[command(flatten)]
    against: Against,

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
    #[arg(long, value_name = "RATE", value_parser = values::rate)]
    min_success_rate: Option<f64>,

    /// pass^k, the chance that a task succeeds K times out of K: 3=70%. Repeat it for several
    #[arg(long, value_name = "K=RATE", value_parser = values::k_and_rate)]
    min_pass_k: Vec<(u64, f64)>,

    /// Runs that failed or never finished
    #[arg(long, value_name = "RATE", value_parser = values::rate)]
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

#[derive(clap::Args)]
#[command(next_help_heading = "Against a baseline")]
struct Against {
    /// Runs to be no worse than, beyond sampling noise. Repeat it for several files.
    /// --since and --until do not apply to them
    #[arg(long, value_name = "PATH")]
    baseline: Vec<PathBuf>,

    /// Compare only these, not every figure on record: success-rate, run-error-rate,
    /// tool-failure-rate[=TOOL], p95, cost-per-run, cost-per-success, pass-k=K, runs
    #[arg(long, value_name = "FIGURE", value_delimiter = ',', requires = "baseline")]
    #[arg(value_parser = values::figure)]
    compare: Vec<Figure>,

    /// How many percentage points worse a rate may be, beyond the noise [default: 1]
    #[arg(long, value_name = "N", requires = "baseline", value_parser = values::hundredths)]
    tolerance_points: Option<f64>,

    /// How many percent higher cost and p95 may be, beyond the noise [default: 10]
    #[arg(long, value_name = "N", requires = "baseline", value_parser = values::hundredths)]
    tolerance_percent: Option<f64>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(
        args.limits != Limits::default() || !args.against.baseline.is_empty(),
        "a gate needs a rule: give a limit such as --min-success-rate 85%, or --baseline PATH"
    );
    let has_stdin = |paths: &[PathBuf]| paths.iter().any(|path| path.as_os_str() == "-");
    ensure!(
        !(has_stdin(&args.paths) && has_stdin(&args.against.baseline)),
        "stdin cannot be both the runs and their baseline: give one of them as a file"
    );

    let prices = Arc::new(args.prices.load()?);
    let runs = read(&args.paths, &args.input, &prices)?;
    let baseline = args.against.read(&args.input, &prices).context("the baseline")?;

    let mut gate = with_doubts(args.limits.gate(), &runs, "");
    if let Some(baseline) = &baseline {
        gate = with_doubts(args.against.add_to(gate, &baseline.signals), baseline, IN_BASELINE);
    }
    let decision = gate.check(&runs.signals);

    terminal::print(match args.format {
        Format::Text => as_text(&decision, &runs, baseline.as_ref()),
        Format::Json => format!("{:#}\n", as_json(&decision, &runs, baseline.as_ref())),
    })?;
    Ok(if decision.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn read(paths: &[PathBuf], options: &Options, prices: &Arc<PriceList>) -> anyhow::Result<Folded> {
    let folded = super::read::fold(&Input::open(paths, options)?, prices.clone())?;
    Coverage::of(&folded).notes().for_each(|note| terminal::eprint("note", note));
    // Runs that share an id are counted as one, so one's success could hide another's failure.
    let shared = folded.signals.runs().filter(|(_, run)| run.starts > 1).map(|(id, _)| id).min();
    if let Some(id) = shared {
        anyhow::bail!("several runs have the id {id:?}, and would count as one: give each its own");
    }
    Ok(folded)
}

/// Keeps `gate` from passing on any figure that a gap in one side could change.
fn with_doubts<'a>(mut gate: Gate<'a>, side: &Folded, prefix: &str) -> Gate<'a> {
    for (doubt, reason) in Coverage::of(side).doubts() {
        gate = gate.doubt(doubt, format!("{prefix}{}", text::escape_controls(reason)));
    }
    gate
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

impl Against {
    fn read(&self, options: &Options, prices: &Arc<PriceList>) -> anyhow::Result<Option<Folded>> {
        // A baseline is older than the runs, so their window would leave nothing of it.
        let options = Options { since: None, until: None, ..options.clone() };
        (!self.baseline.is_empty()).then(|| read(&self.baseline, &options, prices)).transpose()
    }

    fn add_to<'a>(&self, gate: Gate<'a>, baseline: &'a Signals) -> Gate<'a> {
        let gate = gate.tolerance(Tolerance {
            absolute: self.tolerance_points.unwrap_or(Tolerance::default().absolute),
            relative: self.tolerance_percent.unwrap_or(Tolerance::default().relative),
        });
        if self.compare.is_empty() {
            return gate.no_worse_than(baseline);
        }
        self.compare.iter().cloned().fold(gate, |gate, figure| gate.no_worse_in(figure, baseline))
    }
}

fn as_text(decision: &Decision, runs: &Folded, baseline: Option<&Folded>) -> String {
    let size = |folded: &Folded| match folded.skipped_lines {
        0 => folded.signals.run_count().to_string(),
        skipped => format!("{} (damaged lines skipped: {skipped})", folded.signals.run_count()),
    };
    let against = baseline.map(|baseline| format!(", and in the baseline {}", size(baseline)));
    let warnings: String =
        warnings(runs, baseline).iter().map(|it| format!("Warning: {it}\n")).collect();
    format!(
        "Runs: {}{}\nPrices: {}\n{warnings}\n{decision}\n",
        size(runs),
        against.unwrap_or_default(),
        text::escape_controls(runs.signals.prices().name())
    )
}

fn as_json(decision: &Decision, runs: &Folded, baseline: Option<&Folded>) -> Value {
    let rule = |ruling: &Ruling| {
        let standing = match ruling.standing {
            Standing::Held => "held",
            Standing::Broken => "broken",
            Standing::TooFew => "too_few",
            _ => "unknown",
        };
        let figure = values::name_of(&ruling.figure);
        json!({"figure": figure, "standing": standing, "reason": ruling.reason})
    };
    json!({
        "version": 1,
        "passed": decision.passed(),
        "runs": runs.signals.run_count(),
        "baseline_runs": baseline.map(|baseline| baseline.signals.run_count()),
        "skipped_lines": runs.skipped_lines + baseline.map_or(0, |baseline| baseline.skipped_lines),
        "warnings": warnings(runs, baseline),
        "prices": runs.signals.prices().name(),
        "rules": decision.rulings.iter().map(rule).collect::<Value>(),
        "not_compared": decision.not_compared.iter().map(values::name_of).collect::<Value>(),
    })
}

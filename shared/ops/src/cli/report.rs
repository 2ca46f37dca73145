//! `reservo report`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::values::DEFAULT_LOG;
use crate::analysis::{Coverage, Report, Trace};
use crate::input::{self, Input};
use crate::views::report::{html, json, text};
use crate::{prices, terminal};

/// Show the errors, cost, latency and outcomes in logs or transcripts, the worst thing first
#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, .gz files, or - for stdin
    #[arg(value_name = "PATH", default_value = DEFAULT_LOG)]
    paths: Vec<PathBuf>,

    /// How to write the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Leave the traces out of the HTML page, and with them every question, argument and result
    #[arg(long)]
    no_traces: bool,

    #[command(flatten)]
    prices: prices::Choice,

    #[command(flatten)]
    input: input::Options,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// One screen
    #[default]
    Text,
    /// Every figure, for programs
    Json,
    /// One page that needs no network, with charts and the worst runs' traces
    Html,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let prices = args.prices.load()?;
    let input = Input::open(&args.paths, &args.input)?;
    let folded = super::read::fold(&input, prices.into())?;
    let coverage = Coverage::of(&folded);
    let report = Report::new(&folded.signals, &coverage);
    terminal::print(match args.format {
        Format::Text => text::render(&report, &trace_command(&args.paths)),
        Format::Json => json::render(&report),
        Format::Html => {
            let ids = if args.no_traces { Vec::new() } else { html::traced_runs(&report) };
            let trails =
                if ids.is_empty() { Vec::new() } else { input.trails(&|id| ids.contains(&id))? };
            let traces = trails.iter().map(|trail| Trace::new(trail, folded.signals.prices()));
            html::render(&report, &traces.collect::<Vec<_>>())?
        }
    })?;
    // The process is about to end, which frees a million runs far faster than dropping each.
    std::mem::forget(folded);
    Ok(ExitCode::SUCCESS)
}

/// The command that traces a run of this report, but for its id. A path is spelt out only if it is
/// short, and needs no quotes in any shell.
fn trace_command(paths: &[PathBuf]) -> String {
    let is_plain = |path: &&str| {
        path.len() <= 45 && path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c))
    };
    let shown = match paths {
        [path] => path.to_str().filter(is_plain).unwrap_or("PATH"),
        _ => "PATH...",
    };
    format!("reservo trace {shown}")
}

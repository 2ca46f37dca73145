//! `reservo trace`.

use std::borrow::Cow;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;

use super::pick::pick;
use super::values::DEFAULT_LOG;
use crate::analysis::{Coverage, Trace};
use crate::input::{self, Extra, Input};
use crate::views::trace::{Detail, error_lines, lines, text};
use crate::{prices, terminal};

/// Show one run step by step: its tools, what failed, what it cost and how long it took
#[derive(clap::Args)]
#[command(override_usage = "reservo trace [OPTIONS] [PATH]...\n       \
                            reservo trace [OPTIONS] <PATH>... <RUN_ID>")]
pub struct Args {
    /// Files, folders, .gz files, or - for stdin; then a run's id, or the start of one.
    /// With no id, the last run
    #[arg(value_name = "PATH", default_value = DEFAULT_LOG)]
    paths_then_id: Vec<PathBuf>,

    /// Show messages, replies, arguments and results whole
    #[arg(long)]
    full: bool,

    /// Show only the steps that failed
    #[arg(long)]
    errors: bool,

    #[command(flatten)]
    prices: prices::Choice,

    #[command(flatten)]
    input: input::Options,
}

/// The characters of an argument or a result that are shown without `--full`.
const CONTENT_LIMIT: usize = 160;

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (paths, id) = paths_and_id(&args.paths_then_id)?;
    let prices = args.prices.load()?;
    let input = Input::open(paths, &args.input)?;
    let folded = super::read::fold(&input, prices.into(), &Extra::Nothing)?;
    let trail = pick(&input, &folded.signals, id.as_deref())?;
    let coverage = Coverage::of(&folded);
    let mut trace = Trace::new(&trail, folded.signals.prices(), &coverage);
    trace.notes.extend(coverage.notes());
    let detail = if args.full { Detail::Full } else { Detail::Clipped(CONTENT_LIMIT) };
    let lines = if args.errors { error_lines(&trace, detail) } else { lines(&trace, detail) };
    terminal::print(text::render(&trace, &lines))?;
    Ok(ExitCode::SUCCESS)
}

/// The last of several arguments is the id, unless it is one more path, as in `trace *.jsonl`.
fn paths_and_id(args: &[PathBuf]) -> anyhow::Result<(&[PathBuf], Option<Cow<'_, str>>)> {
    let Some((last, before)) = args.split_last() else { return Ok((args, None)) };
    let is_folder = last.is_dir() && last.to_string_lossy().contains(std::path::is_separator);
    let is_path =
        last.as_os_str() == "-" || (last.extension().is_some() && last.is_file()) || is_folder;
    if before.is_empty() && !is_path && last.extension().is_none() && !last.exists() {
        let last = last.display();
        bail!("there is no file {last}. If it is a run's id: reservo trace {DEFAULT_LOG} {last}");
    }
    Ok(if before.is_empty() || is_path {
        (args, None)
    } else {
        (before, Some(last.to_string_lossy()))
    })
}

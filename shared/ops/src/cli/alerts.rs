//! `reservo alerts`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{bail, ensure};
use reservo::alerts::{Objective, Rule};
use reservo::clock::{Clock, SystemClock};
use reservo::cost::PriceList;

use super::read::{self, Settle};
use super::values::{DEFAULT_LOG, Format, rate};
use crate::analysis::Alerts;
use crate::input::{Extra, Input, Options};
use crate::{terminal, views};

/// Replay a log against an objective, and exit 1 if an alert is firing at its end
///
/// With --settle or a relative --since, it also fires if the agent has stopped.
#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, .gz files, or - for stdin
    #[arg(value_name = "PATH", default_value = DEFAULT_LOG)]
    paths: Vec<PathBuf>,

    /// The share of runs that should finish and not fail their task, such as 99%
    #[arg(long, value_name = "RATE", value_parser = objective)]
    slo: Objective,

    /// The burn rates of the 1 h page, the 6 h page and the 72 h ticket
    #[arg(long, value_name = "A,B,C", default_value = "14.4,6,1", value_parser = rules)]
    burn_rates: [Rule; 3],

    /// Fire no rule on fewer failures than this in its long window
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    min_failures: u64,

    /// How to write the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    #[command(flatten)]
    settle: Settle,

    #[command(flatten)]
    input: Options,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let input = Input::open(&args.paths, &args.settle.apply_to(&args.input)?)?;
    let folded = read::fold(&input, PriceList::new("none").into(), &Extra::Traffic)?;
    let rules = args.burn_rates.map(|rule| Rule { min_failures: args.min_failures, ..rule });
    let is_live = args.settle.settle.is_some() || args.input.since.is_some_and(|it| it.is_relative);
    let now = (is_live && args.input.until.is_none()).then(|| SystemClock::new().now());
    let mut alerts = Alerts::new(&folded, args.slo, &rules, now);
    // A run that is still going may have written nothing yet.
    let patience = args.settle.settle.unwrap_or_default().max(Rule::FAST_PAGE.short);
    alerts.silence.take_if(|(_, length)| *length <= patience);
    if !alerts.is_firing() {
        ensure!(
            folded.signals.run_count() > 0,
            "no run has ended within --since, --until and --settle: widen the window, or try again later"
        );
        ensure!(
            alerts.failures.rate.total > 0,
            "no run has a time, so there is nothing to replay: give a run log or traces"
        );
        ensure!(
            !alerts.failures.is_unobserved(),
            "no run records an end or an outcome, so no failure could show: give a run log or traces"
        );
    }
    terminal::print(match args.format {
        Format::Text => views::alerts::text(&alerts),
        Format::Json => views::alerts::json(&alerts),
    })?;
    // The process is about to end, which frees a million runs far faster than dropping each.
    std::mem::forget(folded);
    match &alerts.unknown {
        _ if alerts.is_firing() => Ok(ExitCode::FAILURE),
        Some(reason) => bail!("cannot tell whether an alert is firing: {reason}"),
        None => Ok(ExitCode::SUCCESS),
    }
}

fn rules(burn_rates: &str) -> Result<[Rule; 3], &'static str> {
    let with_burn = |rule: Rule, text: &str| {
        let burn = text.trim().parse().ok().filter(|burn| (0.001..=1e6).contains(burn))?;
        Some(Rule { burn, ..rule })
    };
    let texts = <[&str; 3]>::try_from(Vec::from_iter(burn_rates.split(','))).ok();
    let rules = texts.and_then(|[fast, slow, ticket]| {
        Some([
            with_burn(Rule::FAST_PAGE, fast)?,
            with_burn(Rule::SLOW_PAGE, slow)?,
            with_burn(Rule::TICKET, ticket)?,
        ])
    });
    rules.ok_or("write three numbers from 0.001 to 1000000, such as 3,6,1")
}

fn objective(text: &str) -> anyhow::Result<Objective> {
    Ok(Objective::new(rate(text).map_err(anyhow::Error::msg)?)?)
}

//! The command line. Each subcommand has a module with its `Args` and its `run`.

mod completions;
mod report;
mod simulate;
mod trace;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::terminal;

/// See what an LLM agent costs, how slow it is, when it fails and whether it did the job.
#[derive(Parser)]
#[command(name = "reservo", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Report(report::Args),
    Trace(trace::Args),
    Simulate(simulate::Args),
    Completions(completions::Args),
}

/// The exit code for bad usage or input. A failed run or gate is [`ExitCode::FAILURE`].
const BAD_INPUT: u8 = 2;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let done = match Cli::parse().command {
        Command::Simulate(args) => simulate::run(args),
        Command::Report(args) => report::run(args),
        Command::Trace(args) => trace::run(args),
        Command::Completions(args) => completions::run(args),
    };
    done.unwrap_or_else(|error| {
        terminal::remark("error", format_args!("{error:#}"));
        ExitCode::from(BAD_INPUT)
    })
}

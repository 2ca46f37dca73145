//! `cargo xtask bench`: the benchmarks behind docs/benchmarks.md.

mod grader;

use anyhow::{Result, bail, ensure};
use console::style;

use crate::course::Course;
use crate::process::{self, Capture};
use crate::terminal::say;

enum Benchmark {
    Function(fn(&Course) -> Result<()>),
    /// `cargo bench --package PACKAGE --bench NAME`.
    Cargo(&'static str),
}

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("grader", Benchmark::Function(grader::run)),
    ("report", Benchmark::Cargo("reservo-ops")),
    ("transcripts", Benchmark::Cargo("reservo-ops")),
    ("logging", Benchmark::Cargo("reservo-ops")),
    ("breaker", Benchmark::Cargo("reservo")),
];

/// Runs the named benchmarks, or all. One that fails, say for want of its peer, stops no other.
pub fn run(course: &Course, names: &[String]) -> Result<()> {
    let known: Vec<&str> = BENCHMARKS.iter().map(|(name, _)| *name).collect();
    if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
        bail!("there is no benchmark {name:?}; there are: {}", known.join(", "));
    }
    let mut failed = Vec::new();
    for (name, benchmark) in BENCHMARKS {
        if names.is_empty() || names.iter().any(|wanted| wanted == name) {
            say!("\n{}", style(name).bold());
            if let Err(error) = benchmark.run(course, name) {
                crate::stop::check_signals()?;
                eprintln!("{error:#}");
                failed.push(*name);
            }
        }
    }
    ensure!(failed.is_empty(), "these did not finish: {}", failed.join(", "));
    Ok(())
}

impl Benchmark {
    fn run(&self, course: &Course, name: &str) -> Result<()> {
        match self {
            Self::Function(function) => function(course),
            Self::Cargo(package) => {
                let mut cargo = process::cargo();
                cargo.args(["bench", "--package", package, "--bench", name]);
                cargo.current_dir(&course.root);
                ensure!(
                    process::run_tool(cargo, Capture::Nothing)?.succeeded(),
                    "cargo bench failed"
                );
                Ok(())
            }
        }
    }
}

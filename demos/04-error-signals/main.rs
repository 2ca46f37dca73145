//! Lesson 04: two warning lights, the run error rate and the failure rate by tool.

use std::collections::BTreeMap;

use reservo::agent::{Answer, Call, Context, FnTool, RunError, ToolError, Toolbox};
use reservo::rooms::runs::{self, ScriptedRun};
use reservo::rooms::{self, MemoryBookings};
use reservo::signals::Rate;

type RunResult = Result<Answer, RunError>;

/// The first signal: runs that ended with no answer, out of all runs.
fn run_error_rate(results: &[RunResult]) -> Rate {
    Rate::of(results.iter().map(|result| result.is_err()))
}

/// The second: one tool's calls that failed, out of all its calls.
fn failure_rate(tool: &str, calls: &[Call]) -> Rate {
    Rate::of(calls.iter().filter(|call| call.tool == tool).map(|call| call.result.is_error))
}

fn main() -> anyhow::Result<()> {
    let lesson = lesson::begin!();
    let tools = rooms::tools(MemoryBookings::shared());
    let results = [
        run(&tools, runs::a(), 10),
        run(&tools, runs::b(), 10),
        run(&tools, runs::c(), 10),
        run(&tools, runs::stuck(), 2),
    ];
    let named = || ["A", "B", "C", "stuck"].into_iter().zip(&results);

    lesson.part("Four runs");
    for (name, result) in named() {
        match result {
            Ok(answer) => {
                let failed = answer.calls.iter().filter(|call| call.result.is_error).count();
                println!("{name:<6} answered  {failed} of {} calls failed", answer.calls.len());
            }
            Err(_) => println!("{name:<6} FAILED    its calls are unknown"),
        }
    }

    lesson.part("The two lights");
    print_lights(&tools, &results);

    lesson.part("Rates do not average");
    let mut by_run = BTreeMap::new();
    for (name, result) in named() {
        if let Ok(answer) = result {
            by_run.insert(name, failure_rate("get_quote", &answer.calls));
        }
    }
    for (name, rate) in &by_run {
        println!("get_quote in run {name}      {rate}");
    }
    let shares: Vec<f64> = by_run.values().filter_map(|rate| rate.value()).collect();
    let mean = shares.iter().sum::<f64>() / shares.len() as f64;
    println!("mean of the rates       {:.1}%", mean * 100.0);
    println!("sum of the counts       {}", by_run.into_values().sum::<Rate>());

    lesson.part("Five callers, while book_room is down");
    let broken = tools.replace("book_room", |real| {
        FnTool::new(real.spec().clone(), |_, _| Err(ToolError::transient("sin conexión")))
    })?;
    let results = runs::callers().map(|order| run(&broken, runs::outage(&order), 10));
    print_lights(&broken, &results);

    lesson.end();
    Ok(())
}

fn run(tools: &Toolbox, mut script: ScriptedRun, max_iterations: u32) -> RunResult {
    let agent = rooms::agent(tools.clone()).max_iterations(max_iterations);
    agent.run(&script.question, &mut script.model, &Context::simulated())
}

fn print_lights(tools: &Toolbox, results: &[RunResult]) {
    println!("run error rate    {}", run_error_rate(results));
    println!("failure rate by tool");
    // Only a run that answered has calls to give: the loss that lesson 03 showed.
    let answers = results.iter().flatten();
    let calls: Vec<Call> = answers.flat_map(|answer| answer.calls.clone()).collect();
    for spec in tools.specs() {
        println!("  {:<15} {}", spec.name, failure_rate(&spec.name, &calls));
    }
}

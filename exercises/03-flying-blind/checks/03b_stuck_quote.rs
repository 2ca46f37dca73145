use reservo::agent::{ScriptedModel, StopReason};
use reservo::notation::boolean;
use reservo::rooms::{run_reservo_agent, runs, spanish};

use super::exercise::{attempt, stuck_quote};

pub fn cases(check: &mut harness::Check) {
    check.case("four quotes, with a limit of 3", || attempted(stuck_quote(4), 3));
    check.case("each quote is for Focus pro 3h, in a turn of its own", || match run_reservo_agent(
        "Cotiza Focus pro 3h",
        &mut stuck_quote(2),
    ) {
        Ok(answer) => {
            let quotes = answer.calls.iter();
            let quotes = quotes.map(|call| format!("{} {}\n", call.tool, call.result.content));
            format!("{}steps: {}", quotes.collect::<String>(), answer.history.len())
        }
        Err(error) => format!("the run failed: {error}"),
    });
    check.case("the limit is the one that was given", || attempted(runs::a().model, 4));
    check.case("a run that ends within the limit has its history", || attempted(stuck_quote(4), 5));
    check.case("any failure gives its error, and no made-up history", || {
        attempted(ScriptedModel::new().turn(Vec::new(), StopReason::Refusal), 3)
    });
}

fn attempted(model: ScriptedModel, max_iterations: u32) -> String {
    let remains = attempt(model, max_iterations);
    let ending = match &remains.error {
        Some(error) => format!("RuntimeError capturado: {}", spanish::run_error(error)),
        None => "no error".to_owned(),
    };
    let defined = boolean(remains.history.is_some());
    let steps = remains.history.map(|history| format!("steps: {}", history.len()));
    format!(
        "{ending}\n¿'history' quedó definida en este scope? {defined}\n{}",
        steps.unwrap_or_default()
    )
}

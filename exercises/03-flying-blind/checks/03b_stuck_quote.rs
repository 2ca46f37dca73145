use reservo::agent::{ScriptedModel, StopReason};
use reservo::notation::boolean;
use reservo::rooms::{run_reservo_agent, runs, spanish, trace};
use serde_json::json;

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
    check.case("the quote is asked for `times` times, from 0 up", || {
        [0, 1, 12]
            .map(|times| format!("{times} times: {}", ending(stuck_quote(times), 20)))
            .join("\n")
    });
    check.case("the limit is the one that was given", || attempted(runs::a().model, 4));
    check.case("any limit is kept, from 0 up", || {
        [0, 1, 11, 12]
            .map(|limit| format!("11 quotes, limit {limit}: {}", ending(stuck_quote(11), limit)))
            .join("\n")
    });
    check.case("a run that ends within the limit has its history", || attempted(stuck_quote(4), 5));
    check.case("the history is the run's own, failed calls and all", || {
        let model = ScriptedModel::new().call("cancel_booking", json!({"id": 9})).say("No existe.");
        let remains = attempt(model, 2);
        // All but the question, whose words are the exercise's own.
        let turns = remains.history.as_deref().and_then(|history| history.get(1..));
        format!("error: {:?}\n{}", remains.error, trace(turns.unwrap_or_default()))
    });
    check.case("any failure gives its error, and no made-up history", || {
        let listed = || ScriptedModel::new().call("list_rooms", json!({}));
        let stopped = [
            StopReason::Refusal,
            StopReason::MaxTokens,
            StopReason::ModelContextWindowExceeded,
            StopReason::Other("pause_turn".to_owned()),
            StopReason::ToolUse,
        ]
        .map(|reason| listed().turn(Vec::new(), reason));
        let models = stopped.into_iter().chain([listed(), ScriptedModel::new()]);
        models.map(|model| ending(model, 3)).collect::<Vec<_>>().join("\n")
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

/// What remains, on one line.
fn ending(model: ScriptedModel, max_iterations: u32) -> String {
    let remains = attempt(model, max_iterations);
    format!("error {:?}, steps {:?}", remains.error, remains.history.map(|history| history.len()))
}

use reservo::agent::{Idempotency, ToolError};
use serde_json::{Value, json};

use super::exercise::{Effect, effect, is_safe_to_repeat};

pub fn cases(check: &mut harness::Check) {
    check.case("a timeout does not mean that it did not happen", || effects(&["timeout", "panic"]));
    check.case("an error before the write means that it did not", || {
        effects(&["not-sent", "no", "circuit-open", "not-sent not-sent no", ""])
    });
    check.case("a later failure does not clear an earlier doubt", || {
        effects(&["timeout not-sent", "not-sent timeout circuit-open"])
    });
    check.case("one confirmation settles it", || effects(&["ok", "timeout ok", "ok timeout"]));
    check.case("what did not happen is always safe to repeat", || safety(Effect::DidNotHappen));
    check.case(
        "an unknown outcome needs an idempotent tool, or a key that the tool honours",
        || safety(Effect::Unknown),
    );
    check.case("what happened needs the same", || safety(Effect::Happened));
}

fn effects(histories: &[&str]) -> String {
    let line = |words: &&str| {
        let attempts: Vec<_> = words.split_whitespace().map(result).collect();
        format!("[{words}]: {:?}\n", effect(&attempts))
    };
    histories.iter().map(line).collect()
}

fn safety(effect: Effect) -> String {
    let line = |tool| {
        let [with, without] = [true, false].map(|key| is_safe_to_repeat(effect, tool, key));
        format!("{tool:?}: {with} with the same key, {without} without")
    };
    [Idempotency::Always, Idempotency::WithKey, Idempotency::Undeclared].map(line).join("\n")
}

fn result(word: &str) -> Result<Value, ToolError> {
    Err(match word {
        "ok" => return Ok(json!({"confirmed": true})),
        "no" => ToolError::Business("no such room".into()),
        "not-sent" => ToolError::transient("could not connect"),
        "timeout" => ToolError::OutcomeUnknown("no reply".into()),
        "panic" => ToolError::Panic("a bug".into()),
        _ => ToolError::CircuitOpen { tool: "book_room".into(), wait: Default::default() },
    })
}

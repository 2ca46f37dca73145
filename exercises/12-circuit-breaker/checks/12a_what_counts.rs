use reservo::agent::{ToolError, Violation};
use serde_json::{Value, json};

use super::exercise::{finding, opens_at};

pub fn cases(check: &mut harness::Check) {
    check.case("the third failure in a row opens it", || opens(3, "down down down down"));
    check.case("each result shows life, failure or nothing", || {
        let words = ["ok", "no", "down", "timeout", "panic", "invalid", "out-of-time"];
        words.map(|word| format!("{word}: {:?}", finding(&result(word)))).join("\n")
    });
    check.case("a success ends the row", || {
        [opens(3, "down down ok down down"), opens(3, "down down ok down timeout panic")].join("\n")
    });
    check.case("business errors never open it: a no is a sign of life", || {
        [opens(3, "no no no no"), opens(3, "down down no down down")].join("\n")
    });
    check.case("a call that never reached the tool changes nothing", || {
        [opens(3, "down down invalid down"), opens(3, "invalid invalid invalid")].join("\n")
    });
    check.case("the threshold can be any number", || {
        [opens(1, "ok down ok down"), opens(5, "down down down down"), opens(1, "")].join("\n")
    });
}

fn opens(threshold: u32, words: &str) -> String {
    let results: Vec<_> = words.split_whitespace().map(result).collect();
    format!("threshold {threshold}, [{words}]: {:?}", opens_at(&results, threshold))
}

fn result(word: &str) -> Result<Value, ToolError> {
    Err(match word {
        "ok" => return Ok(json!({"confirmed": true})),
        "no" => ToolError::Business("no such booking".into()),
        "down" => ToolError::transient("could not connect"),
        "timeout" => ToolError::OutcomeUnknown("no reply".into()),
        "panic" => ToolError::Panic("a bug".into()),
        "invalid" => Violation::Missing { field: "hours".into() }.into(),
        _ => ToolError::OutOfTime,
    })
}

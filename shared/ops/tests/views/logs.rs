//! Logs whose figures are easy to check by hand.

use reservo::clock::Timestamp;
use serde_json::{Value, json};

/// 2026-12-22 at 21:00 UTC.
const START: i64 = 1_797_973_200;

/// Writes one run's events. Its clock moves by each latency and wait.
pub struct Run {
    id: String,
    ms: i64,
    pub events: Vec<Value>,
}

impl Run {
    pub fn start(id: &str, second: i64, fields: Value) -> Self {
        let run = Self { id: id.to_owned(), ms: (START + second) * 1000, events: Vec::new() };
        run.event("run_started", fields)
    }

    pub fn event(mut self, event: &str, fields: Value) -> Self {
        if event != "run_finished" {
            self.ms += fields["latency_ms"].as_i64().unwrap_or(0);
        }
        let ts = Timestamp::from_millisecond(self.ms).expect("a time in range");
        let mut line = json!({"v": 1, "ts": ts, "run_id": self.id, "event": event});
        for (key, value) in fields.as_object().into_iter().flatten() {
            line[key] = value.clone();
        }
        self.events.push(line);
        self
    }

    /// A call of 500 ms that costs $0.00075: 200 tokens in at $3 a million, 10 out at $15.
    pub fn model(self) -> Self {
        self.usage("claude-sonnet-4-6", json!({"input": 200, "output": 10}))
    }

    pub fn usage(self, model: &str, usage: Value) -> Self {
        self.event("model_call", json!({"model": model, "usage": usage, "latency_ms": 500}))
    }

    pub fn call(self, tool: &str, input: Value) -> Self {
        self.event("tool_use", json!({"call_id": "c", "tool": tool, "input": input}))
    }

    /// A result with these fields. It is an error if they give a kind.
    pub fn result(self, tool: &str, mut fields: Value) -> Self {
        fields["is_error"] = fields.get("error_kind").is_some().into();
        fields["call_id"] = "c".into();
        fields["tool"] = tool.into();
        self.event("tool_result", fields)
    }

    pub fn tool(self, tool: &str, result: Value) -> Self {
        self.call(tool, json!({})).result(tool, result)
    }

    pub fn finish(
        self,
        status: &str,
        latency_ms: u64,
        verdict: Option<(&str, &str)>,
    ) -> Vec<Value> {
        let (outcome, code) = verdict.unzip();
        let fields = json!({"status": status, "latency_ms": latency_ms, "outcome": outcome, "outcome_code": code});
        self.event("run_finished", fields).events
    }
}

pub const VERIFIED: Option<(&str, &str)> = Some(("task_succeeded", "VERIFIED"));
pub const MISMATCH: Option<(&str, &str)> = Some(("task_not_succeeded", "SEMANTIC_MISMATCH"));

/// Forty runs, `every` seconds apart, that are four trials of ten tasks. `book_room` is down for
/// runs 20 to 29. Run 5 is cut off, run 35 waits for a review, and run 39 never finishes.
pub fn night(every: i64) -> Vec<Value> {
    (0..40).flat_map(|number| night_run(number, number * every)).collect()
}

fn night_run(number: i64, second: i64) -> Vec<Value> {
    let question = format!("Reserva Focus para Sofía-{number:02}");
    let started = json!({"question": question, "task_id": format!("t{}", number % 10)});
    let run = Run::start(&format!("run-{number:02}"), second, started).model();
    if number == 5 {
        return run.finish("truncated", 500, Some(("task_not_succeeded", "MODEL_NOT_COMPLETED")));
    }
    let quote =
        json!({"latency_ms": 20 + number, "attempts": 1, "content": "{\"price_cents\": 2500}"});
    let run = run.tool("get_quote", quote).model().call("book_room", json!({"room": "Focus"}));
    let result = match number {
        39 => return run.events,
        20 => return first_to_meet_the_outage(run),
        21..30 => json!({"error_kind": "circuit_open", "attempts": 0, "chars": 40}),
        _ => json!({"latency_ms": 100, "attempts": 1, "chars": 40}),
    };
    let verdict = match number {
        21..30 => MISMATCH,
        35 => Some(("semantic_review_required", "SEMANTIC_EVIDENCE_MISSING")),
        _ => VERIFIED,
    };
    run.result("book_room", result).model().finish("completed", 1620 + number as u64, verdict)
}

fn first_to_meet_the_outage(run: Run) -> Vec<Value> {
    let retry = |attempt: u64| json!({"tool": "book_room", "attempt": attempt, "error_kind": "transient", "wait_ms": 100 * attempt});
    let failure = json!({"error_kind": "transient", "attempts": 3, "latency_ms": 3300, "content": "could not connect"});
    run.event("retry", retry(1))
        .event("retry", retry(2))
        .event("breaker_changed", json!({"tool": "book_room", "from": "closed", "to": "open"}))
        .result("book_room", failure)
        .model()
        .finish("completed", 4840, MISMATCH)
}

/// One good run, in which a model uses these tokens.
pub fn one_call(model: &str, usage: Value) -> Vec<Value> {
    Run::start("only", 0, json!({})).usage(model, usage).finish("completed", 500, None)
}

/// What a transcript gives: no ending, no tokens and no latency.
pub fn bare() -> Vec<Value> {
    let run = Run::start("chat", 0, json!({"end_unrecorded": true}));
    run.event("model_call", json!({"model": "gpt-4o"})).tool("search", json!({})).events
}

/// Runs that fail, with `text` in every field that a view shows.
pub fn every_field_holds(text: &str) -> Vec<Value> {
    let run = |number: i64| {
        Run::start(&format!("{text}{number}"), number, json!({"question": text, "task_id": text}))
            .event(
                "model_call",
                json!({"model": text, "stop_reason": text, "usage": {"input": 1, "output": 1}}),
            )
            .call(text, json!({text: text}))
            .event(
                "retry",
                json!({"tool": text, "attempt": 1, "error_kind": "timeout", "wait_ms": 1}),
            )
            .event("breaker_changed", json!({"tool": text, "from": "closed", "to": "open"}))
            .result(text, json!({"error_kind": "timeout", "latency_ms": 5, "content": text}))
            .finish(text, 9, Some(("task_not_succeeded", text)))
    };
    (0..5).flat_map(run).collect()
}

use std::time::Duration;

use reservo::agent::{Answer, Block, Message, ScriptedModel, ToolError, ToolResult, ToolUse};
use reservo::cost::Price;
use reservo::rooms::runs::{self, ScriptedRun};
use serde_json::json;

use super::exercise::{estimate_tokens, latency_ms};

pub fn cases(check: &mut harness::Check) {
    check.case("run B", || {
        let answer = run(runs::b());
        let estimate = estimate_tokens(&answer.history);
        let price = Price::course();
        let cost = price.input.of(estimate.input as u64) + price.output.of(estimate.output as u64);
        format!(
            "{}\ncosto  : {} centavos\n{}",
            tokens(&answer.history),
            cost.whole_cents(),
            latency(&answer)
        )
    });
    check.case("an accented letter is one character, not two bytes", || {
        let model = ScriptedModel::new().say("Sí: él reservó aquí, pagó y volverá mañana.");
        tokens(&run(ScriptedRun::new("¿Qué salón pidió Íñigo Núñez?", model)).history)
    });
    check.case("a tool's result is counted in characters too", || {
        let content = "Íñigo Núñez ya reservó aquí el miércoles".to_owned();
        let result = ToolResult { tool_use_id: "toolu_01".to_owned(), content, is_error: true };
        tokens(&[Message::user(vec![Block::ToolResult(result)])])
    });
    check.case("a tool's input is measured as `dumps` writes it", || {
        let order = json!({"room": "Focus", "tier": "pro", "hours": 1, "member": "Íñigo Núñez"});
        let model = ScriptedModel::new().call("book_room", order).say("Listo.");
        tokens(&run(ScriptedRun::new("Reserva", model)).history)
    });
    check.case("a side is added up before it is divided", || {
        let exchange =
            [Message::user(vec![Block::text("¿Y?")]), Message::assistant(vec![Block::text("Ya.")])];
        tokens(&[exchange.clone(), exchange.clone(), exchange].concat())
    });
    check.case("a rejected call adds no latency", || latency(&run(runs::c())));
    check.case("a call that ran and failed adds its latency", || {
        let model = ScriptedModel::new().call("cancel_booking", json!({"id": 9})).say("No existe.");
        latency(&run(ScriptedRun::new("Cancela la reserva 9", model)))
    });
    check.case("spaces and emoji are characters like any other", || {
        let text = "    Hola🙂🙂🙂🙂\n\n\n\n";
        let content = text.to_owned();
        let result = ToolResult { tool_use_id: "toolu_01".to_owned(), content, is_error: false };
        let line = |(name, block)| format!("{name}, {}", tokens(&[Message::user(vec![block])]));
        [("in a text", Block::text(text)), ("in a result", Block::ToolResult(result))]
            .map(line)
            .join("\n")
    });
    check.case("every block of a message counts", || {
        let input = json!({"id": 12});
        let request =
            ToolUse { id: "toolu_01".to_owned(), name: "cancel_booking".to_owned(), input };
        let blocks =
            vec![Block::text("Un momento."), Block::ToolUse(request), Block::text("Ya casi")];
        tokens(&[Message::assistant(blocks)])
    });
    check.case("any other block counts 0", || {
        let other = Block::Other(json!({"type": "thinking", "thinking": "Me saluda."}));
        let blocks = vec![other.clone(), Block::text("Hola, Ana, hola"), other];
        tokens(&[Message::user(blocks.clone()), Message::assistant(blocks)])
    });
    check.case("a message's role decides its side, not its place", || {
        let model = Message::assistant(vec![Block::text("Bienvenida, Ana.")]);
        let user = Message::user(vec![Block::text("Hola")]);
        tokens(&[model.clone(), model, user.clone(), user.clone(), user])
    });
    check.case("each side rounds down, even to 0", || {
        let line = |length| {
            let text = vec![Block::text("a".repeat(length))];
            let history = [Message::user(text.clone()), Message::assistant(text)];
            format!("{length} characters, {}", tokens(&history))
        };
        [0, 1, 3, 4, 7, 8].map(line).join("\n")
    });
    check.case("a call adds its own latency once, however it went", || {
        let errors = [
            None,
            Some(ToolError::transient("no connection")),
            Some(ToolError::OutcomeUnknown("no answer".to_owned())),
            Some(ToolError::Panic("a bug".to_owned())),
            // These two stop an attempt, and the ones before it have taken their time.
            Some(ToolError::OutOfTime),
            Some(ToolError::CircuitOpen { tool: "book_room".to_owned(), wait: Duration::ZERO }),
        ];
        let line = |error: Option<ToolError>| {
            let mut answer = run(runs::b());
            let booking = &mut answer.calls[2];
            booking.attempts = 3;
            booking.latency = Some(Duration::from_millis(61_500));
            booking.result.is_error = error.is_some();
            booking.error = error.clone();
            format!("{:?}, {}", error.map(|error| error.kind()), latency(&answer))
        };
        errors.map(line).join("\n")
    });
    check.case("no messages have no tokens, and no calls no latency", || {
        format!("{}\nlatencia: {} ms", tokens(&[]), latency_ms(&[]))
    });
}

fn run(run: ScriptedRun) -> Answer {
    run.run_alone().expect("the script ends its turn")
}

fn tokens(history: &[Message]) -> String {
    let tokens = estimate_tokens(history);
    format!("tokens: input={} output={}", tokens.input, tokens.output)
}

fn latency(answer: &Answer) -> String {
    format!("latencia: {} ms", latency_ms(&answer.calls))
}

use reservo::agent::{Block, Context, Message, Model, Request, ScriptedModel, StopReason, ToolUse};
use reservo::rooms::runs::{self, ScriptedRun};
use reservo::rooms::{self, MemoryBookings};
use serde_json::json;

use super::exercise::run;

pub fn cases(check: &mut harness::Check) {
    check.case("Sofía's booking: three tools and an answer", || driven(runs::b(), 10));
    check.case("every call of a turn is answered, in order, in one message", || {
        let quote = |room| ("get_quote", json!({"room": room, "tier": "pro", "hours": 1}));
        let model = ScriptedModel::new().calls([quote("Focus"), quote("Studio")]).say("Listo.");
        driven(ScriptedRun::new("Compara", model), 10)
    });
    check.case("an error goes to the model, and the run goes on", || {
        let calls = [("cancel_booking", json!({"id": 9})), ("list_rooms", json!({}))];
        driven(ScriptedRun::new("Cancela", ScriptedModel::new().calls(calls).say("No existe.")), 10)
    });
    check.case("nothing runs from a turn that was cut off", || {
        let input = json!({"id": 1});
        let half = ToolUse { id: "toolu_01".to_owned(), name: "cancel_booking".to_owned(), input };
        let model = ScriptedModel::new().turn(vec![Block::ToolUse(half)], StopReason::MaxTokens);
        driven(ScriptedRun::new("Cancela la 17", model.say("Listo.")), 10)
    });
    check.case("a refusal is no answer", || {
        let model = ScriptedModel::new().turn(vec![Block::text("No.")], StopReason::Refusal);
        driven(ScriptedRun::new("Regálame una sala", model.say("Listo.")), 10)
    });
    check.case("the model is asked at most max_iterations times", || driven(runs::stuck(), 2));
    check.case("an answer on the last turn that is allowed counts", || {
        driven(ScriptedRun::new("Hola", ScriptedModel::new().say("Hola.")), 1)
    });
}

fn driven(mut script: ScriptedRun, max_iterations: u32) -> String {
    let agent = rooms::agent(rooms::tools(MemoryBookings::shared()));
    let context = Context::simulated();
    let (mut read, mut dispatched) = (Vec::new(), Vec::new());
    let ask = |messages: &[Message]| {
        read.push(messages.len());
        let reply = script.model.reply(&Request { system: "", messages, tools: &[] }, &context);
        reply.expect("the model was asked again when it had no more to say")
    };
    let dispatch = |request: &ToolUse| {
        dispatched.push(request.name.clone());
        agent.dispatch(request, &context).result
    };
    let ending = match run(&script.question, max_iterations, ask, dispatch) {
        Ok(history) => history.iter().map(outline).collect::<Vec<_>>().join("\n"),
        Err(failure) => format!("{failure:?}"),
    };
    format!("messages that the model read, by turn: {read:?}\ndispatched: {dispatched:?}\n{ending}")
}

fn outline(message: &Message) -> String {
    let block = |block: &Block| match block {
        Block::Text { text } => format!("{text:?}"),
        Block::ToolUse(request) => format!("request {}", request.id),
        Block::ToolResult(result) if result.is_error => format!("error {}", result.tool_use_id),
        Block::ToolResult(result) => format!("result {}", result.tool_use_id),
        Block::Other(other) => other.to_string(),
    };
    let blocks: Vec<_> = message.content.iter().map(block).collect();
    format!("{:?}: {}", message.role, blocks.join(", "))
}

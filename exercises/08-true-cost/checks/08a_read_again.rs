use reservo::agent::{Block, Message, ScriptedModel, ToolResult};
use reservo::cost::{Price, Usage};
use reservo::rooms::runs::{self, ScriptedRun};
use serde_json::json;

use super::exercise::{billed_calls, reads_of_results};

pub fn cases(check: &mut harness::Check) {
    check.case("run A: each call reads the whole history again", || bill(&history(runs::a())));
    check.case("a call reads the model's earlier messages, but not its own", || {
        bill(&conversation(&["Hola", &"Bienvenido. ".repeat(10), "Vale", "Adiós, Ana."]))
    });
    check.case("what a call reads is added up before it is divided", || {
        bill(&conversation(&["¿Y?", "Ya.", "¿Y?", "Ya.", "¿Y?", "Listo."]))
    });
    check.case("a question with no reply was never billed", || bill(&conversation(&["¿Hola?"])));
    check.case("an early result is read more often than a late one", || reads(&history(runs::b())));
    check.case("results of one turn are read equally often", || {
        let quote = json!({"room": "Focus", "tier": "pro", "hours": 1});
        let model = ScriptedModel::new()
            .calls([("list_rooms", json!({})), ("get_quote", quote.clone())])
            .call("get_quote", quote)
            .say("Son $20.00.");
        reads(&history(ScriptedRun::new("Cotiza Focus pro 1h", model)))
    });
    check.case("a result that no call followed was never read", || reads(&history(runs::b())[..5]));
    check.case("a message's role makes it a call, not its place or its size", || {
        let model = |text| Message::assistant(vec![Block::text(text)]);
        let user = |text| Message::user(vec![Block::text(text)]);
        bill(&[
            model("Bienvenida, Ana."),
            user("Hola"),
            user("¿Hay sala?"),
            model("Sí, una."),
            Message::assistant(Vec::new()),
            user("Gracias"),
        ])
    });
    check.case("all the blocks of a message are added up before they are divided", || {
        let blocks = vec![Block::text("Sí."); 5];
        bill(&[Message::user(blocks.clone()), Message::assistant(blocks)])
    });
    check.case("every result has its number, even an error or one with a repeated id", || {
        let blocks = vec![result(true), Block::text("Sigue."), result(false), result(false)];
        let reply = Message::assistant(vec![Block::text("Sigo.")]);
        reads(&[Message::user(blocks), reply.clone(), Message::user(vec![result(true)]), reply])
    });
    check.case("only the model's messages read a result, and all of them do", || {
        let mut history = vec![Message::user(vec![result(false)])];
        history.extend(conversation(&["¿Y?", "Ya.", "¿Seguro?", "Sí."]));
        history.extend(vec![Message::assistant(Vec::new()); 3]);
        reads(&history)
    });
    check.case("an empty history has no calls and no results", || {
        format!("{}\n{}", bill(&[]), reads(&[]))
    });
}

fn history(run: ScriptedRun) -> Vec<Message> {
    run.run_alone().expect("the script ends its turn").history
}

/// The customer speaks first, and then they take turns.
fn conversation(texts: &[&str]) -> Vec<Message> {
    let speakers = [Message::user, Message::assistant].into_iter().cycle();
    speakers.zip(texts).map(|(says, text)| says(vec![Block::text(*text)])).collect()
}

fn bill(history: &[Message]) -> String {
    let calls = billed_calls(history);
    let line = |usage: &Usage| format!("read {}, wrote {}\n", usage.input, usage.output);
    let total = Price::course().cost(&calls.iter().copied().sum());
    format!("{}total {total}", calls.iter().map(line).collect::<String>())
}

fn reads(history: &[Message]) -> String {
    format!("reads of each result: {:?}", reads_of_results(history))
}

fn result(is_error: bool) -> Block {
    Block::ToolResult(ToolResult {
        tool_use_id: "call_0".to_owned(),
        content: String::new(),
        is_error,
    })
}

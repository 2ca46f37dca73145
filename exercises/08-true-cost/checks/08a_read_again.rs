use reservo::agent::{Block, Message, ScriptedModel};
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

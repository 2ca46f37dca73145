use std::fmt::Debug;

use reservo::agent::{Context, ScriptedModel};
use reservo::rooms::runs::{self, ScriptedRun};
use reservo::rooms::{self, MemoryBookings};
use serde_json::json;

use super::exercise::{View, answers};

pub fn cases(check: &mut harness::Check) {
    check.case("the history of run A answers three questions", || of_history(runs::a()));
    check.case("the final text of run A answers none", || {
        let answer = runs::a().run_alone().expect("run A ends its turn");
        table(View::FinalText(&answer.text()))
    });
    check.case("a failed run answers none: unknown is not zero", || {
        let agent = rooms::agent(rooms::tools(MemoryBookings::shared())).max_iterations(2);
        let mut stuck = runs::stuck();
        let result = agent.run(&stuck.question, &mut stuck.model, &Context::simulated());
        table(View::FailedRun(&result.expect_err("the stuck run never ends its turn")))
    });
    check.case("the price of a room is not the cost of the run", || {
        let slot = json!({"room": "Studio", "tier": "basic", "hours": 2});
        let model = ScriptedModel::new().call("get_quote", slot).say("Cuesta $80.00.");
        of_history(ScriptedRun::new("Cotiza Studio basic 2h", model))
    });
    check.case("several calls in a turn each count, in one step", || {
        let cancel = |id: u64| ("cancel_booking", json!({"id": id}));
        let model = ScriptedModel::new().calls([cancel(8), ("list_rooms", json!({})), cancel(9)]);
        of_history(ScriptedRun::new("Cancela la 8 y la 9", model.say("No existen.")))
    });
    check.case("a history with no calls knows that there were none", || {
        of_history(ScriptedRun::new("Hola", ScriptedModel::new().say("Hola.")))
    });
}

fn of_history(run: ScriptedRun) -> String {
    table(View::History(&run.run_alone().expect("the script ends its turn").history))
}

fn table(view: View) -> String {
    let answers = answers(view);
    [
        row("steps", answers.steps),
        row("tools", answers.tools),
        row("failed calls", answers.failed_calls),
        row("cost in cents", answers.cost_cents),
        row("latency in ms", answers.latency_ms),
    ]
    .join("\n")
}

fn row(question: &str, answer: Option<impl Debug>) -> String {
    match answer {
        Some(answer) => format!("{question:<14} {answer:?}"),
        None => format!("{question:<14} unknown"),
    }
}

use reservo::Monitor;
use reservo::agent::ScriptedModel;
use reservo::log::{Content, Event, EventKind};
use reservo::rooms::runs::{self, ScriptedRun};
use reservo::rooms::{self, MemoryBookings};
use serde_json::{Value, json};

use super::exercise::scrub;

pub fn cases(check: &mut harness::Check) {
    check.case("Sofía's booking keeps its room and hours, and loses her name", || {
        scrubbed(events(runs::b()))
    });
    check.case("the customer's question stays out of the log", || {
        scrubbed(events(ScriptedRun::new("Soy Ana", ScriptedModel::new().say("Hola."))))
    });
    check.case("a name in the wrong field goes, and so does the error that quotes it", || {
        scrubbed(one_call("get_quote", json!({"room": "la de Ana", "tier": "pro", "hours": 1})))
    });
    check.case("a name goes at any depth", || {
        let guests = json!([{"name": "Luis", "pro": true}, ["Julia", "Studio", null]]);
        scrubbed(one_call("invite", json!({"guests": guests})))
    });
    check.case("a harmless word does not let the rest of its string through", || {
        scrubbed(one_call("get_quote", json!({"room": "Focus para Marco", "tier": "basic"})))
    });
    check.case("a result that is JSON is scrubbed like an input", || {
        let mut events = one_call("find_booking", json!({"id": 1}));
        for event in &mut events {
            if let EventKind::ToolResult(result) = &mut event.kind {
                result.content = Some(json!({"room": "Focus", "owner": "Nico"}).to_string());
            }
        }
        scrubbed(events)
    });
    check.case("content that was never logged is not made up", || {
        let events = one_call("list_rooms", json!({}));
        scrubbed(events.iter().map(without_content).collect())
    });
}

fn events(mut run: ScriptedRun) -> Vec<Event> {
    let agent = rooms::agent(rooms::modelled_tools(MemoryBookings::shared()));
    Monitor::simulated().run(&agent, &run.question, &mut run.model).events
}

fn one_call(tool: &str, input: Value) -> Vec<Event> {
    events(ScriptedRun::new("Soy Ana", ScriptedModel::new().call(tool, input).say("Listo.")))
}

fn without_content(event: &Event) -> Event {
    Content::omitted().filter(event).into_owned()
}

fn scrubbed(mut events: Vec<Event>) -> String {
    let before: Vec<_> = events.iter().map(without_content).collect();
    events.iter_mut().for_each(|event| scrub(&mut event.kind));
    let mut lines: Vec<_> = events.iter().filter_map(|event| content(&event.kind)).collect();
    let intact = events.iter().map(without_content).eq(before);
    lines.push(format!("all else is unchanged: {intact}"));
    lines.join("\n")
}

fn content(kind: &EventKind) -> Option<String> {
    // JSON is read and written again, so that its spacing is the exercise's own affair.
    let respelled = |text: &String| match serde_json::from_str::<Value>(text) {
        Ok(json) => json.to_string(),
        Err(_) => text.clone(),
    };
    let (label, text) = match kind {
        EventKind::RunStarted(started) => ("question", started.question.clone()),
        EventKind::ToolUse(request) => ("input", request.input.as_ref().map(Value::to_string)),
        EventKind::ToolResult(result) => ("content", result.content.as_ref().map(respelled)),
        _ => return None,
    };
    Some(format!("{label:<8} {}", text.as_deref().unwrap_or("none")))
}

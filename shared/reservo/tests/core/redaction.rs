//! Redaction fails closed.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reservo::log::{
    self, Content, Event, EventKind, LogFile, ModelCall, REDACTED, RunStarted, Sink, ToolResult,
    ToolUse,
};
use serde_json::{Value, json};

/// What is kept of an event, in a run that has been seen whole and has both fields.
fn filter(kind: impl Into<EventKind>) -> EventKind {
    let both = ToolUse::new("0", "t").input(json!({"member": 0, "dirección": 0}));
    let run = [Event::new(None, "r", both), Event::new(None, "r", kind)];
    Content::kept()
        .redact("member")
        .redact("dirección")
        .of_run(&run)
        .filter(&run[1])
        .into_owned()
        .kind
}

fn result(text: &str) -> String {
    match filter(ToolResult::new("1", "t", false).content(text.to_owned())) {
        EventKind::ToolResult(result) => result.content.expect("content is kept"),
        other => panic!("{other:?}"),
    }
}

fn input(json: Value) -> Value {
    match filter(ToolUse::new("1", "t").input(json)) {
        EventKind::ToolUse(request) => request.input.expect("content is kept"),
        other => panic!("{other:?}"),
    }
}

#[test]
fn text_that_may_hold_the_field_and_is_not_json_is_hidden_whole() {
    for text in [
        r#"{"member": "Ana Secret", "notes": ["xx… [1435 more characters]"#,
        "{'Member' : 'Ana Secret', 'confirmed': True}",
        r#"Booked: {"member": "Ana Secret"}"#,
        r#"{"body": "{\\\"member\\\": \\\"Ana Secret"#,
        r#"{"direcci\u00f3n": "Ana Secret", "#,
        r#"{"text": "ok\nmember: Ana Secret"#,
        "{\"room\": 1}\n{\"member\": \"Ana Secret\"}",
        "Booking(member='Ana Secret')",
        "<member>Ana Secret</member>",
    ] {
        assert_eq!(result(text), REDACTED, "{text}");
    }
}

#[test]
fn text_that_cannot_hold_it_is_kept_to_the_byte() {
    for text in [
        "falta el campo obligatorio 'member'",
        "`member` is required",
        "remember: 402",
        r#"{"room": "Focus"}"#,
        r#"{"room": "Fo"#,
    ] {
        assert_eq!(result(text), text);
    }
}

#[test]
fn json_in_a_string_and_a_repeated_key_hide_nothing_from_it() {
    assert_eq!(
        input(json!({"body": r#"{"member": "Ana", "hours": 3}"#, "log": "member=Bo"})),
        json!({"body": r#"{"member":"[redacted]","hours":3}"#, "log": REDACTED})
    );
    assert_eq!(result(r#"{"a": {"member": "Ana"}, "a": 1}"#), r#"{"a":1}"#);
}

#[test]
fn a_redacted_value_is_not_readable_beside_its_field() {
    assert_eq!(
        input(json!({"note": "ANA wants a banana", "member": "Ana ", "by": {"Ana": 3}})),
        json!({"note": "[redacted] wants a banana", "member": REDACTED, "by": {"[redacted]": 3}})
    );
    assert_eq!(
        result(
            r#"{"said": "Para Sof\u00eda", "id": 90210, "hours": 3, "member": ["Sofía", 90210, 3]}"#
        ),
        r#"{"said":"Para [redacted]","id":"[redacted]","hours":3,"member":"[redacted]"}"#
    );
    assert_eq!(
        input(json!({"raw": "{'member': 'Ana'}", "note": "for Ana"})),
        json!({"raw": REDACTED, "note": "for [redacted]"})
    );
}

#[test]
fn a_repeated_name_is_hidden_whatever_its_letters() {
    let hidden = input(json!({"raw": "member: Ángel", "note": "Ángel llamó"}));
    assert_eq!(hidden["note"], format!("{REDACTED} llamó"));
}

fn question(text: &str) -> EventKind {
    RunStarted::new().question(text.to_owned()).into()
}

fn reply(text: &str, stop_reason: &str) -> EventKind {
    ModelCall::new("m").text(text.to_owned()).stop_reason(stop_reason.to_owned()).into()
}

fn call(input: Value) -> EventKind {
    ToolUse::new("1", "t").input(input).into()
}

fn answer(text: &str) -> EventKind {
    ToolResult::new("1", "t", false).content(text.to_owned()).into()
}

/// A run as a `LogFile` writes it, and as it is filtered whole.
fn both_ways(content: Content, run: &[EventKind]) -> [String; 2] {
    let events = Vec::from_iter(run.iter().map(|kind| Event::new(None, "r", kind.clone())));
    let folder = tempfile::tempdir().unwrap();
    let file = LogFile::append(folder.path().join("log")).content(content.clone());
    events.iter().for_each(|event| file.record(event));
    let whole = content.of_run(&events);
    [
        fs::read_to_string(folder.path().join("log")).unwrap(),
        events.iter().map(|it| log::to_line(&whole.filter(it))).collect(),
    ]
}

#[test]
fn a_value_is_hidden_in_the_whole_run_and_the_rest_is_kept_where_that_is_safe() {
    let run = [
        question("Reserva Focus para Sofía Ruiz"),
        call(json!({"room": "Focus", "member": "Sofía Ruiz"})),
        answer(r#"{"booked": "Focus", "owner": "RUIZ"}"#),
        reply("Listo, SOFÍA.", "end_turn"),
    ];
    let [live, whole] = both_ways(Content::kept().redact("member"), &run);
    assert!(
        live.contains(r#""question":"[redacted]""#)
            && whole.contains(r#""Reserva Focus para [redacted]""#)
    );
    for log in [live, whole] {
        assert!(
            log.contains("Listo, [redacted].")
                && log.contains(r#"\"Focus\",\"owner\":\"[redacted]"#),
            "{log}"
        );
    }
}

#[test]
fn free_text_is_hidden_in_a_run_where_the_field_never_shows() {
    for log in both_ways(
        Content::kept().redact("member"),
        &[question("Soy Ana"), reply("Hola, Ana", "end_turn")],
    ) {
        assert!(!log.contains("Ana"), "{log}");
    }
}

#[test]
fn an_allowlist_keeps_only_listed_fields_whose_values_pass() {
    let content = Content::allowlist()
        .allow("room", |room| room == "Focus")
        .allow("rooms", Value::is_array)
        .allow("content", |text| text == "no such room");
    let run = [
        question("Soy Ana"),
        call(
            json!({"room": "Ana", "Ana": {"room": "Focus"}, "rooms": [{"room": "Focus", "for": "Ana"}]}),
        ),
        answer(r#"[{"room": "Focus"}, "Ana", 5550123]"#),
        answer("no such room"),
        answer("no room for Ana"),
        reply("Ana", "end_turn"),
    ];
    for log in both_ways(content, &run) {
        let kept =
            ["Ana", "5550123", "Focus", "no such room"].map(|text| log.matches(text).count());
        assert_eq!(kept, [0, 0, 2, 1], "{log}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(200) })]

    #[test]
    fn no_order_of_events_lets_a_redacted_name_through(
        steps in prop::collection::vec((0..5, prop::sample::select(&["Zeta Ficticia", "Ñu Inventado"][..])), 1..9),
    ) {
        let step = |&(kind, name): &(i32, &str)| match kind {
            0 => call(json!({"member": name})),
            1 => call(json!({"query": name, "by": {name: 1}})),
            2 => answer(&format!("{name} has no credit")),
            3 => answer(&json!({"found": [name]}).to_string()),
            _ => reply(&format!("Now for {name}"), "tool_use"),
        };
        let both = "Zeta Ficticia y Ñu Inventado";
        let run = Vec::from_iter([question(both)].into_iter().chain(steps.iter().map(step)).chain([reply(both, "end_turn")]));
        for log in both_ways(Content::kept().redact("member"), &run) {
            for (_, name) in steps.iter().filter(|(kind, _)| *kind == 0) {
                prop_assert!(!log.contains(name.split(' ').nth(1).unwrap()), "{}", log);
            }
        }
    }
}

//! What a model or an author gets wrong gives a clear error, books nothing and crashes nothing.

use reservo::agent::*;
use reservo::rooms::{self, Bookings, MemoryBookings, run_reservo_agent, runs};
use serde_json::{Value, json};

fn order_with(field: &str, value: Value) -> Value {
    let mut order = json!(runs::callers()[0]);
    order[field] = value;
    order
}

#[test]
fn a_bad_call_is_explained_to_the_model_and_books_nothing() {
    let no_member = json!({"room": "Focus", "tier": "pro", "hours": 3});
    for (tool, input, told) in [
        (
            "book",
            json!({}),
            "la tool 'book' no existe; usa una de ['list_rooms', 'get_quote', 'book_room', 'cancel_booking']",
        ),
        ("book_room", json!("{not json"), "'input'='{not json' no es de tipo object"),
        ("book_room", no_member, "falta el campo obligatorio 'member'"),
        ("book_room", order_with("discount", json!(50)), "sobra el campo 'discount'"),
        ("book_room", order_with("hours", json!("3")), "'hours'='3' no es de tipo integer"),
        ("book_room", order_with("hours", json!(2.5)), "'hours'=2.5 no es de tipo integer"),
        ("book_room", order_with("hours", json!(0)), "'hours'=0 es menor que el mínimo, 1"),
        (
            "book_room",
            order_with("hours", json!(10_u64.pow(18))),
            "'hours'=1000000000000000000 es mayor que el máximo, 24",
        ),
        (
            "book_room",
            order_with("room", json!("focus")),
            "'room'='focus' no está en enum ['Focus', 'Studio', 'Boardroom']",
        ),
        (
            "book_room",
            order_with("member", json!("")),
            "'member' necesita una longitud de al menos 1",
        ),
        (
            "book_room",
            order_with("member", json!(" \t")),
            "'member' no puede estar en blanco: indica para quién es la reserva",
        ),
        (
            "cancel_booking",
            json!({"id": u64::MAX}),
            "no existe una reserva activa con id 18446744073709551615",
        ),
    ] {
        let bookings = MemoryBookings::shared();
        let mut model = ScriptedModel::new().call(tool, input).say("Lo siento.");
        let answer = rooms::agent(rooms::tools(bookings.clone())).run(
            "?",
            &mut model,
            &Context::simulated(),
        );
        let result = &answer.unwrap().calls[0].result;
        assert_eq!((result.is_error, result.content.as_str()), (true, told));
        assert_eq!(bookings.list().unwrap(), []);
    }
}

#[test]
fn a_whole_number_may_be_written_with_a_decimal_point() {
    let mut model = ScriptedModel::new()
        .call("book_room", order_with("hours", json!(3.0)))
        .call("cancel_booking", json!({"id": 1.0}))
        .say("Listo.");
    let calls = run_reservo_agent("?", &mut model).unwrap().calls;
    assert_eq!((&calls[0].error, &calls[1].error), (&None, &None));
}

#[test]
fn a_tool_that_panics_fails_its_call_and_the_run_goes_on() {
    let bookings = MemoryBookings::shared();
    let tools = rooms::tools(bookings.clone()).replace("book_room", |real| {
        FnTool::new(real.spec().clone(), |_, _| panic!("row {} is gone", 7))
    });
    let answer = rooms::agent(tools.unwrap()).run("?", &mut runs::b().model, &Context::simulated());

    assert_eq!(answer.unwrap().calls[2].error, Some(ToolError::Panic("row 7 is gone".into())));
    assert_eq!(bookings.list().unwrap(), []);
}

#[test]
fn a_malformed_script_says_what_is_wrong_and_where() {
    for (script, cause) in [
        ("", "EOF while parsing a value at line 1"),
        ("{}", "expected a sequence"),
        (r#"[{"stop_reason": "end_turn"}]"#, "missing field `content` at line 1"),
        (
            r#"[{"stop_reason": "tool_use", "content": [{"type": "tool_use", "id": "1"}]}]"#,
            "missing field `name`",
        ),
        (r#"[{"stop_reason": "end_turn", "content": [{"type": "text"}]}]"#, "a text block needs"),
        (
            r#"[{"stop_reason": "end_turn", "content": ["Hola"]}]"#,
            "a block needs a string in `type`",
        ),
    ] {
        let error = ScriptedModel::from_json(script).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("A script is a JSON list"), "{error}");
    }
}

#[test]
fn a_script_that_runs_out_is_an_error() {
    let error = run_reservo_agent("?", &mut ScriptedModel::new().call("list_rooms", json!({})));
    assert_eq!(error, Err(RunError::Model(ModelError::ScriptEnded { turns: 1 })));
}

#[test]
fn a_schema_keyword_that_is_not_enforced_is_refused_at_any_depth() {
    let schema = json!({"properties": {"guests": {"items": {"pattern": "^A"}}}});
    assert!(Schema::new(schema).unwrap_err().to_string().contains("unknown field `pattern`"));
}

#[test]
fn a_violation_names_the_path_to_the_field() {
    let guest = json!({"properties": {"name": {"maxLength": 2}}});
    let schema = Schema::new(json!({"properties": {"guests": {"items": guest}}})).unwrap();
    let violation =
        schema.validate(&json!({"guests": [{"name": "Íñ"}, {"name": "Ana"}]})).unwrap_err();
    assert_eq!(violation.to_string(), "`guests[1].name` must have at most 2 character(s)");
}

//! Any history and any listing, once adapted, meet each provider's documented rules.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reservo::agent::{Block, Message, Request, Role, Schema, ToolResult, ToolSpec, ToolUse};
use serde_json::{Map, Value, json};

use super::{Adapted, Target};
use crate::providers::{Dialect, Settings, anthropic, openai, responses};

const NAME: &str = "[ab._/ ñ]{1,3}|a{63}[ab.]{1,3}";

fn schema() -> impl Strategy<Value = Value> {
    let leaf = prop::sample::select(vec![
        json!({}),
        json!(true),
        json!({"type": "array"}),
        json!({"type": ["array", "null"], "items": [{"type": "string"}]}),
        json!({"minimum": 0, "exclusiveMinimum": true}),
        json!({"$ref": "#"}),
        json!({"$ref": "#/$defs/part"}),
        json!({"$ref": "#/anyOf/0"}),
        json!({"$ref": "https://example.com/part.json"}),
    ]);
    leaf.prop_recursive(3, 12, 3, |inner| {
        let keyword = prop::sample::select(vec!["allOf", "anyOf", "oneOf"]);
        let properties = prop::collection::btree_map("[a$\\[.]{1,2}", inner.clone(), 0..3);
        prop_oneof![
            (keyword, prop::collection::vec(inner.clone(), 1..3))
                .prop_map(|(key, it)| json!({key: it})),
            properties
                .prop_map(|it| json!({"required": Vec::from_iter(it.keys()), "properties": it})),
            inner.prop_map(|it| json!({"not": it})),
        ]
    })
}

fn tools() -> impl Strategy<Value = Vec<ToolSpec>> {
    prop::collection::btree_map(NAME, (schema(), schema()), 0..5).prop_map(|tools| {
        let spec = |(name, (top, part)): (String, (Value, Value))| {
            let mut top = top.as_object().cloned().unwrap_or_default();
            top.extend([("type".into(), "object".into()), ("$defs".into(), json!({"part": part}))]);
            ToolSpec::with_schema(&name, "", Schema::with_validator(top.into(), |_| Ok(())))
        };
        tools.into_iter().map(spec).collect()
    })
}

fn history() -> impl Strategy<Value = Vec<Message>> {
    let text = || prop::sample::select(vec!["", " \n", "Hola"]);
    let input = prop::sample::select(vec![json!({"$a": 1}), json!("{\"cut"), json!([1])]);
    let call = ("[a:]|functions\\.a:[01]|x{41}|x{70}", NAME, input, text(), any::<bool>());
    let private = prop::sample::select(vec![
        json!({"type": "thinking", "thinking": "", "signature": "s"}),
        json!({"type": "openai_fields", "message": {"reasoning": "r"}, "tool_calls": []}),
    ]);
    let turn = (text(), prop::option::of(private), prop::collection::vec(call, 0..3), text());
    prop::collection::vec(turn, 0..4).prop_map(|turns| {
        let mut history = vec![Message { role: Role::User, content: vec![Block::text("Hola")] }];
        for (said, private, mut calls, answer) in turns {
            // A client gives the calls of one turn different ids.
            calls.dedup_by_key(|call| call.0.clone());
            let mut content =
                Vec::from_iter(private.map(Block::Other).into_iter().chain([Block::text(said)]));
            let mut results = vec![Block::text(answer)];
            for (id, name, input, output, is_error) in calls {
                let result =
                    ToolResult { tool_use_id: id.clone(), content: output.into(), is_error };
                content.push(Block::ToolUse(ToolUse { id, name, input }));
                results.push(Block::ToolResult(result));
            }
            history.extend([
                Message::assistant(content),
                Message { role: Role::User, content: results },
            ]);
        }
        history
    })
}

fn fits(name: &Value, signs: &str, longest: usize) -> bool {
    let name = name.as_str().unwrap();
    (1..=longest).contains(&name.len())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || signs.contains(it))
}

fn list(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn check_schema(part: &Value, whole: &Value) {
    if let Some(path) = part["$ref"].as_str() {
        assert!(whole.pointer(path.strip_prefix('#').unwrap()).is_some(), "{whole}");
    }
    assert!(!part["type"].to_string().contains("array") || part["items"].is_object(), "{whole}");
    assert!(!part["exclusiveMinimum"].is_boolean());
    let inner = part.as_object().into_iter().flat_map(Map::values).chain(list(part));
    inner.for_each(|part| check_schema(part, whole));
}

fn check_tools<'a>(tools: impl Iterator<Item = (&'a Value, &'a Value)>, count: usize) {
    let mut names = HashSet::new();
    for (name, schema) in tools {
        assert!(fits(name, "_-", 64) && names.insert(name), "{name}");
        assert!(schema["type"] == "object" && schema["properties"].is_object(), "{schema}");
        assert!(
            ["allOf", "anyOf", "oneOf", "not", "$ref"].iter().all(|key| schema.get(key).is_none())
        );
        check_schema(schema, schema);
    }
    assert_eq!(names.len(), count);
}

fn check_messages(body: &Value, tools: usize) {
    check_tools(list(&body["tools"]).iter().map(|it| (&it["name"], &it["input_schema"])), tools);
    for schema in list(&body["tools"]).iter().map(|tool| &tool["input_schema"]) {
        let keys = schema["properties"].as_object().unwrap();
        assert!(keys.keys().all(|key| fits(&json!(key), "_.-", 64)), "{schema}");
        assert!(
            list(&schema["required"]).iter().all(|key| keys.contains_key(key.as_str().unwrap()))
        );
    }
    let (mut ids, mut waiting) = (HashSet::new(), Vec::new());
    for blocks in list(&body["messages"]).iter().map(|message| list(&message["content"])) {
        let answered = Vec::from_iter(blocks.iter().map_while(|block| block.get("tool_use_id")));
        assert!(!blocks.is_empty() && answered == std::mem::take(&mut waiting), "{body}");
        for block in blocks {
            match block["type"].as_str().unwrap() {
                "text" => assert_ne!(block["text"].as_str().unwrap().trim(), ""),
                "tool_result" => assert_ne!(block["content"].as_str().unwrap().trim(), ""),
                "tool_use" => {
                    assert!(fits(&block["id"], "_-", 999) && ids.insert(&block["id"]), "{body}");
                    assert!(fits(&block["name"], "_-", 64) && block["input"].is_object());
                    waiting.push(&block["id"]);
                }
                other => assert_eq!(other, "thinking"),
            }
        }
    }
}

/// Each call as its id, name and arguments, and the ids of the results.
fn check_calls(calls: &[[&Value; 3]], results: &[&Value], longest_id: usize) {
    for [id, name, arguments] in calls {
        assert!(fits(id, "_:.", longest_id) && fits(name, "_-", 64), "{id} {name}");
        assert!(serde_json::from_str::<Value>(arguments.as_str().unwrap()).unwrap().is_object());
    }
    assert_eq!(Vec::from_iter(calls.iter().map(|call| call[0])), results);
}

fn check_chat(body: &Value, tools: usize, longest_id: usize) {
    let functions = list(&body["tools"]).iter().map(|tool| &tool["function"]);
    check_tools(functions.map(|it| (&it["name"], &it["parameters"])), tools);
    let messages = list(&body["messages"]);
    let calls = messages.iter().flat_map(|message| list(&message["tool_calls"]));
    let calls = calls.map(|it| [&it["id"], &it["function"]["name"], &it["function"]["arguments"]]);
    let results = messages.iter().filter_map(|message| message.get("tool_call_id"));
    check_calls(&Vec::from_iter(calls), &Vec::from_iter(results), longest_id);
    assert!(!body.to_string().contains("signature"));
}

fn check_responses(body: &Value, tools: usize) {
    check_tools(list(&body["tools"]).iter().map(|it| (&it["name"], &it["parameters"])), tools);
    let of_type = |kind| list(&body["input"]).iter().filter(move |item| item["type"] == kind);
    let calls = of_type("function_call").map(|it| [&it["call_id"], &it["name"], &it["arguments"]]);
    let results = Vec::from_iter(of_type("function_call_output").map(|item| &item["call_id"]));
    check_calls(&Vec::from_iter(calls), &results, 64);
    assert_eq!(
        (HashSet::<_>::from_iter(&results).len(), &body["store"]),
        (results.len(), &json!(false))
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_provider_accepts_an_adapted_request(messages in history(), tools in tools()) {
        let (tools, own_ids) = (Vec::from_iter(&tools), &HashSet::new());
        let request = Request { system: " ", messages: &messages, tools: &tools };
        let adapt = |dialect, model| Adapted::new(&request, &Target { dialect, model, own_ids });
        let settings = Settings::new(String::new(), "KEY");

        check_messages(&anthropic::request(&settings, &adapt(Dialect::Messages, "m")), tools.len());
        check_chat(&openai::request(&settings, &adapt(Dialect::Chat, "m"), ""), tools.len(), 40);
        check_chat(&openai::request(&settings, &adapt(Dialect::Chat, "mistral"), ""), tools.len(), 9);
        check_responses(&responses::request(&settings, &adapt(Dialect::Responses, "m")), tools.len());
    }

    #[test]
    fn a_call_comes_back_with_the_names_that_its_tool_knows(tools in tools()) {
        let request = Request { system: "", messages: &[], tools: &Vec::from_iter(&tools) };
        let target = Target { dialect: Dialect::Messages, model: "m", own_ids: &HashSet::new() };
        let adapted = Adapted::new(&request, &target);
        for (sent, tool) in adapted.tools.iter().zip(&tools) {
            let (name, input) = (sent.name.clone(), sent.schema["properties"].clone());
            let mut reply = [Block::ToolUse(ToolUse { id: "a".into(), name, input })];
            adapted.restore(&mut reply);
            let [Block::ToolUse(call)] = reply else { unreachable!() };
            prop_assert_eq!(&call.name, &tool.name);
            let mut keys = tool.schema.as_json()["properties"].as_object().into_iter().flat_map(Map::keys);
            prop_assert!(keys.all(|key| call.input.get(key).is_some()));
        }
    }
}

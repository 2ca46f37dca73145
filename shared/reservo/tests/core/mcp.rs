//! What a listing and a result mean.

use reservo::agent::{Idempotency, ToolError};
use reservo::mcp::{Listing, ListingError, RESULT_LIMIT, Trust};
use serde_json::{Value, json};

/// A tool with these fields beside its name and schema.
fn tool(name: &str, mut fields: Value) -> Value {
    fields["name"] = name.into();
    fields["inputSchema"] = json!({"type": "object"});
    fields
}

fn listing<const N: usize>(tools: [Value; N]) -> Listing {
    Listing::read(&json!({"tools": tools.to_vec()})).unwrap()
}

#[test]
fn only_a_trusted_server_is_believed_and_only_when_it_says_true() {
    for (annotations, repeats, is_read) in [
        (json!(null), false, false),
        (json!({"idempotentHint": true}), true, false),
        (json!({"readOnlyHint": true}), true, true),
        (json!({"readOnlyHint": "true", "destructiveHint": false}), false, false),
    ] {
        let tool = &listing([tool("a", json!({"annotations": annotations}))]).tools[0];
        let belief = |trust| {
            (tool.spec(trust).idempotency == Idempotency::Always, !tool.needs_approval(trust))
        };
        assert_eq!(belief(Trust::Trusted), (repeats, is_read));
        assert_eq!(belief(Trust::Untrusted), (false, false));
    }
}

#[test]
fn a_tool_that_cannot_be_used_is_named_and_a_name_that_is_there_twice_is_refused() {
    let remote =
        json!({"name": "b", "inputSchema": {"type": "object", "$ref": "https://example.com/b"}});
    let read =
        listing([tool("a", json!({})), remote, tool("c\nd", json!({})), json!({"name": "e"})]);
    assert_eq!(Vec::from_iter(read.left_out.iter().map(|it| &it.name)), ["b", "c\nd", "e"]);
    assert_eq!(read.tools.len(), 1);

    let twice = json!({"tools": [tool("a", json!({})), {"name": "a"}]});
    assert_eq!(Listing::read(&twice).unwrap_err(), ListingError::Duplicate("a".into()));
    for odd in [json!([]), json!({"tools": [7]})] {
        assert_eq!(Listing::read(&odd).unwrap_err(), ListingError::Malformed);
    }
}

#[test]
fn changes_are_of_content_and_not_of_order() {
    let before =
        listing([tool("a", json!({"x": 1, "y": 2})), tool("b", json!({})), tool("c", json!({}))]);
    let now = listing([
        tool("d", json!({})),
        tool("b", json!({"description": "!"})),
        tool("a", json!({"y": 2, "x": 1})),
    ]);
    let changes = now.changes_since(&Listing::read(&before.to_json()).unwrap());
    let changes = Vec::from_iter(changes.iter().map(ToString::to_string));
    assert_eq!(changes, ["d is new", "b has changed its description", "c is gone"]);
}

#[test]
fn a_result_is_an_output_a_no_or_unknown() {
    let tool = &listing([tool("a", json!({"outputSchema": {"required": ["id"]}}))]).tools[0];
    let read = |result: Value| tool.read_result(&result);
    let blocks = json!([{"type": "text", "text": "Hola"}, {"type": "image", "data": "AAAA"}]);
    let text = "Hola\n[image content is left out]";
    assert_eq!(read(json!({"content": blocks})), Ok(json!(text)));
    assert_eq!(
        read(json!({"content": blocks, "structuredContent": {"id": 1}})),
        Ok(json!(format!("{text}\n{{\"id\":1}}")))
    );
    let repeat = json!([{"type": "text", "text": "{ \"id\": 1 }"}]);
    assert_eq!(
        read(json!({"content": repeat, "structuredContent": {"id": 1}})),
        Ok(json!({"id": 1}))
    );
    assert_eq!(
        read(json!({"content": blocks, "isError": true})),
        Err(ToolError::Business(text.into()))
    );
    assert!(matches!(read(json!({"resultType": "input_required"})), Err(ToolError::Protocol(_))));
    for odd in [
        json!(7),
        json!({}),
        json!({"structuredContent": {}}),
        json!({"content": [], "isError": "yes"}),
        json!({"content": [], "resultType": "task"}),
    ] {
        assert!(matches!(read(odd.clone()), Err(ToolError::OutcomeUnknown(_))), "{odd}");
    }
    let long =
        read(json!({"content": [{"type": "text", "text": "ñ".repeat(RESULT_LIMIT + 5)}]})).unwrap();
    assert!(long.as_str().unwrap().ends_with("ñ… [5 more characters]"));
}

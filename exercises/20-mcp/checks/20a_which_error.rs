use harness::fixtures;
use serde_json::{Value, json};

use super::exercise;

pub fn cases(check: &mut harness::Check) {
    check.case("an output, the tool's no, and two errors of its server", || {
        lines([
            ("an order", result(json!({"content": text("Order 12")}))),
            ("isError", result(json!({"content": text("No lunches left"), "isError": true}))),
            ("error -32602", error(-32602, "Unknown tool")),
            ("error -32603", error(-32603, "Internal error")),
        ])
    });
    check.case("isError is a refusal, whatever else the result holds", || {
        let refusal = |content: Value| json!({"content": content, "isError": true});
        let mut structured = refusal(text("Closed on Sundays"));
        structured["structuredContent"] = json!({"order": 0});
        lines([
            ("with structured content", result(structured)),
            ("with kind words", result(refusal(text("OK, thank you!")))),
            ("with a server's words", result(refusal(text("Unknown tool")))),
            ("with no blocks", result(refusal(json!([])))),
        ])
    });
    check.case("any other result is a success, whatever its words", || {
        lines([
            ("isError false", result(json!({"content": text("Order 3"), "isError": false}))),
            ("a line of a log", result(json!({"content": text("Error: oven 2 is cold")}))),
            ("a resultType", result(json!({"resultType": "complete", "content": text("Done")}))),
        ])
    });
    check.case("structured content is the output, and text stays text", || {
        let with = |output| result(json!({"content": text("See"), "structuredContent": output}));
        lines([
            ("an object", with(json!({"order": 12}))),
            ("a list", with(json!([1, 2]))),
            ("an empty object", with(json!({}))),
            ("false", with(json!(false))),
            ("text that looks like JSON", result(json!({"content": text("[1, 2]")}))),
        ])
    });
    check.case("the text is that of every text block, and of no other", || {
        let blocks = json!([
            {"type": "image", "data": "AAAA", "mimeType": "image/png"},
            {"type": "text", "text": "Soup"},
            {"type": "advert", "text": "Join our club"},
            {"type": "text", "text": "Rice"},
        ]);
        lines([
            ("an output", result(json!({"content": blocks}))),
            ("a refusal", result(json!({"content": blocks, "isError": true}))),
            ("no blocks", result(json!({"content": []}))),
        ])
    });
    check.case("each text is kept as it is, even an empty one", || {
        let blocks = |texts: [&str; 3]| texts.map(|text| json!({"type": "text", "text": text}));
        lines([
            ("space around it", result(json!({"content": text(" Soup\n")}))),
            (
                "an empty block between two",
                result(json!({"content": blocks(["Soup", "", "Rice"])})),
            ),
            ("an empty block first", result(json!({"content": blocks(["", "Soup", "Rice"])}))),
        ])
    });
    check.case("a request that the server could not take did not run, and is no refusal", || {
        codes(&[-32700, -32600, -32601, -32602, -32022])
    });
    check.case("after any other error, the tool may have run", || {
        let others = codes(&[-32701, -32699, -32603, -32599, -32023, -32021, -32000, 0, 32602]);
        let no_code = json!({"jsonrpc": "2.0", "id": 7, "error": {"message": "Unknown tool"}});
        format!("{others}\n{}", lines([("no code", no_code)]))
    });
    check.case("a response to another call says nothing of this one", || {
        let responses = [
            ("an output", result(json!({"content": text("Order 12")}))),
            ("a refusal", result(json!({"content": text("No"), "isError": true}))),
            ("error -32602", error(-32602, "Unknown tool")),
        ];
        let ids = [(7, json!(6)), (7, json!(8)), (7, json!("7")), (41, json!(41))];
        let mut lines = Vec::new();
        for (label, mut response) in responses {
            for (id, answered) in &ids {
                response["id"] = answered.clone();
                lines.push(format!(
                    "call {id}, {label} with id {answered}: {}",
                    read(*id, &response)
                ));
            }
        }
        lines.join("\n")
    });
    check.case("an error with no id is this call's, and a result with none is not", || {
        lines([
            ("error -32700, id null", json!({"id": null, "error": {"code": -32700}})),
            ("error -32600, no id", json!({"error": {"code": -32600}})),
            ("error -32602, id null", json!({"id": null, "error": {"code": -32602}})),
            ("error -32603, id null", json!({"id": null, "error": {"code": -32603}})),
            ("a result, id null", json!({"id": null, "result": {"content": text("Done")}})),
            ("a result, no id", json!({"result": {"content": text("Done")}})),
        ])
    });
    check.case("a broken block or error causes no panic", || {
        let responses = [
            ("a text block with no text", result(json!({"content": [{"type": "text"}]}))),
            ("a text that is a number", result(json!({"content": [{"type": "text", "text": 12}]}))),
            ("a block that is no object", result(json!({"content": ["Order 12"]}))),
            ("an error that is no object", json!({"id": 7, "error": "Unknown tool"})),
        ];
        // The task does not say what each of them gives, so any answer will do.
        let line = |(label, response): (&str, Value)| {
            read(7, &response);
            format!("{label}: no panic")
        };
        responses.map(line).join("\n")
    });
    check.case("a response that makes no sense leaves the outcome unknown", || {
        let mut both = error(-32602, "Unknown tool");
        both["result"] = json!({"content": text("Order 12")});
        lines([
            ("both", both),
            ("neither", json!({"jsonrpc": "2.0", "id": 7})),
            ("no object", json!("Server started")),
            ("no content", result(json!({}))),
            ("content that is no list", result(json!({"content": "Order 12"}))),
            ("isError alone", result(json!({"isError": true}))),
            ("structured content alone", result(json!({"structuredContent": {"order": 12}}))),
        ])
    });
}

fn text(text: &str) -> Value {
    json!([{"type": "text", "text": text}])
}

fn result(result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 7, "result": result})
}

fn error(code: i64, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": 7, "error": {"code": code, "message": message}})
}

fn codes(codes: &[i64]) -> String {
    let line = |&code: &i64| format!("error {code}: {}", read(7, &error(code, "No lunches left")));
    fixtures::lines(codes.iter().map(line))
}

/// Each is read as the response to call 7.
fn lines<const N: usize>(responses: [(&str, Value); N]) -> String {
    responses.map(|(label, response)| format!("{label}: {}", read(7, &response))).join("\n")
}

fn read(id: u64, response: &Value) -> String {
    match exercise::read(id, response) {
        Ok(output) => format!("output {output}"),
        Err(failure) => format!("{failure:?}"),
    }
}

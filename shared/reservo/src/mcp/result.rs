//! The two ways in which a server says that a call failed, and the one in which it says that it worked.

use serde_json::Value;

use crate::agent::{Schema, ToolError};
use crate::text::shorten;

/// The most characters of a result that the model is given. It pays for them again in every turn.
pub const RESULT_LIMIT: usize = 100_000;

/// What a JSON-RPC error in answer to a call means. It is never the tool's own no.
///
/// A request that the server could not take did not run, and would fail again. After any other
/// error, such as an internal one, nobody knows how far the tool got.
pub fn protocol_error(code: i64, message: &str) -> ToolError {
    let message = format!("JSON-RPC error {code}: {}", shorten(message.to_owned(), 500));
    match code {
        // Not JSON, no request, no such method, a capability that we lack, and no such version.
        -32700 | -32600 | -32601 | -32021 | -32022 => ToolError::Protocol(message),
        // Bad arguments, or no such tool.
        -32602 => ToolError::InvalidParams(message),
        _ => ToolError::ServerFault(message),
    }
}

pub(super) fn read(result: &Value, output: Option<&Schema>) -> Result<Value, ToolError> {
    let unreadable =
        |why: String| ToolError::OutcomeUnknown(shorten(format!("the server's result {why}"), 500));
    match result.get("resultType").map(|kind| kind.as_str().unwrap_or_default()) {
        None | Some("complete") => {}
        Some("input_required") => {
            return Err(ToolError::Protocol(
                "the server asks for input, which this client cannot give".into(),
            ));
        }
        Some(other) => return Err(unreadable(format!("is of the unknown type {other:?}"))),
    }
    let (text, structured) = (text(&result["content"]), result.get("structuredContent"));
    match result["isError"] {
        Value::Null | Value::Bool(false) => {}
        Value::Bool(true) => {
            let said = text.filter(|text| !text.is_empty()).or(structured.map(Value::to_string));
            let said = said.unwrap_or_else(|| "the tool failed, and gave no reason".into());
            return Err(ToolError::Business(shorten(said, RESULT_LIMIT)));
        }
        _ => return Err(unreadable("has an `isError` that is neither true nor false".into())),
    }
    let Some(structured) = structured.filter(|json| !json.is_null() || text.is_none()) else {
        let text = text.ok_or_else(|| unreadable("has no content".into()))?;
        return Ok(shorten(text, RESULT_LIMIT).into());
    };
    if let Some(Err(violation)) = output.map(|schema| schema.validate(structured)) {
        return Err(unreadable(format!("breaks its own `outputSchema`: {violation}")));
    }
    let json = structured.to_string();
    Ok(match text.filter(|text| !is_in(text, structured)) {
        Some(text) => shorten(format!("{text}\n{json}"), RESULT_LIMIT).into(),
        None if json.chars().count() <= RESULT_LIMIT => structured.clone(),
        None => shorten(json, RESULT_LIMIT).into(),
    })
}

/// Whether a result's text only repeats its structured content, as servers are asked to make it.
/// The Python SDK puts a value that is no object under one key.
fn is_in(text: &str, structured: &Value) -> bool {
    let parsed = serde_json::from_str::<Value>(text).ok();
    let mut values =
        structured.as_object().into_iter().flat_map(|it| it.values()).chain([structured]);
    text.trim().is_empty() || values.any(|value| value == text || parsed.as_ref() == Some(value))
}

/// The blocks as text. One that is not text is named, so that the model knows what it misses.
fn text(content: &Value) -> Option<String> {
    let lines = content.as_array()?.iter().map(|block| {
        let kind = block["type"].as_str().unwrap_or("untyped");
        match (block["text"].as_str().or(block["resource"]["text"].as_str()), block["uri"].as_str())
        {
            (Some(text), _) => text.to_owned(),
            (None, Some(uri)) => format!("[{kind}: {uri}]"),
            (None, None) => format!("[{kind} content is left out]"),
        }
    });
    Some(lines.collect::<Vec<_>>().join("\n"))
}

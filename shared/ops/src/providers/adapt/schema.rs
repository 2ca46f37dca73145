//! A tool's JSON Schema, in the part of the standard that every provider accepts.
//!
//! The result allows all that the original does, and may allow more. The tool's own validator
//! still enforces the original.

use serde_json::{Map, Value, json};

use super::names::{self, Names};

/// What the providers refuse at the top of a schema.
const NOT_AT_THE_TOP: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "enum", "const", "$ref"];

/// The keywords that hold a schema or a list of them, and those that hold one under each name.
#[rustfmt::skip]
const SCHEMAS: [&str; 13] = [
    "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "contains",
    "additionalProperties", "propertyNames", "unevaluatedProperties",
];
const BY_NAME: [&str; 4] = ["properties", "patternProperties", "$defs", "definitions"];

/// The schema to send, and the rules that had to be taken from its top.
pub fn adapt(original: &Value) -> (Value, Option<Value>) {
    let mut top = original.as_object().cloned().unwrap_or_default();
    top.shift_remove("$schema");
    let removed: Map<_, _> =
        NOT_AT_THE_TOP.iter().filter_map(|&key| top.shift_remove_entry(key)).collect();
    let removed = Some(Value::from(removed)).filter(|it| *it != json!({}));

    // The parameters that only those rules named are still offered.
    let mut properties =
        top.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
    let mut named = Map::new();
    gather(removed.as_ref().unwrap_or(&Value::Null), original, &mut Vec::new(), &mut named);
    for (name, mut options) in named {
        let is_single = options.get(1).is_none();
        let schema = if is_single { options[0].take() } else { json!({"anyOf": options}) };
        properties.entry(name).or_insert(schema);
    }
    top.insert("type".to_owned(), "object".into());
    top.insert("properties".to_owned(), properties.into());
    let mut schema = top.into();
    modernise(&mut schema);
    (schema, removed)
}

/// Lists under each parameter's name the schemas that the branches of `schema` give it.
fn gather<'s>(
    schema: &'s Value,
    root: &'s Value,
    seen: &mut Vec<&'s str>,
    named: &mut Map<String, Value>,
) {
    // Each reference is followed once, and only so many, since they may go round in a circle.
    let path = schema["$ref"].as_str().filter(|path| seen.len() < 100 && !seen.contains(path));
    seen.extend(path);
    let referred = path.and_then(|path| root.pointer(path.strip_prefix('#')?));
    let branches = ["allOf", "anyOf", "oneOf"].map(|key| schema[key].as_array());
    for branch in branches.into_iter().flatten().flatten().chain(referred) {
        for (name, option) in branch["properties"].as_object().into_iter().flatten() {
            let options = named.entry(name).or_insert(json!([])).as_array_mut();
            options
                .filter(|it| !it.contains(option))
                .into_iter()
                .for_each(|it| it.push(option.clone()));
        }
        gather(branch, root, seen, named);
    }
}

/// Rewrites or drops, at any depth, what an older draft allowed or a provider cannot follow.
fn modernise(schema: &mut Value) {
    if let Value::Array(schemas) = schema {
        return schemas.iter_mut().for_each(modernise);
    }
    let Value::Object(fields) = schema else { return };
    if let Some(tuple) = fields.get_mut("items").filter(|items| items.is_array()).map(Value::take) {
        fields.insert("prefixItems".to_owned(), tuple);
    }
    // OpenAI wants `items` in every array.
    let kind = fields.get("type").unwrap_or(&Value::Null);
    let is_array =
        kind == "array" || kind.as_array().is_some_and(|it| it.contains(&json!("array")));
    if (is_array || fields.contains_key("items"))
        && !fields.get("items").is_some_and(Value::is_object)
    {
        fields.insert("items".to_owned(), json!({}));
    }
    fields.retain(|key, value| match (&**key, &*value) {
        ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) => false,
        // The part that it refers to may be elsewhere, or may have been moved from the top.
        ("$ref", Value::String(path)) => {
            path == "#" || BY_NAME.iter().any(|key| path.starts_with(&format!("#/{key}/")))
        }
        ("pattern", Value::String(pattern)) => !pattern.contains("\\p{"),
        _ => true,
    });
    for (key, value) in fields {
        if SCHEMAS.contains(&&**key) {
            modernise(value);
        } else if BY_NAME.contains(&&**key) {
            value.as_object_mut().into_iter().flat_map(|it| it.values_mut()).for_each(modernise);
        }
    }
}

/// Gives the parameters names that Anthropic accepts: those of a tool, and with a dot.
pub fn rename_parameters(schema: &mut Value) -> Names {
    let keys = schema["properties"].as_object().into_iter().flat_map(Map::keys);
    let keys: Vec<_> = keys.map(String::as_str).collect();
    let names = Names::new(keys.into_iter(), |letter| letter == '.' || names::is_plain(letter));
    names::rename_keys(&mut schema["properties"], |key| names.sent(key));
    for name in schema.get_mut("required").and_then(Value::as_array_mut).into_iter().flatten() {
        *name = names.sent_if_known(name.as_str().unwrap_or_default()).into();
    }
    names
}

//! Values as Python writes them.
//!
//! The course's documented outputs use `True`, `'…'` and `json.dumps` spacing, and the token
//! estimate measures JSON in that form. No other module knows these rules.

use serde_json::Value;

/// JSON as `json.dumps` writes it: a space after `,` and `:`, and nothing but ASCII.
///
/// ```
/// let input = serde_json::json!({"member": "Sofía", "hours": 1});
/// assert_eq!(reservo::notation::dumps(&input), r#"{"member": "Sof\u00eda", "hours": 1}"#);
/// ```
pub fn dumps(value: &Value) -> String {
    write(value, &|scalar| escape_non_ascii(&scalar.to_string()))
}

/// A value as `repr` writes it.
///
/// ```
/// let input = serde_json::json!({"room": "Focus", "confirmed": true});
/// assert_eq!(reservo::notation::repr(&input), "{'room': 'Focus', 'confirmed': True}");
/// ```
pub fn repr(value: &Value) -> String {
    write(value, &|scalar| match scalar {
        Value::Null => "None".to_owned(),
        Value::Bool(flag) => boolean(*flag).to_owned(),
        Value::String(text) => quoted(text),
        number => number.to_string(),
    })
}

/// `True` or `False`.
pub fn boolean(flag: bool) -> &'static str {
    if flag { "True" } else { "False" }
}

/// Text in single quotes, or in double quotes where that saves an escape.
pub fn quoted(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let body: String = text
        .chars()
        .map(|letter| match letter {
            '\\' | '\n' | '\r' | '\t' => letter.escape_default().to_string(),
            _ if letter == quote => format!("\\{quote}"),
            _ if letter.is_control() => format!("\\x{:02x}", u32::from(letter)),
            _ => letter.to_string(),
        })
        .collect();
    format!("{quote}{body}{quote}")
}

/// The two notations lay out lists and objects alike, and differ only in their scalars.
fn write(value: &Value, scalar: &dyn Fn(&Value) -> String) -> String {
    match value {
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| write(item, scalar)).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Object(fields) => {
            let field = |(name, value): (&String, _)| {
                format!("{}: {}", scalar(&name.as_str().into()), write(value, scalar))
            };
            let fields: Vec<_> = fields.iter().map(field).collect();
            format!("{{{}}}", fields.join(", "))
        }
        other => scalar(other),
    }
}

fn escape_non_ascii(json: &str) -> String {
    let mut escaped = String::new();
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..=b'~') => escaped.push(char::from(byte)),
            _ => escaped.push_str(&format!("\\u{unit:04x}")),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn dumps_writes_an_emoji_as_a_surrogate_pair() {
        assert_eq!(dumps(&json!(["😀\n", null])), r#"["\ud83d\ude00\n", null]"#);
    }

    #[test]
    fn quoting_escapes_what_would_end_the_text_or_drive_a_terminal() {
        assert_eq!(quoted("O'Neill"), r#""O'Neill""#);
        assert_eq!(quoted("'\""), r#"'\'"'"#);
        assert_eq!(quoted("a\n\u{1b}[2J"), r"'a\n\x1b[2J'");
    }
}

//! Measuring JSON without decoding it, and the two kinds of invalid JSON that real writers emit:
//! Python's `NaN`, and half an emoji where JavaScript cut a string.

use std::borrow::Cow;
use std::fmt;

use memchr::{memchr_iter, memchr2_iter};
use serde::de::{Deserializer as _, IgnoredAny, Visitor};
use serde_json::{Deserializer, Value};

/// The most arrays and objects that may enclose a value.
pub const DEPTH_LIMIT: usize = 128;

/// Why the brackets of some text make no JSON value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxError {
    #[error("the JSON is cut off")]
    CutOff,
    #[error("the JSON is nested too deeply")]
    TooDeep,
}

/// The length of the value at the start of `text`, by its brackets and quotes.
pub fn value_len(text: &[u8]) -> Result<usize, SyntaxError> {
    tokenize(text, |_| {})
}

/// Whether the value at the start of `text` is beyond [`DEPTH_LIMIT`]. `serde_json` sets no limit
/// on what it skips.
pub fn is_too_deep(text: &[u8]) -> bool {
    memchr2_iter(b'[', b'{', text).nth(DEPTH_LIMIT).is_some()
        && value_len(text) == Err(SyntaxError::TooDeep)
}

/// Whether the value at the start of `text` has more objects than `limit`.
pub fn has_more_objects(text: &[u8], limit: usize) -> bool {
    let mut objects = 0;
    if text.len() > 2 * limit {
        let _ = tokenize(text, |token| objects += usize::from(token == b"{"));
    }
    objects > limit
}

/// Whether `text` begins a list of objects or of lists, and not a prefix such as `[INFO]`.
pub fn opens_list_of_records(text: &[u8]) -> bool {
    matches!(text.strip_prefix(b"[").map(<[u8]>::trim_ascii_start), Some([] | [b'{' | b'[', ..]))
}

/// `text` as a value, [repaired](repair) if need be.
pub fn parse(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok().or_else(|| serde_json::from_str(&repair(text)?).ok())
}

/// `text` with `null` for each `NaN` or infinity, and U+FFFD for each half of a surrogate pair.
/// `None` if that changes nothing.
pub fn repair(text: &str) -> Option<String> {
    let mut json = Vec::new();
    let length = tokenize(text.as_bytes(), |token| match (token, str::from_utf8(token)) {
        (b"NaN" | b"Infinity" | b"-Infinity", _) => json.extend(b"null"),
        // A bare control code is damage, such as the zeros that a crash leaves.
        ([b'"', ..], Ok(string))
            if serde_json::from_str::<String>(string).is_err()
                && serde_json::from_str::<IgnoredAny>(string).is_ok() =>
        {
            json.extend(Value::from(unquote(string)).to_string().bytes());
        }
        _ => json.extend(token),
    });
    json.extend(&text.as_bytes()[length.ok()?..]);
    String::from_utf8(json).ok().filter(|json| json != text)
}

/// Gives `each` every string, word and other byte of the first value, and returns its length.
fn tokenize(text: &[u8], mut each: impl FnMut(&[u8])) -> Result<usize, SyntaxError> {
    let (mut at, mut depth) = (0, 0_usize);
    loop {
        let first = *text.get(at).ok_or(SyntaxError::CutOff)?;
        let mut end = at + 1;
        match first {
            b'"' => end = string_end(text, at)?,
            b'[' | b'{' if depth == DEPTH_LIMIT => return Err(SyntaxError::TooDeep),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ if in_word(first) => end += text[end..].iter().take_while(|b| in_word(**b)).count(),
            _ => {}
        }
        each(&text[at..end]);
        if depth == 0 {
            return Ok(end);
        }
        at = end;
    }
}

fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.')
}

fn string_end(text: &[u8], start: usize) -> Result<usize, SyntaxError> {
    let mut quotes = memchr_iter(b'"', &text[start + 1..]).map(|offset| start + 1 + offset);
    quotes.find(|&quote| !is_escaped(text, quote)).map(|quote| quote + 1).ok_or(SyntaxError::CutOff)
}

/// Whether an odd run of backslashes precedes the byte `at`.
#[inline]
pub fn is_escaped(text: &[u8], at: usize) -> bool {
    text[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

/// The text of a string in its quotes. One with a broken escape stands as it is written.
pub(super) fn unquote(quoted: &str) -> Cow<'_, str> {
    let inner = &quoted[1..quoted.len() - 1];
    let unescape = || Deserializer::from_str(quoted).deserialize_bytes(Lossy).ok();
    inner.contains('\\').then(unescape).flatten().map_or(inner.into(), Cow::Owned)
}

/// Takes a string as bytes, which is how `serde_json` lets half a surrogate pair through.
struct Lossy;

impl Visitor<'_> for Lossy {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        // The strict check is several times as fast, and nearly always passes.
        Ok(str::from_utf8(bytes)
            .map_or_else(|_| String::from_utf8_lossy(bytes).into(), String::from))
    }
}

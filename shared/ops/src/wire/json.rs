//! Other languages' dialects of JSON, rewritten for `serde_json`.
//!
//! Real files hold Python's `NaN`, trailing commas, bare control codes, text in Windows-1252, and
//! half an emoji where JavaScript cut a string. Only text that `serde_json` has refused is rewritten.

use std::borrow::Cow;
use std::fmt;

use memchr::{memchr_iter, memchr2_iter};
use serde::de::{Deserializer as _, IgnoredAny, Visitor};
use serde_json::{Deserializer, Value};

/// The most arrays and objects that may enclose a value.
pub const DEPTH_LIMIT: usize = 128;

/// Why some text is not a JSON value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("the JSON is cut off")]
    CutOff,
    #[error("this is not JSON, from its byte {0} on")]
    Invalid(usize),
    #[error("the JSON is nested too deeply")]
    TooDeep,
}

/// The length of the value at the start of `text`.
pub fn value_len(text: &[u8]) -> Result<usize, Fault> {
    let mut values = Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => Ok(values.byte_offset()),
        _ if is_too_deep(text) => Err(Fault::TooDeep),
        _ => normalize(text).map(|(_, length)| length),
    }
}

/// Whether the value at the start of `text` is beyond [`DEPTH_LIMIT`]. `serde_json` sets no limit
/// on what it skips.
pub fn is_too_deep(text: &[u8]) -> bool {
    memchr2_iter(b'[', b'{', text).nth(DEPTH_LIMIT).is_some()
        && tokenize(text, |_| true) == Err(Fault::TooDeep)
}

/// Whether the value at the start of `text` has more objects than `limit`.
pub fn has_more_objects(text: &[u8], limit: usize) -> bool {
    let mut objects = 0;
    if text.len() > 2 * limit {
        let _ = tokenize(text, |token| {
            objects += usize::from(token == b"{");
            objects <= limit
        });
    }
    objects > limit
}

/// The value at the start of `text` as standard JSON, and its length in `text`.
pub fn normalize(text: &[u8]) -> Result<(String, usize), Fault> {
    let mut json = String::new();
    let length = tokenize(text, |token| {
        let word = decode(token);
        match token {
            [b'"', ..] => json += &Value::from(unquote(&word)).to_string(),
            [b']' | b'}'] => {
                if let Some(rest) = json.trim_end().strip_suffix(',') {
                    json.truncate(rest.len());
                }
                json += &word;
            }
            [byte] if !in_word(*byte) => json += &word,
            b"true" | b"false" | b"null" => json += &word,
            _ if serde_json::from_str::<f64>(&word).is_ok() => json += &word,
            _ => match word.parse::<f64>() {
                Ok(number) => json += &Value::from(number).to_string(),
                Err(_) => return false,
            },
        }
        true
    });
    match serde_json::from_str::<IgnoredAny>(&json) {
        Err(error) if !error.is_eof() => {
            let before = json.split_inclusive('\n').take(error.line().saturating_sub(1));
            Err(Fault::Invalid(before.map(str::len).sum::<usize>() + error.column()))
        }
        _ => Ok((json, length?)),
    }
}

/// Gives `accept` each string, word and other byte of the first value, and returns its length.
fn tokenize(text: &[u8], mut accept: impl FnMut(&[u8]) -> bool) -> Result<usize, Fault> {
    let (mut at, mut depth) = (0, 0_usize);
    loop {
        let first = *text.get(at).ok_or(Fault::CutOff)?;
        let mut end = at + 1;
        match first {
            b'"' => end = string_end(text, at)?,
            b'[' | b'{' if depth == DEPTH_LIMIT => return Err(Fault::TooDeep),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ if in_word(first) => end += text[end..].iter().take_while(|b| in_word(**b)).count(),
            _ => {}
        }
        if !accept(&text[at..end]) {
            return Err(if end == text.len() { Fault::CutOff } else { Fault::Invalid(at + 1) });
        }
        if depth == 0 {
            return Ok(end);
        }
        at = end;
    }
}

fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.')
}

fn string_end(text: &[u8], start: usize) -> Result<usize, Fault> {
    let mut quotes = memchr_iter(b'"', &text[start + 1..]).map(|offset| start + 1 + offset);
    quotes.find(|&quote| !is_escaped(text, quote)).map(|quote| quote + 1).ok_or(Fault::CutOff)
}

/// Whether an odd run of backslashes precedes the byte `at`.
#[inline]
pub fn is_escaped(text: &[u8], at: usize) -> bool {
    text[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

/// UTF-8, or else what Windows programs write by default in Western Europe and the Americas.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let legacy = |_| encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0;
    str::from_utf8(bytes).map_or_else(legacy, Cow::Borrowed)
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

//! JSON that is indexed, not copied.
//!
//! Nearly all of a transcript is prose and code that no signal needs. A [`Tape`] notes where each
//! value lies, and a string is decoded only when it is asked for. That also lets through what
//! real files hold and a strict parser refuses: half an emoji where JavaScript cut a string,
//! Python's `NaN`, and text in Windows-1252.

use std::borrow::Cow;
use std::fmt;

use memchr::memchr;
use serde::Deserializer as _;
use serde_json::Value;

/// The most arrays and objects that may enclose a value.
pub(super) const DEPTH_LIMIT: usize = 128;

/// Why some text is not a JSON value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(super) enum Fault {
    #[error("the JSON is cut off")]
    CutOff,
    #[error("this is not JSON, from its byte {0} on")]
    Invalid(usize),
    #[error("the JSON is nested too deeply")]
    TooDeep,
}

/// The index of one value and all that is in it. Reuse it, and parsing allocates nothing.
#[derive(Default)]
pub(super) struct Tape {
    nodes: Vec<Node>,
}

/// A value or a key, followed on the tape by all that is in it.
#[derive(Clone, Copy)]
struct Node {
    start: u32,
    end: u32,
    /// How many nodes it takes up, with its own.
    size: u32,
}

impl Tape {
    /// The value at the start of `text`. Whatever follows it is not looked at.
    pub fn parse<'a>(&'a mut self, text: &'a [u8]) -> Result<Json<'a>, Fault> {
        // Offsets fit a `u32`, since records are far smaller than that.
        let text = &text[..text.len().min(u32::MAX as usize)];
        self.nodes.clear();
        self.value(text, 0, 0)?;
        Ok(Json { text, nodes: &self.nodes })
    }

    /// Indexes the value at `start`, and returns where it ends.
    fn value(&mut self, text: &[u8], start: usize, depth: usize) -> Result<usize, Fault> {
        let close = match *text.get(start).ok_or(Fault::CutOff)? {
            b'"' => return Ok(self.leaf(start, string_end(text, start)?)),
            b'{' => b'}',
            b'[' => b']',
            _ => return Ok(self.leaf(start, word_end(text, start)?)),
        };
        if depth == DEPTH_LIMIT {
            return Err(Fault::TooDeep);
        }
        let index = self.nodes.len();
        self.leaf(start, start);
        let (mut at, mut next) = token(text, start + 1)?;
        while next != close {
            if close == b'}' {
                expect(b'"', (at, next))?;
                at = self.leaf(at, string_end(text, at)?);
                at = expect(b':', token(text, at)?)?;
                at = token(text, at)?.0;
            }
            (at, next) = token(text, self.value(text, at, depth + 1)?)?;
            if next != close {
                (at, next) = token(text, expect(b',', (at, next))?)?;
            }
        }
        self.nodes[index].end = at as u32 + 1;
        self.nodes[index].size = (self.nodes.len() - index) as u32;
        Ok(at + 1)
    }

    fn leaf(&mut self, start: usize, end: usize) -> usize {
        self.nodes.push(Node { start: start as u32, end: end as u32, size: 1 });
        end
    }
}

/// The first byte from `at` on that is not white space, and where it is.
fn token(text: &[u8], mut at: usize) -> Result<(usize, u8), Fault> {
    loop {
        match *text.get(at).ok_or(Fault::CutOff)? {
            b' ' | b'\n' | b'\r' | b'\t' => at += 1,
            byte => return Ok((at, byte)),
        }
    }
}

fn expect(wanted: u8, (at, byte): (usize, u8)) -> Result<usize, Fault> {
    if byte == wanted { Ok(at + 1) } else { Err(Fault::Invalid(at + 1)) }
}

/// Leaps from quote to quote. One ends the string unless an odd run of backslashes precedes it.
fn string_end(text: &[u8], start: usize) -> Result<usize, Fault> {
    let mut at = start + 1;
    loop {
        at += memchr(b'"', &text[at..]).ok_or(Fault::CutOff)? + 1;
        if text[..at - 1].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
            return Ok(at);
        }
    }
}

/// The end of a number or a literal.
fn word_end(text: &[u8], start: usize) -> Result<usize, Fault> {
    let in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.');
    let end = start + text[start..].iter().take_while(in_word).count();
    match &text[start..end] {
        b"true" | b"false" | b"null" => Ok(end),
        digits @ [_, ..] if digits.iter().all(u8::is_ascii_digit) => Ok(end),
        word if number(word).is_some() => Ok(end),
        _ if end == text.len() => Err(Fault::CutOff),
        _ => Err(Fault::Invalid(start + 1)),
    }
}

fn number(word: &[u8]) -> Option<f64> {
    str::from_utf8(word).ok()?.parse().ok()
}

/// A value on a [`Tape`], or the lack of one. Asking a value for what it is not gives nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Json<'a> {
    text: &'a [u8],
    nodes: &'a [Node],
}

impl<'a> Json<'a> {
    /// Its text, as it stands in the file.
    pub fn raw(self) -> &'a [u8] {
        self.nodes.first().map_or(&[], |node| &self.text[node.start as usize..node.end as usize])
    }

    /// Whether it is there, and not `null`.
    pub fn exists(self) -> bool {
        !matches!(self.raw(), b"" | b"null")
    }

    pub fn is_array(self) -> bool {
        self.raw().starts_with(b"[")
    }

    pub fn is_object(self) -> bool {
        self.raw().starts_with(b"{")
    }

    pub fn is_true(self) -> bool {
        self.raw() == b"true"
    }

    /// Whether it is this string.
    pub fn is(self, word: &str) -> bool {
        matches!(self.raw(), [b'"', inner @ .., b'"'] if inner == word.as_bytes())
    }

    /// The field of this name.
    pub fn get(self, name: &str) -> Self {
        self.fields().find(|(key, _)| key.is(name)).map(|(_, value)| value).unwrap_or_default()
    }

    /// Itself if it [exists](Self::exists), and otherwise `other`.
    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    /// An array's elements.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.children(self.is_array())
    }

    /// An object's keys and values.
    pub fn fields(self) -> impl Iterator<Item = (Self, Self)> {
        let mut children = self.children(self.is_object());
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    fn children(self, has_any: bool) -> impl Iterator<Item = Self> {
        let mut rest = if has_any { &self.nodes[1..] } else { &[] };
        std::iter::from_fn(move || {
            let nodes = rest.split_off(..rest.first()?.size as usize)?;
            Some(Self { text: self.text, nodes })
        })
    }

    /// A string's text.
    pub fn str(self) -> Option<Cow<'a, str>> {
        let raw @ [b'"', inner @ .., b'"'] = self.raw() else { return None };
        Some(if memchr(b'\\', inner).is_none() {
            decode(inner)
        } else {
            let quoted = decode(raw);
            let unescaped = serde_json::Deserializer::from_str(&quoted).deserialize_bytes(Lossy);
            unescaped.map_or_else(|_| decode(inner), Cow::Owned)
        })
    }

    /// An id or a name: a string's text, or a number's.
    pub fn id(self) -> Option<String> {
        let whole = || self.u64().map(|number| number.to_string());
        self.str().map(Cow::into_owned).or_else(whole)
    }

    /// A finite number.
    pub fn f64(self) -> Option<f64> {
        number(self.raw()).filter(|number| number.is_finite())
    }

    /// A whole number, 0 or more. Data frames write those as `12.0`.
    pub fn u64(self) -> Option<u64> {
        let whole = |&number: &f64| number.fract() == 0.0 && (0.0..1e15).contains(&number);
        let exact = str::from_utf8(self.raw()).ok()?.parse().ok();
        exact.or_else(|| self.f64().filter(whole).map(|number| number as u64))
    }

    /// A copy that outlives the tape.
    pub fn to_value(self) -> Value {
        match self.raw() {
            [b'{', ..] => {
                let owned = |(key, value): (Self, Self)| Some((key.id()?, value.to_value()));
                self.fields().filter_map(owned).collect()
            }
            [b'[', ..] => self.items().map(Self::to_value).collect(),
            [b'"', ..] => self.str().into(),
            word => match self.u64() {
                Some(whole) => whole.into(),
                None => serde_json::from_slice(word).unwrap_or_default(),
            },
        }
    }
}

/// UTF-8, or else what Windows programs write by default in Western Europe and the Americas.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let legacy = |_| encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0;
    str::from_utf8(bytes).map_or_else(legacy, Cow::Borrowed)
}

/// Takes a string as bytes, which is how `serde_json` lets half a surrogate pair through.
struct Lossy;

impl serde::de::Visitor<'_> for Lossy {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }
}

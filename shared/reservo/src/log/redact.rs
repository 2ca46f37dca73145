//! Hiding named fields, and their values wherever else a run has them. What may hold one and cannot
//! be parsed is hidden whole.

use std::collections::BTreeSet;
use std::ops::Bound::Included;

use serde_json::Value;

use super::REDACTED;

/// A value shorter than this is hidden only as a whole word: "Ana", but not in "banana".
const SHORT_VALUE: usize = 6;
/// A number with fewer digits than this is too common to give anything away.
const SHORT_NUMBER: usize = 4;
/// A value of up to this many words may be a name, and each part of a name gives it away.
const WORDS_IN_A_NAME: usize = 4;
/// A string of more bytes than this is free text even with no spaces, which some scripts lack.
const LONGEST_WORD: usize = 40;

/// Whether `name` is one of `fields`, whatever its case.
pub(super) fn is_named(fields: &[String], name: &str) -> bool {
    fields.iter().any(|field| field.to_lowercase() == name.to_lowercase())
}

/// Hides each string and key that is more than one word.
pub(super) fn hide_free_text(json: &mut Value) {
    let is_free_text =
        |text: &str| text.len() > LONGEST_WORD || text.trim().contains(char::is_whitespace);
    match json {
        Value::Array(items) => items.iter_mut().for_each(hide_free_text),
        Value::Object(fields) => {
            fields.values_mut().for_each(hide_free_text);
            let key = |name: String| if is_free_text(&name) { REDACTED.to_owned() } else { name };
            *fields = std::mem::take(fields)
                .into_iter()
                .map(|(name, value)| (key(name), value))
                .collect();
        }
        Value::String(text) if is_free_text(text) => *text = REDACTED.to_owned(),
        _ => {}
    }
}

/// Some fields to hide, and what they have been seen to hold.
#[derive(Clone, Default)]
pub(super) struct Redactor {
    fields: Vec<String>,
    /// Those of them that have been seen, in lower case.
    seen: BTreeSet<String>,
    /// What they held, in ASCII lower case.
    values: BTreeSet<String>,
}

impl Redactor {
    pub fn add_field(&mut self, field: String) {
        self.fields.push(field);
    }

    pub fn fields(&self) -> &[String] {
        &self.fields
    }

    /// Whether every field has been seen, apart from `others`.
    pub fn has_seen_fields_but(&self, others: &[String]) -> bool {
        self.fields
            .iter()
            .all(|field| others.contains(field) || self.seen.contains(&field.to_lowercase()))
    }

    /// Remembers what the fields in `json` hold.
    pub fn learn(&mut self, mut json: Value) {
        self.hide_fields(&mut json);
    }

    /// `json` without the fields, and without any value that they have held in it or before it.
    pub fn redact(&self, mut json: Value) -> Value {
        if !self.fields.is_empty() {
            let mut own = Self { fields: self.fields.clone(), ..Self::default() };
            own.hide_fields(&mut json);
            // In one go if possible, so that a part of a value does not split the whole.
            if !own.values.is_subset(&self.values) {
                own.hide_values(&mut json);
            }
            self.hide_values(&mut json);
        }
        json
    }

    fn hide_fields(&mut self, json: &mut Value) {
        match json {
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_fields(item)),
            Value::Object(fields) => {
                for (name, value) in fields {
                    if is_named(&self.fields, name) {
                        self.seen.extend(
                            value
                                .as_str()
                                .map_or(!value.is_null(), |it| it != REDACTED)
                                .then(|| name.to_lowercase()),
                        );
                        self.remember(&std::mem::replace(value, REDACTED.into()));
                    } else {
                        self.hide_fields(value);
                    }
                }
            }
            Value::String(text) => match serde_json::from_str::<Value>(text) {
                Ok(inner) => {
                    let mut clean = inner.clone();
                    self.hide_fields(&mut clean);
                    // Parsing drops the first of two equal keys, and the field may be under it.
                    if clean != inner || self.may_hold_field(text) {
                        *text = clean.to_string();
                    }
                }
                Err(_) if self.may_hold_field(text) => {
                    self.remember_unparsed(text);
                    *text = REDACTED.to_owned();
                }
                Err(_) => {}
            },
            _ => {}
        }
    }

    fn may_hold_field(&self, text: &str) -> bool {
        !self.after_keys(&unescape(text).to_lowercase()).is_empty()
    }

    /// What follows each place where `text`, in lower case, has a field's name as a key in any
    /// notation: `"name":`, `'name':`, `name=`, `<name>`. A sentence that only mentions it has none.
    fn after_keys<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let mut rests = Vec::new();
        for field in &self.fields {
            for (start, name) in text.match_indices(&field.to_lowercase()) {
                let rest = text[start + name.len()..].trim_start_matches(|next: char| {
                    next.is_whitespace() || "\"'`]".contains(next)
                });
                if !text[..start].ends_with(char::is_alphanumeric) {
                    rests.extend(rest.strip_prefix([':', '=', '>']));
                }
            }
        }
        rests
    }

    fn remember(&mut self, json: &Value) {
        match json {
            Value::Array(items) => items.iter().for_each(|item| self.remember(item)),
            Value::Object(fields) => fields.values().for_each(|value| self.remember(value)),
            Value::String(text) => self.remember_text(text),
            Value::Number(number) => self.remember_text(&number.to_string()),
            Value::Null | Value::Bool(_) => {}
        }
    }

    /// With no parser to say where a value ends, it ends at the next quote or separator.
    fn remember_unparsed(&mut self, text: &str) {
        // A key is matched in any case, but a value only in any ASCII case.
        let plain = unescape(text);
        let lowered = [plain.to_lowercase(), plain.to_ascii_lowercase()];
        let rests: Vec<_> = lowered.iter().flat_map(|text| self.after_keys(text)).collect();
        for rest in rests {
            let value = rest.trim_start().trim_start_matches(['"', '\'']);
            let end = value.find(['"', '\'', ',', ';', '&', '<', '}', ')', '\n', '…']);
            self.remember_text(&value[..end.unwrap_or(value.len())]);
        }
    }

    fn remember_text(&mut self, text: &str) {
        let text = text.trim();
        let is_common = text.len() < SHORT_NUMBER && text.parse::<f64>().is_ok();
        if text.contains(char::is_alphanumeric) && !is_common && text != REDACTED {
            let words = text.split_whitespace();
            let is_name = words.clone().count() <= WORDS_IN_A_NAME;
            let parts = words
                .filter(|word| is_name && word.len() > 2 && word.starts_with(char::is_uppercase));
            // Text is searched in ASCII lower case, which keeps its offsets and leaves `Í` as it is.
            let cases = |it: &str| [it.to_owned(), it.to_lowercase(), it.to_uppercase()];
            self.values
                .extend(parts.chain([text]).flat_map(cases).map(|it| it.to_ascii_lowercase()));
        }
    }

    fn hide_values(&self, json: &mut Value) {
        if self.values.is_empty() {
            return;
        }
        match json {
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_values(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|value| self.hide_values(value));
                let named = std::mem::take(fields).into_iter();
                *fields = named.map(|(name, value)| (self.without_values(&name), value)).collect();
            }
            Value::Number(number) if self.values.contains(&number.to_string()) => {
                *json = REDACTED.into();
            }
            Value::String(text) if text != REDACTED => {
                // JSON in a string may spell a value with escapes.
                *text = match serde_json::from_str(text) {
                    Ok(inner @ (Value::Array(_) | Value::Object(_) | Value::String(_))) => {
                        let mut clean = inner.clone();
                        self.hide_values(&mut clean);
                        if clean == inner { return } else { clean.to_string() }
                    }
                    _ => self.without_values(text),
                };
            }
            _ => {}
        }
    }

    fn without_values(&self, text: &str) -> String {
        let lower = text.to_ascii_lowercase();
        let mut clean = String::new();
        let mut hidden_until = 0;
        for (start, letter) in text.char_indices() {
            let length = self.value_at(&lower, start, letter.len_utf8());
            if start >= hidden_until {
                match length {
                    Some(_) => clean.push_str(REDACTED),
                    None => clean.push(letter),
                }
            }
            hidden_until = hidden_until.max(start + length.unwrap_or(0));
        }
        clean
    }

    /// The length of the longest value that `text` has at `start`, where a character of `width` is.
    fn value_at(&self, text: &str, start: usize, width: usize) -> Option<usize> {
        let (before, rest) = text.split_at(start);
        let is_letter = |letter: char| letter.is_ascii_alphanumeric();
        // Every prefix of `rest` sorts between its first character and the whole of it.
        let candidates = self.values.range::<str, _>((Included(&rest[..width]), Included(rest)));
        candidates.rev().find_map(|value| {
            let after = rest.strip_prefix(value.as_str())?;
            let is_word = !before.ends_with(is_letter) && !after.starts_with(is_letter);
            (is_word || value.len() >= SHORT_VALUE).then_some(value.len())
        })
    }
}

/// `text` without its backslash escapes, however many times it was quoted.
fn unescape(text: &str) -> String {
    let mut parts = text.split('\\');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let code =
            part.strip_prefix('u').and_then(|hex| u32::from_str_radix(hex.get(..4)?, 16).ok());
        let (letter, length) = match code.and_then(char::from_u32) {
            Some(letter) => (Some(letter), "u0000".len()),
            None if part.starts_with(['n', 'r', 't']) => (Some('\n'), 1),
            None => (None, 0),
        };
        plain.extend(letter);
        plain.push_str(&part[length..]);
    }
    plain
}

//! Fields that take any JSON, so that an odd one does not cost the whole record.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::json::{self, unquote};

/// A value that is decoded only when it is asked for. `null` is as good as absent, and asking a
/// value for what it is not gives nothing.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Raw<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Raw<'a> {
    /// Its JSON, or nothing if it is absent.
    pub fn json(self) -> &'a str {
        self.0.map_or("", RawValue::get)
    }

    pub fn exists(self) -> bool {
        self.0.is_some()
    }

    pub fn is_list(self) -> bool {
        self.json().starts_with('[')
    }

    pub fn is_true(self) -> bool {
        self.json() == "true"
    }

    /// A string as it is written: enough to compare it with a keyword.
    pub fn word(self) -> &'a str {
        self.json().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default()
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    pub fn str(self) -> Option<Cow<'a, str>> {
        self.json().starts_with('"').then(|| unquote(self.json()))
    }

    /// An id or a name: a string's text, or a number's.
    pub fn id(self) -> Option<String> {
        self.str().map(Cow::into_owned).or_else(|| self.u64().map(|number| number.to_string()))
    }

    pub fn f64(self) -> Option<f64> {
        self.json().parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// A whole number, 0 or more. Data frames write those as `12.0`.
    pub fn u64(self) -> Option<u64> {
        self.json().parse().ok().or_else(|| whole(self.f64()?))
    }

    /// Reads it as a `T`, if it is one.
    pub fn parse<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }

    /// The JSON inside it, if it is a string of JSON that is not [too wide](is_too_wide).
    pub fn json_in_string(self) -> Option<Value> {
        serde_json::from_str(&self.str().filter(|text| !is_too_wide(text.as_bytes()))?).ok()
    }

    /// A copy that outlives the text, or a note in place of one that [is too wide](is_too_wide).
    pub fn to_value(self) -> Value {
        if !self.json().starts_with('"') && is_too_wide(self.json()) {
            return format!("[{} bytes of JSON, left out]", self.json().len()).into();
        }
        let mut value = json::parse(self.json()).unwrap_or_default();
        make_whole(&mut value);
        value
    }

    /// The text of a `content`: a string, or a list of blocks. Any other JSON stands for itself.
    pub fn text(self) -> Option<String> {
        #[derive(Deserialize)]
        struct Part<'a> {
            #[serde(default, borrow)]
            text: Raw<'a>,
        }
        if !self.is_list() {
            let other = || self.exists().then(|| self.to_value().to_string());
            return self.str().map(String::from).or_else(other);
        }
        let text = |part: Self| match part.json().as_bytes() {
            [b'{', ..] => part.parse::<Part>()?.text.str(),
            _ => part.str(),
        };
        let parts: Vec<_> = self.parse::<Vec<Self>>()?.into_iter().filter_map(text).collect();
        (!parts.is_empty()).then(|| parts.join("\n"))
    }
}

/// The most values in a piece of JSON that is decoded whole. In a [`Value`] each takes 72 bytes or more.
pub const VALUE_LIMIT: usize = 1 << 20;

/// The most values that `json` can have, with those of any JSON in its strings.
pub fn count_values(json: impl AsRef<[u8]>) -> usize {
    memchr::memchr3_iter(b',', b'[', b'{', json.as_ref()).count()
}

/// Whether `json` may be over the [`VALUE_LIMIT`].
pub fn is_too_wide(json: impl AsRef<[u8]>) -> bool {
    json.as_ref().len() > VALUE_LIMIT && count_values(json) > VALUE_LIMIT
}

fn whole(number: f64) -> Option<u64> {
    (number.fract() == 0.0 && (0.0..1e15).contains(&number)).then_some(number as u64)
}

fn make_whole(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(fields) => fields.values_mut().for_each(make_whole),
        _ => {
            if let Some(number) = value.as_f64().and_then(whole) {
                *value = number.into();
            }
        }
    }
}

/// A `T` or a list of them, read in the same pass as what holds it, or whatever is there instead.
#[derive(Default)]
pub enum Lenient<T> {
    #[default]
    Absent,
    Object(Box<T>),
    List(Vec<Self>),
    Text(String),
    Other,
}

impl<T> Lenient<T> {
    pub fn exists(&self) -> bool {
        !matches!(self, Self::Absent)
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::List(_))
    }

    pub fn or<'s>(&'s self, other: &'s Self) -> &'s Self {
        if self.exists() { self } else { other }
    }

    pub fn object(&self) -> Option<&T> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    /// The elements, if it is a list.
    pub fn elements(&self) -> &[Self] {
        if let Self::List(elements) = self { elements } else { &[] }
    }

    /// Those of the elements that are objects.
    pub fn items(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.elements().iter().filter_map(Self::object)
    }

    /// A field of the object.
    pub fn get<'a>(&self, field: impl FnOnce(&T) -> Raw<'a>) -> Raw<'a> {
        self.object().map(field).unwrap_or_default()
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LenientVisitor(PhantomData))
    }
}

struct LenientVisitor<T>(PhantomData<T>);

macro_rules! visit_other {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E: Error>(self, _: $type) -> Result<Lenient<T>, E> {
            Ok(Lenient::Other)
        })*
    };
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for LenientVisitor<T> {
    type Value = Lenient<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Lenient<T>, A::Error> {
        Box::deserialize(MapAccessDeserializer::new(map)).map(Lenient::Object)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Lenient<T>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(Lenient::List)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Lenient<T>, E> {
        Ok(Lenient::Text(text.to_owned()))
    }

    fn visit_unit<E: Error>(self) -> Result<Lenient<T>, E> {
        Ok(Lenient::Absent)
    }

    visit_other!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);
}

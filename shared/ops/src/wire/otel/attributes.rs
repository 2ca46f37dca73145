//! Attributes and their values.

use std::borrow::Cow;

use serde::Deserialize;

use super::conventions::OPERATIONS;
use super::{Field, Meaning, Role, whole};
use crate::wire::Raw;

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Attribute<'a> {
    key: Raw<'a>,
    value: Option<AnyValue<'a>>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, bound = "'de: 'a", rename_all = "camelCase")]
pub struct AnyValue<'a> {
    #[serde(
        alias = "intValue",
        alias = "doubleValue",
        alias = "boolValue",
        alias = "string_value"
    )]
    #[serde(alias = "int_value", alias = "double_value", alias = "bool_value")]
    string_value: Raw<'a>,
    #[serde(alias = "kvlistValue", alias = "array_value", alias = "kvlist_value")]
    array_value: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Values<'a> {
    values: Vec<Raw<'a>>,
}

impl<'a> Attribute<'a> {
    pub fn key(&self) -> &'a str {
        self.key.word()
    }

    pub fn value(&self) -> AnyValue<'a> {
        self.value.unwrap_or_default()
    }
}

impl<'a> AnyValue<'a> {
    pub fn exists(self) -> bool {
        self.string_value.or(self.array_value).exists()
    }

    pub fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if self.exists() { self } else { other() }
    }

    /// Whether it holds an array or a map.
    pub fn is_list(self) -> bool {
        self.array_value.exists()
    }

    /// Its string, number or boolean, as it is written.
    pub fn scalar(self) -> serde_json::Value {
        self.string_value.to_value()
    }

    pub fn word(self) -> &'a str {
        self.string_value.word()
    }

    pub fn whole(self) -> Option<u64> {
        whole(self.string_value)
    }

    pub fn f64(self) -> Option<f64> {
        self.string_value.f64()
    }

    pub fn is_true(self) -> bool {
        self.string_value.is_true()
    }

    /// Some frameworks write a boolean as a string.
    pub fn is_false(self) -> bool {
        self.string_value.json().trim_matches('"').eq_ignore_ascii_case("false")
    }

    /// A string's text, or any other value's JSON.
    pub fn text(self) -> Option<Cow<'a, str>> {
        self.string_value
            .str()
            .or_else(|| self.exists().then(|| self.to_value().to_string().into()))
    }

    /// What it holds. A string of JSON stands for that JSON, as most SDKs can send no other.
    pub fn to_json(self) -> serde_json::Value {
        self.string_value.json_in_string().unwrap_or_else(|| self.to_value())
    }

    /// Its string, or those of its list.
    pub fn strings(self) -> Vec<String> {
        let json = self.to_json();
        let items = json.as_array().map_or(std::slice::from_ref(&json), Vec::as_slice);
        items.iter().filter_map(|item| item.as_str().map(str::to_owned)).collect()
    }

    fn to_value(self) -> serde_json::Value {
        let Some(Values { values }) = self.array_value.parse() else {
            return self.string_value.to_value();
        };
        let fields = values.iter().map(|it| it.parse::<Attribute>().filter(|it| it.key.exists()));
        match fields.collect::<Option<Vec<_>>>() {
            Some(fields) => fields.iter().map(|it| (it.key(), it.value().to_value())).collect(),
            None => values.iter().filter_map(|it| it.parse().map(Self::to_value)).collect(),
        }
    }
}

/// The attributes of a span or an event, by what they mean.
pub struct Attributes<'s, 'a> {
    all: &'s [Attribute<'a>],
    meanings: Vec<Meaning<'a>>,
    /// A bit for each [`Field`] that is there. Most are not, and every span is asked for many.
    fields: u64,
}

impl<'s, 'a> Attributes<'s, 'a> {
    pub fn new(all: &'s Option<Vec<Attribute<'a>>>) -> Self {
        let all = all.as_deref().unwrap_or_default();
        let meanings: Vec<_> = all.iter().map(|it| Meaning::of(it.key())).collect();
        let fields = meanings.iter().fold(0, |fields, meaning| match meaning {
            Meaning::Field(field) => fields | 1 << *field as u8,
            _ => fields,
        });
        Self { all, meanings, fields }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Meaning<'a>, &'s Attribute<'a>)> {
        self.meanings.iter().copied().zip(self.all)
    }

    /// Those that no convention has.
    pub fn unknown(&self) -> impl Iterator<Item = (&'a str, AnyValue<'a>)> {
        let unknown = self.iter().filter(|(meaning, _)| matches!(meaning, Meaning::Unknown));
        unknown.map(|(_, it)| (it.key(), it.value()))
    }

    /// The value under any of the field's names.
    pub fn get(&self, field: Field) -> AnyValue<'a> {
        if self.fields & 1 << field as u8 == 0 {
            return AnyValue::default();
        }
        self.find(|meaning| matches!(meaning, Meaning::Field(known) if known == field))
    }

    pub fn has(&self, field: Field) -> bool {
        self.get(field).exists()
    }

    pub fn text(&self, field: Field) -> Option<String> {
        self.get(field).text().map(Cow::into_owned)
    }

    /// The model that a request asked for.
    pub fn requested_model(&self) -> Option<String> {
        let in_parameters =
            || Some(self.get(Field::Parameters).to_json()["model"].as_str()?.into());
        self.text(Field::RequestModel).or_else(in_parameters)
    }

    pub fn named(&self, key: &str) -> AnyValue<'a> {
        self.all.iter().find(|it| it.key() == key).map(Attribute::value).unwrap_or_default()
    }

    /// One of Reservo's own, by its name without their prefix.
    pub fn own(&self, name: &str) -> AnyValue<'a> {
        self.find(|meaning| matches!(meaning, Meaning::Own(own) if own == name))
    }

    /// What the span called `name` is. Its tokens never decide, since only a success has them.
    pub fn role(&self, name: &str) -> Role {
        let marks = self.iter().filter_map(|(meaning, it)| match meaning {
            Meaning::Mark { rank, roles } => Some((rank, Role::marked(roles, it.value().word())?)),
            _ => None,
        });
        let marked = || marks.min_by_key(|&(rank, _)| rank).map(|(_, role)| role);
        // A name starts with its operation, but anyone may call a span `chat`.
        let operation = || name.split(' ').next().filter(|word| word.contains('_'));
        let role =
            Role::named(name).or_else(marked).or_else(|| Role::marked(OPERATIONS, operation()?));
        let implied = [
            (Field::ToolName, Role::Tool),
            (Field::RequestModel, Role::Model),
            (Field::ResponseModel, Role::Model),
            (Field::AgentName, Role::Agent),
            (Field::Transport, Role::Infrastructure),
        ];
        role.or_else(|| {
            implied.into_iter().find(|&(field, _)| self.has(field)).map(|(_, role)| role)
        })
        .unwrap_or(Role::Unknown)
    }

    /// Some frameworks write an empty string for what they do not know.
    fn find(&self, is_it: impl Fn(Meaning) -> bool) -> AnyValue<'a> {
        let values = self.iter().filter(|&(meaning, _)| is_it(meaning)).map(|(_, it)| it.value());
        let mut values = values.filter(|it| it.exists() && it.string_value.json() != r#""""#);
        values.next().unwrap_or_default()
    }
}

//! A server's tools, and how they have changed.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use serde_json::{Value, json};

use super::Definition;
use crate::agent::Schema;

/// What a server offers.
#[derive(Debug, Clone, Default)]
pub struct Listing {
    /// The tools that can be used.
    pub tools: Vec<Definition>,
    /// Those that cannot. Tell the user of them.
    pub left_out: Vec<LeftOut>,
}

/// A tool that is not offered to the model.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the tool {name:?} is left out: {reason}")]
pub struct LeftOut {
    /// Its name.
    pub name: String,
    /// Why.
    pub reason: String,
}

/// Why none of a listing can be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ListingError {
    /// It is some other JSON.
    #[error("a listing is a list under `tools`, in which each has a `name`")]
    Malformed,
    /// A call by this name could mean either tool.
    #[error("the tool {0:?} is offered twice, so a call could mean either")]
    Duplicate(String),
}

/// How one tool differs between two listings.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    /// It is new.
    Added(String),
    /// It is gone, or can no longer be used.
    Removed(String),
    /// It has its old name, and is something else.
    Changed {
        /// Its name.
        tool: String,
        /// The fields of its definition that differ.
        fields: Vec<String>,
    },
}

impl Listing {
    /// Reads the result of `tools/list`, with all its pages in one.
    ///
    /// # Errors
    ///
    /// If it is no listing, or has a name twice.
    pub fn read(result: &Value) -> Result<Self, ListingError> {
        Self::read_with(result, |json| Schema::new(json.clone()).map_err(|it| it.reason().into()))
    }

    /// Reads a listing with [a validator of your own](Schema::with_validator). `schema` makes one for
    /// a tool's JSON Schema, or says why the tool must be left out.
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read).
    pub fn read_with(
        result: &Value,
        schema: impl Fn(&Value) -> Result<Schema, String>,
    ) -> Result<Self, ListingError> {
        let (mut listing, mut names) = (Self::default(), HashSet::new());
        for json in result["tools"].as_array().ok_or(ListingError::Malformed)? {
            let name = json["name"].as_str().ok_or(ListingError::Malformed)?;
            if !names.insert(name) {
                return Err(ListingError::Duplicate(name.to_owned()));
            }
            match Definition::read(name, json, &schema) {
                Ok(tool) => listing.tools.push(tool),
                Err(reason) => listing.left_out.push(LeftOut { name: name.to_owned(), reason }),
            }
        }
        Ok(listing)
    }

    /// Its usable tools, in the form that [`read`](Self::read) takes. Keep this once you have
    /// reviewed them.
    pub fn to_json(&self) -> Value {
        json!({"tools": Vec::from_iter(self.tools.iter().map(Definition::as_json))})
    }

    /// The tool called `name`.
    pub fn get(&self, name: &str) -> Option<&Definition> {
        self.tools.iter().find(|tool| tool.name() == name)
    }

    /// What is not as it was in `reviewed`. The order of tools and of fields does not count.
    pub fn changes_since(&self, reviewed: &Self) -> Vec<Change> {
        let changed = self.tools.iter().filter_map(|now| {
            let tool = now.name().to_owned();
            let Some(before) = reviewed.get(&tool) else { return Some(Change::Added(tool)) };
            let fields = differences(before.as_json(), now.as_json());
            (!fields.is_empty()).then_some(Change::Changed { tool, fields })
        });
        let removed = reviewed.tools.iter().filter(|tool| self.get(tool.name()).is_none());
        changed.chain(removed.map(|tool| Change::Removed(tool.name().to_owned()))).collect()
    }
}

fn differences(before: &Value, now: &Value) -> Vec<String> {
    let names = [before, now].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
    BTreeSet::from_iter(names)
        .into_iter()
        .filter(|name| before[name] != now[name])
        .cloned()
        .collect()
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Added(tool) => write!(f, "{tool} is new"),
            Self::Removed(tool) => write!(f, "{tool} is gone"),
            Self::Changed { tool, fields } => {
                write!(f, "{tool} has changed its {}", fields.join(" and "))
            }
        }
    }
}

//! Anthropic's Messages API.

use serde::Deserialize;

use super::message::Call;
use super::usage::Usage;
use super::{Loose, Raw};

/// A message of either role, with its blocks read in the same pass.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Message<'a> {
    pub id: Raw<'a>,
    pub model: Raw<'a>,
    pub content: Loose<Block<'a>>,
    pub stop_reason: Raw<'a>,
    pub usage: Loose<Usage<'a>>,
}

/// One part of a message's content. OpenAI's parts fit too.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Block<'a> {
    pub r#type: Raw<'a>,
    pub text: Raw<'a>,
    pub id: Raw<'a>,
    pub name: Raw<'a>,
    pub input: Raw<'a>,
    pub arguments: Raw<'a>,
    pub tool_use_id: Raw<'a>,
    pub content: Raw<'a>,
    pub is_error: Raw<'a>,
}

impl<'a> Loose<Block<'a>> {
    pub fn of_type(&self, kind: &str) -> impl Iterator<Item = &Block<'a>> {
        self.items().filter(move |block| block.r#type.word() == kind)
    }

    pub fn calls(&self) -> impl Iterator<Item = Call<'a>> {
        let call = |b: &Block<'a>| Call { id: b.id, name: b.name, input: b.input.or(b.arguments) };
        self.of_type("tool_use").map(call)
    }

    pub fn text(&self) -> Option<String> {
        if let Self::Text(text) = self {
            return Some(text.clone());
        }
        let text = |part: &Self| match part {
            Self::Object(block) => block.text.str().map(String::from),
            other => other.text(),
        };
        let parts: Vec<_> = self.elements().iter().filter_map(text).collect();
        (!parts.is_empty()).then(|| parts.join("\n"))
    }
}

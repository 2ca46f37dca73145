//! What a report is made from.

use std::collections::BTreeMap;
use std::sync::Arc;

use reservo::cost::PriceList;
use reservo::log::{Event, EventKind};
use reservo::signals::Signals;

use super::{Aggregate, Position};
use reservo::text::clip;

/// How many characters of an error tell it from another.
const TEXT_LIMIT: usize = 100;

/// By tool, how often each error's text came: its first line, with `#` for each number.
pub type ErrorTexts = BTreeMap<String, BTreeMap<String, u64>>;

/// The signals of some runs, and what their tools said when they failed.
#[derive(Debug, Clone)]
pub struct Figures {
    /// Everything but text.
    pub signals: Signals,
    /// Empty where content was not kept.
    pub error_texts: ErrorTexts,
}

impl Figures {
    pub(in crate::input) fn new(prices: Arc<PriceList>) -> Self {
        Self { signals: Signals::new(prices), error_texts: ErrorTexts::new() }
    }

    #[inline]
    fn add_error_text(&mut self, event: &Event) {
        if let EventKind::ToolResult(result) = &event.kind
            && result.is_error
            && let Some(line) = result.content.as_ref().and_then(|text| text.trim().lines().next())
        {
            let texts = self.error_texts.entry(result.tool.clone()).or_default();
            *texts.entry(mask_numbers(&clip(line, TEXT_LIMIT))).or_default() += 1;
        }
    }
}

impl Aggregate for Figures {
    const CONTENT: bool = false;

    #[inline]
    fn add(&mut self, event: &Event, _: Position) {
        self.signals.add(event);
        self.add_error_text(event);
    }

    #[inline]
    fn add_pair(&mut self, request: &Event, result: &Event, _: Position) {
        self.signals.add_pair(request, result);
        self.add_error_text(result);
    }

    fn merge(&mut self, other: Self) {
        self.signals.merge(other.signals);
        for (tool, more) in other.error_texts {
            let texts = self.error_texts.entry(tool).or_default();
            more.into_iter().for_each(|(text, count)| *texts.entry(text).or_default() += count);
        }
    }
}

/// `text` with `#` for each word that holds a digit, so that ids and times split no error in many.
fn mask_numbers(text: &str) -> String {
    let mut masked = String::new();
    for piece in text.split_inclusive(|letter: char| !letter.is_alphanumeric()) {
        let word = piece.trim_end_matches(|letter: char| !letter.is_alphanumeric());
        masked += if word.contains(|letter: char| letter.is_ascii_digit()) { "#" } else { word };
        masked += &piece[word.len()..];
    }
    masked
}

//! The names of one model: the alias that a request has, and the dated id of a response.

use foldhash::HashMap;

use super::step::Model;
use crate::wire::UNKNOWN;

/// For each name that was asked for, the model that answered to it.
#[derive(Default)]
pub struct Aliases(HashMap<String, String>);

impl Aliases {
    pub fn learn(&mut self, answered: &Model) {
        let id = &answered.call.model;
        for alias in [undated(id)].into_iter().chain(answered.requested.as_deref()) {
            // The greatest is the newest, whatever the order of the files.
            if self.0.get(alias).is_none_or(|known| known < id) {
                self.0.insert(alias.to_owned(), id.clone());
            }
        }
    }

    /// The id under which a failed request for `model` is counted.
    pub fn resolve<'s>(&'s self, model: &'s str) -> &'s str {
        let known = self.0.get(model).or_else(|| self.0.get(model.strip_suffix("-latest")?));
        known.map_or(model, String::as_str)
    }
}

/// Whether two names can be of one model. Some instrumentors name none for a request that failed.
pub fn is_same_model(first: &str, second: &str) -> bool {
    stem(first) == stem(second) || [first, second].contains(&UNKNOWN)
}

/// `gpt-4o` of `openai/gpt-4o-2024-08-06`.
fn stem(id: &str) -> &str {
    undated(id.rsplit('/').next().unwrap_or(id)).trim_end_matches("-latest")
}

fn undated(id: &str) -> &str {
    let stem = id.rsplit_once("-20").or_else(|| id.rsplit_once("@20"));
    let is_date =
        |rest: &str| rest.len() >= 6 && rest.bytes().all(|it| it == b'-' || it.is_ascii_digit());
    stem.filter(|(_, rest)| is_date(rest)).map_or(id, |(stem, _)| stem)
}

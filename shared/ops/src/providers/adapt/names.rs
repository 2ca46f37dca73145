//! Names that a provider accepts, and the way back from them.

use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};

use fnv::FnvHasher;
use serde_json::Value;

const LONGEST: usize = 64;

/// What every API allows in a tool's name.
pub fn is_plain(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || letter == '-'
}

/// Some names, each with one that differs from all the others and may be sent.
pub struct Names {
    allows: fn(char) -> bool,
    sent: HashMap<String, String>,
    original: HashMap<String, String>,
}

impl Names {
    pub fn new<'n>(names: impl Iterator<Item = &'n str> + Clone, allows: fn(char) -> bool) -> Self {
        let mut all = Self { allows, sent: HashMap::new(), original: HashMap::new() };
        // A name that may be sent keeps it, whatever comes before it.
        let fine: HashSet<_> = names.clone().filter(|&name| all.simplified(name) == name).collect();
        for name in names.filter(|name| !fine.contains(name)) {
            let mut sent = all.simplified(name);
            if fine.contains(&*sent) || all.original.contains_key(&sent) {
                sent.truncate(LONGEST - 10);
                sent = format!("{sent}_{}", short_id(name));
            }
            all.sent.insert(name.to_owned(), sent.clone());
            all.original.insert(sent, name.to_owned());
        }
        all
    }

    /// For any name, since a model may have called a tool that does not exist.
    pub fn sent(&self, name: &str) -> String {
        self.sent.get(name).cloned().unwrap_or_else(|| self.simplified(name))
    }

    pub fn sent_if_known(&self, name: &str) -> String {
        self.sent.get(name).map_or(name, String::as_str).to_owned()
    }

    pub fn original(&self, sent: &str) -> String {
        self.original.get(sent).map_or(sent, String::as_str).to_owned()
    }

    fn simplified(&self, name: &str) -> String {
        let letters = name.chars().map(|it| if (self.allows)(it) { it } else { '_' });
        let simple: String = letters.take(LONGEST).collect();
        if simple.is_empty() { "_".to_owned() } else { simple }
    }
}

/// Nine hexadecimal digits, which every API accepts as a call's id.
pub fn short_id(value: impl Hash) -> String {
    let mut hasher = FnvHasher::default();
    value.hash(&mut hasher);
    format!("{:09x}", hasher.finish() % (1 << 36))
}

pub fn rename_keys(object: &mut Value, rename: impl Fn(&str) -> String) {
    if let Value::Object(fields) = object {
        *fields = std::mem::take(fields).into_iter().map(|(key, it)| (rename(&key), it)).collect();
    }
}

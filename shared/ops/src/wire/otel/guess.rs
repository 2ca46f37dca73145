//! What an attribute that no convention has looks like, by the words of its key.

use super::AnyValue;

/// A key with a part that ends in one of these, or its plural, holds what someone said or did.
#[rustfmt::skip]
const CONTENT: [&str; 25] = [
    "answer", "arg", "argument", "body", "chunk", "comment", "completion", "content", "description",
    "document", "embedding", "input", "instruction", "message", "note", "output", "param",
    "parameter", "prompt", "query", "question", "result", "summary", "text", "vector",
];

/// A key that ends in one of these holds a name.
#[rustfmt::skip]
const NAMES: [&str; 16] = [
    "code", "id", "kind", "level", "model", "name", "operation", "outcome", "provider", "reason",
    "state", "status", "system", "tier", "type", "version",
];

/// With one of these, the name is a person's.
const PEOPLE: [&str; 9] =
    ["author", "customer", "enduser", "first", "full", "last", "member", "person", "user"];

/// With one of these, a key is about a setting or a measure, and not about what happened.
#[rustfmt::skip]
const SETTINGS: [&str; 20] = [
    "budget", "config", "estimated", "expires", "first", "handle", "id", "ignore", "limit", "max",
    "metadata", "min", "on", "per", "raise", "ratio", "remaining", "settings", "time", "window",
];

/// The words of each part of a key, in lower case: `ai.toolCall.args` has three parts and four words.
pub struct Key(Vec<Vec<String>>);

impl Key {
    pub fn new(key: &str) -> Self {
        let words = |part: &str| {
            let mut spaced = String::new();
            for (letter, before) in part.chars().zip([' '].into_iter().chain(part.chars())) {
                if letter.is_uppercase() && before.is_lowercase() {
                    spaced.push(' ');
                }
                spaced.extend(letter.to_lowercase());
            }
            spaced.split(['_', '-', ' ']).map(str::to_owned).collect()
        };
        Self(key.split('.').map(words).collect())
    }

    /// `llm.prompt.0.role` is content, and `ai.usage.promptTokens` and `usage.input` count it.
    pub fn is_content(&self) -> bool {
        let counts = |word: &String| word == "usage" || word.starts_with("token");
        let mut before_counts = self.0.iter().take_while(|part| !part.iter().any(counts)).zip(1..);
        before_counts.any(|(part, number)| {
            let last = part.last().map_or("", |word| word.strip_suffix('s').unwrap_or(word));
            // `gen_ai.response.id` is about a response, and `tool_response.0` is a part of one.
            CONTENT.contains(&last)
                || last == "response" && (part.len() > 1 || number == self.0.len())
        })
    }

    /// Whether it holds an id, or a name that is no person's.
    pub fn is_name(&self) -> bool {
        self.ends_in(&["id"]) || self.ends_in(&NAMES) && !self.has(&PEOPLE)
    }

    pub fn is_about_tokens(&self) -> bool {
        self.has(&["token", "tokens"])
            || self.has(&["usage"]) && self.has(&["input", "output", "prompt", "completion"])
    }

    fn is_about_errors(&self) -> bool {
        self.has(&["error", "errors", "exception", "failed", "failure"])
    }

    fn words(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().flatten().map(String::as_str)
    }

    fn has(&self, words: &[&str]) -> bool {
        self.words().any(|word| words.contains(&word))
    }

    fn ends_in(&self, words: &[&str]) -> bool {
        self.words().next_back().is_some_and(|word| words.contains(&word))
    }
}

/// Whether a status or an outcome says that something failed.
pub fn is_failure(word: &str) -> bool {
    ["error", "errored", "failed", "failure", "fatal", "timeout", "denied"]
        .iter()
        .any(|failure| failure.eq_ignore_ascii_case(word))
}

/// Whether it looks like a count of tokens that were used.
pub fn looks_like_count(key: &str, value: AnyValue) -> bool {
    // The first tests spare nearly every attribute the splitting of its key.
    (key.contains("oken") || key.contains("usage")) && value.whole() > Some(0) && {
        let key = Key::new(key);
        key.is_about_tokens() && !key.has(&SETTINGS) && !key.is_content()
    }
}

/// Whether it looks like the report of a failure.
pub fn looks_like_error(key: &str, value: AnyValue) -> bool {
    let word = value.word();
    let is_false = value.is_false();
    let may_be_named = ["rror", "xception", "ail"].iter().any(|stem| key.contains(stem));
    if !(may_be_named || is_false || is_failure(word)) {
        return false;
    }
    let key = Key::new(key);
    let is_nothing = || {
        let text = value.text().unwrap_or_default().to_lowercase();
        ["", "0", "false", "null", "none", "[]", "{}"].contains(&&*text)
    };
    let says_so = if key.is_about_errors() {
        // `error.message` reports one, and `tool.result.errors` is a part of what a tool found.
        !is_nothing() && (key.ends_in(&["message"]) || !key.is_content())
    } else if is_false {
        key.ends_in(&["success", "succeeded", "ok"])
    } else {
        is_failure(word)
            && key.ends_in(&["status", "outcome", "state", "level"])
            && !key.is_content()
    };
    says_so && !key.has(&SETTINGS)
}

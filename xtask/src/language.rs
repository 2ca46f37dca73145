//! The language of everything said to a learner. Output for machines never depends on it.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};

/// Where `cargo xtask lang` keeps the choice.
pub const SETTING: &str = ".reservo/lang";
/// Overrides the choice for one command.
pub const VARIABLE: &str = "RESERVO_LANG";

static IN_SPANISH: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Language {
    English,
    Spanish,
}

/// `format!` in the current language. Both texts stand together, so neither can be forgotten.
#[macro_export]
macro_rules! t {
    ($english:literal, $spanish:literal $(, $argument:expr)* $(,)?) => {
        match $crate::language::Language::current() {
            $crate::language::Language::English => format!($english $(, $argument)*),
            $crate::language::Language::Spanish => format!($spanish $(, $argument)*),
        }
    };
}
pub use t;

impl Language {
    pub const ALL: [Self; 2] = [Self::English, Self::Spanish];

    pub fn current() -> Self {
        if IN_SPANISH.load(Ordering::Relaxed) { Self::Spanish } else { Self::English }
    }

    /// Makes this the language of the process.
    pub fn set_current(self) {
        IN_SPANISH.store(self == Self::Spanish, Ordering::Relaxed);
    }

    /// The language asked for by the variable, or else the saved setting, or else the locale.
    pub fn configured(root: Option<&Path>) -> Result<Self> {
        if let Some(value) = std::env::var_os(VARIABLE).filter(|value| !value.is_empty()) {
            return Self::named(&value.to_string_lossy()).context(VARIABLE);
        }
        let saved = root.and_then(|root| std::fs::read_to_string(root.join(SETTING)).ok());
        let saved = saved.and_then(|tag| Self::from_tag(tag.trim()));
        let locale = || Self::from_tag(&sys_locale::get_locale()?);
        Ok(saved.or_else(locale).unwrap_or(Self::English))
    }

    pub fn named(tag: &str) -> Result<Self> {
        Self::from_tag(tag).with_context(|| {
            format!("{tag:?} is not one of the course's language codes: use `en` (English) or `es` (español)")
        })
    }

    /// Reads `es`, `es-MX` and `es_MX.UTF-8` alike.
    fn from_tag(tag: &str) -> Option<Self> {
        let code = tag.split(['-', '_', '.']).next()?;
        Self::ALL.into_iter().find(|language| code.eq_ignore_ascii_case(language.code()))
    }

    pub fn code(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Spanish => "es",
        }
    }

    /// How a page's file name ends.
    pub fn page_suffix(self) -> &'static str {
        match self {
            Self::English => ".md",
            Self::Spanish => ".es.md",
        }
    }
}

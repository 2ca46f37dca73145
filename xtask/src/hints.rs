//! A lesson's `hints.toml`: each exercise's hints, and the Spanish names of its cases.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::course::{Course, Exercise, Lesson};
use crate::files;
use crate::language::Language;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hints {
    pub en: Vec<String>,
    #[serde(default)]
    pub es: Vec<String>,
    /// From a case's rule, as the check spells it.
    #[serde(default)]
    pub cases_es: BTreeMap<String, String>,
}

/// The lesson's hints by exercise id.
pub fn of_lesson(course: &Course, lesson: &Lesson) -> Result<BTreeMap<String, Hints>> {
    let path = lesson.hints();
    toml::from_str(&course.read(&path)?).with_context(|| files::cannot_read(path.as_ref()))
}

impl Hints {
    pub fn of(course: &Course, exercise: &Exercise) -> Result<Self> {
        let mut all = of_lesson(course, &exercise.lesson)?;
        Ok(all.remove(exercise.id()).unwrap_or_default())
    }

    /// In the learner's language, or in English where there is no translation.
    pub fn for_learner(&self) -> &[String] {
        match Language::current() {
            Language::Spanish if !self.es.is_empty() => &self.es,
            _ => &self.en,
        }
    }
}

/// A case's name in the learner's language. A verdict is shown even if the hints cannot be read.
pub fn rule_for_learner(course: &Course, exercise: &Exercise, rule: &str) -> String {
    let translated = match Language::current() {
        Language::English => None,
        Language::Spanish => Hints::of(course, exercise).ok(),
    };
    let translated = translated.and_then(|mut hints| hints.cases_es.remove(rule));
    translated.unwrap_or_else(|| rule.to_owned())
}

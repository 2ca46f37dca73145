//! An account of what was not read: as gaps in the figures, as warnings, and as errors.

use anyhow::bail;
use reservo::signals::{Gaps, Scope};

use super::diagnostics::Diagnostics;
use super::files::Source;
use super::{Format, Options, damage};
use crate::words;

const FORMATS_READ: &str = "The formats that are read: Reservo's run log, OpenTelemetry traces in \
    OTLP/JSON, Anthropic or OpenAI conversations, tau-bench results, tau2 results, Anthropic or \
    OpenAI response bodies or streams, and Claude Code transcripts";

/// What one pass found, with the names of its files.
pub(super) struct Account<'a> {
    pub diagnostics: &'a Diagnostics,
    pub sources: &'a [Source],
    pub options: &'a Options,
}

impl Account<'_> {
    /// What `--strict` does.
    pub fn refuse_damage(&self) -> anyhow::Result<()> {
        if let Some(damage) = self.damage().next() {
            bail!("{damage}. Without --strict, a damaged line is skipped");
        }
        if let Some(source) = self.left_out().0.first() {
            bail!("{} is in no known format. {FORMATS_READ}", source.name);
        }
        Ok(())
    }

    /// Adds all that could change a figure to `gaps`, and the rest to `notes`.
    pub fn add_to(&self, gaps: &mut Gaps, notes: &mut Vec<String>) {
        let since = self.options.since.map(|since| since.at);
        damage::add_gaps(self.diagnostics, self.sources, since, gaps);
        self.diagnostics.not_understood().for_each(|(scope, sentence)| gaps.add(scope, sentence));
        let (lost, foreign) = self.left_out();
        if !lost.is_empty() {
            notes.extend(lost.iter().find_map(|source| source.advice()));
            gaps.add(Scope::Everything, format!(
                "Left out, though they may hold runs: {}. Name one with --from FORMAT to see what is wrong, or move them away.",
                some_of(lost)
            ));
        }
        if !foreign.is_empty() {
            notes.push(format!(
                "Left out, as not the kind of file that is read: {}.",
                some_of(foreign)
            ));
        }
        let copies =
            self.diagnostics.formats.keys().flat_map(|&file| self.sources[file].copies.clone());
        let copies = words::list(copies, 3);
        if !copies.is_empty() {
            notes.push(format!("Left out, as copies of other files: {copies}."));
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings: Vec<_> = self.damage().map(|at| format!("skipped {at}")).collect();
        let unnamed = self.diagnostics.skipped - self.diagnostics.reasons.len() as u64;
        if unnamed > 0 {
            warnings.push(format!("more damaged lines skipped: {unnamed}"));
        }
        if !self.diagnostics.unrecognised.is_empty() {
            let format = self.options.from.map_or("a known format", Format::name);
            let files =
                some_of(self.diagnostics.unrecognised.keys().map(|&file| &self.sources[file]));
            warnings.push(format!("not recognised as {format}, and left out: {files}"));
        }
        warnings
    }

    pub fn why_no_runs(&self) -> String {
        let files = some_of(self.sources);
        if self.sources.is_empty() {
            format!("there are no files in that folder. {FORMATS_READ}")
        } else if let Some(advice) = self.sources.iter().find_map(Source::advice) {
            advice
        } else if let Some(damage) = self.damage().next() {
            format!("no run could be read. The first fault is at {damage}. {FORMATS_READ}")
        } else if self.diagnostics.unrecognised.is_empty() {
            let gaps = self.diagnostics.not_understood().map(|(_, sentence)| sentence);
            let notes: String =
                self.diagnostics.notes().chain(gaps).map(|it| format!(" {it}")).collect();
            format!("there are no runs in {files}.{notes} {FORMATS_READ}")
        } else {
            let cause = self.diagnostics.unrecognised.iter().find_map(|(&file, error)| {
                Some(format!(
                    "The first record of {}: {}",
                    self.sources[file].name,
                    error.as_ref()?
                ))
            });
            let cause = cause.as_deref().unwrap_or("--from FORMAT says what is wrong");
            format!("nothing in {files} is recognised. {cause}. {FORMATS_READ}")
        }
    }

    fn damage(&self) -> impl Iterator<Item = String> {
        let reasons = self.diagnostics.reasons.iter();
        reasons.map(|(at, reason)| format!("{}:{}: {reason}", self.sources[at.file].name, at.line))
    }

    /// The files that were left out: those that may hold runs, and the others.
    fn left_out(&self) -> (Vec<&Source>, Vec<&Source>) {
        let has_transcripts = self.diagnostics.formats.values().any(|&it| it == Format::ClaudeCode);
        let (mut lost, mut foreign) = (Vec::new(), Vec::new());
        for file in self.diagnostics.unrecognised.keys() {
            let source = &self.sources[*file];
            let is_lost =
                !self.diagnostics.unwanted.contains(file) && source.may_hold_runs(has_transcripts);
            if is_lost { &mut lost } else { &mut foreign }.push(source);
        }
        (lost, foreign)
    }
}

/// The first few names, and how many more there are.
fn some_of<'a>(sources: impl IntoIterator<Item = &'a Source>) -> String {
    words::list(sources.into_iter().map(|source| source.name.clone()), 3)
}

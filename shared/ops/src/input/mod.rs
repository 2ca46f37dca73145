//! From the paths on a command line to [`Signals`] or [`Trail`]s.
//!
//! `files` finds and decodes the files and cuts them into records. `formats` translates records
//! into events. `scan` runs the two on every core, and `collect` keeps what comes out. Nothing
//! here prints: warnings and progress go to the caller.

mod collect;
mod files;
mod findings;
mod formats;
mod importer;
mod options;
mod output;
mod scan;
mod skim;
mod spool;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{bail, ensure};
use jiff::Timestamp;
use reservo::cost::PriceList;
use reservo::log::Trail;
use reservo::signals::Signals;

pub(crate) use files::read_text;
pub use findings::{Affects, Gap};
pub use formats::Format;
pub use options::Options;

use self::collect::{Collect, Events};
use self::files::Source;
use self::findings::Findings;
use self::scan::Scan;

const FORMATS_READ: &str = "The formats that are read: Reservo's run log, Anthropic or OpenAI \
    conversations, tau-bench results, tau2 results, Anthropic or OpenAI response bodies, and \
    Claude Code transcripts";

/// Is told of each few bytes that are read, by any thread.
pub type Progress = Arc<dyn Fn(u64) + Send + Sync>;

/// Picks runs by their id.
type Wanted<'a> = &'a (dyn Fn(&str) -> bool + Sync);

/// Logs and transcripts, which can be read more than once.
///
/// ```
/// use reservo::cost::PriceList;
/// use reservo_ops::input::{Input, Options};
///
/// let folder = tempfile::tempdir()?;
/// let chat = r#"[{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]"#;
/// std::fs::write(folder.path().join("chat.json"), chat)?;
///
/// let input = Input::open(&[folder.path().into()], &Options::default())?;
/// let folded = input.fold(PriceList::course().into())?;
/// assert_eq!((folded.signals.model_calls(), folded.formats), (1, vec!["conversations"]));
/// assert_eq!(input.trails(&|_| true)?[0].run_id, "chat.json#1");
/// # Ok::<(), anyhow::Error>(())
/// ```
#[derive(Debug)]
pub struct Input {
    sources: Vec<Source>,
    options: Options,
}

/// What the input holds.
#[derive(Debug)]
#[non_exhaustive]
pub struct Folded {
    /// The signals of its runs.
    pub signals: Signals,
    /// How many damaged lines were left out.
    pub skipped_lines: u64,
    /// The [names](Format::name) of the formats that were found.
    pub formats: Vec<&'static str>,
    /// Caveats that a report must show, a sentence each.
    pub notes: Vec<String>,
    /// What was not understood or left out. A report shows these too.
    pub gaps: Vec<Gap>,
    /// The first few damaged lines, and the files that were not read.
    pub warnings: Vec<String>,
}

impl Input {
    /// Finds the files at and under `paths`, each once. `-` is stdin.
    ///
    /// # Errors
    ///
    /// If a path cannot be read, or `--since` is not before `--until`.
    pub fn open(paths: &[PathBuf], options: &Options) -> anyhow::Result<Self> {
        if let (Some(since), Some(until)) = (options.since, options.until) {
            ensure!(since < until, "--since ({since}) must be earlier than --until ({until})");
        }
        Ok(Self { sources: Source::find(paths)?, options: options.clone() })
    }

    /// The size of the files, which is what [`Progress`] adds up to in one pass.
    pub fn bytes(&self) -> u64 {
        self.sources.iter().map(|source| source.bytes).sum()
    }

    /// The signals of every run.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or breaks a limit, `--strict` refuses it, or there is no run.
    pub fn fold(&self, prices: Arc<PriceList>) -> anyhow::Result<Folded> {
        self.fold_with_progress(prices, Arc::new(drop))
    }

    /// Like [`Self::fold`], and tells `progress` how it goes.
    ///
    /// # Errors
    ///
    /// The same.
    pub fn fold_with_progress(
        &self,
        prices: Arc<PriceList>,
        progress: Progress,
    ) -> anyhow::Result<Folded> {
        let fold =
            |wanted: Wanted| self.scan(wanted, progress.clone(), || Signals::new(prices.clone()));
        let (mut signals, findings) = fold(&|_| true)?;
        ensure!(signals.run_count() > 0, self.why_no_runs(&findings));

        let mut notes: Vec<_> = findings.notes().collect();
        if let Some(window) = self.window(&signals) {
            ensure!(!window.is_empty(), why_window_is_empty(&signals));
            let undated = signals.runs().filter(|(_, run)| run.started_at.is_none()).count();
            if undated > 0 {
                notes.push(format!("Runs with no time are outside any window: {undated} here."));
            }
            // When a run started is known only once everything is read, hence a second pass.
            if window.len() < signals.runs().len() {
                signals = fold(&|id| window.contains(id))?.0;
            }
        }
        let formats = findings.formats.iter().map(|format| format.name()).collect();
        let warnings = self.warnings(&findings);
        let mut gaps: Vec<_> = findings.all_gaps().collect();
        let (lost, foreign) = self.left_out(&findings);
        if !lost.is_empty() {
            let files = some_of(lost.into_iter());
            let sentence = format!(
                "Left out, though they may hold runs: {files}. Name one with --from FORMAT to see what is amiss."
            );
            gaps.push(Gap { affects: Affects::Everything, sentence });
        }
        if !foreign.is_empty() {
            notes.push(format!(
                "Left out, as not the kind of file that is read: {}.",
                some_of(foreign.into_iter())
            ));
        }
        Ok(Folded { signals, skipped_lines: findings.skipped, formats, notes, gaps, warnings })
    }

    /// The events of the runs whose id is `wanted`, in order and with content. The runs come in
    /// the order in which they started.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or breaks a limit, or `--strict` refuses it.
    pub fn trails(&self, wanted: &(dyn Fn(&str) -> bool + Sync)) -> anyhow::Result<Vec<Trail>> {
        let mut trails = self.scan(wanted, Arc::new(drop), Events::default)?.0.into_trails();
        trails.retain(|trail| {
            self.options.admits(trail.events.iter().filter_map(|event| event.ts).min())
        });
        Ok(trails)
    }

    fn scan<C: Collect>(
        &self,
        wanted: Wanted,
        progress: Progress,
        new: impl Fn() -> C + Sync,
    ) -> anyhow::Result<(C, Findings)> {
        let (sources, options) = (&self.sources, &self.options);
        let (collected, findings) = Scan { sources, options, wanted, progress }.run(new)?;
        if options.strict {
            if let Some(damage) = self.damage(&findings).next() {
                bail!("{damage}. Without --strict, a damaged line is skipped");
            }
            if let Some(source) = self.left_out(&findings).0.first() {
                bail!("{} is in no known format. {FORMATS_READ}", source.name);
            }
        }
        Ok((collected, findings))
    }

    /// The runs that `--since` and `--until` select, if either is given.
    fn window<'a>(&self, signals: &'a Signals) -> Option<HashSet<&'a str>> {
        self.options.since.or(self.options.until)?;
        let selected = signals.runs().filter(|(_, run)| self.options.admits(run.started_at));
        Some(selected.map(|(id, _)| id).collect())
    }

    fn damage(&self, findings: &Findings) -> impl Iterator<Item = String> {
        let name = |file: usize| &self.sources[file].name;
        let damage = findings.damage.iter();
        damage.map(move |(at, reason)| format!("{}:{}: {reason}", name(at.file), at.line))
    }

    fn unrecognised(&self, findings: &Findings) -> impl Iterator<Item = &Source> {
        findings.unrecognised.iter().map(|&file| &self.sources[file])
    }

    /// The files that were left out: those that may hold runs, and the others.
    fn left_out(&self, findings: &Findings) -> (Vec<&Source>, Vec<&Source>) {
        let (mut lost, mut foreign) = (Vec::new(), Vec::new());
        for file in &findings.unrecognised {
            let source = &self.sources[*file];
            let is_lost = !findings.unwanted.contains(file) && source.may_hold_runs();
            if is_lost { &mut lost } else { &mut foreign }.push(source);
        }
        (lost, foreign)
    }

    fn warnings(&self, findings: &Findings) -> Vec<String> {
        let mut warnings: Vec<_> =
            self.damage(findings).map(|at| format!("skipped {at}")).collect();
        let unnamed = findings.skipped - findings.damage.len() as u64;
        if unnamed > 0 {
            warnings.push(format!("more damaged lines skipped: {unnamed}"));
        }
        if !findings.unrecognised.is_empty() {
            let format = self.options.from.map_or("a known format", Format::name);
            let files = some_of(self.unrecognised(findings));
            warnings.push(format!("not recognised as {format}, and left out: {files}"));
        }
        warnings
    }

    fn why_no_runs(&self, findings: &Findings) -> String {
        let files = some_of(self.sources.iter());
        if self.sources.is_empty() {
            format!("there are no files in that folder. {FORMATS_READ}")
        } else if let Some(damage) = self.damage(findings).next() {
            format!("no run could be read. The first fault is at {damage}. {FORMATS_READ}")
        } else if findings.unrecognised.is_empty() {
            format!("there are no runs in {files}. {FORMATS_READ}")
        } else {
            format!(
                "nothing in {files} is recognised. {FORMATS_READ}. --from FORMAT says what is amiss"
            )
        }
    }
}

/// The first few names, and how many more there are.
fn some_of<'a>(mut sources: impl Iterator<Item = &'a Source>) -> String {
    let names: Vec<_> = sources.by_ref().take(3).map(|source| source.name.as_str()).collect();
    match sources.count() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

fn why_window_is_empty(signals: &Signals) -> String {
    let starts = || signals.runs().filter_map(|(_, run)| run.started_at);
    match Option::<Timestamp>::zip(starts().min(), starts().max()) {
        Some((first, last)) => format!(
            "no run started within --since and --until: the first started at {first}, and the \
             last at {last}"
        ),
        None => "the input records no times, so --since and --until select nothing".to_owned(),
    }
}

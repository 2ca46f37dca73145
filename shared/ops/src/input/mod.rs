//! From the paths on a command line to [`Signals`] or [`Trail`]s.

mod options;

use std::fs;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};
use reservo::cost::PriceList;
use reservo::log::{self, Event, Trail};
use reservo::signals::Signals;

pub use options::{Format, Options};

use crate::terminal;

/// Logs and transcripts, which can be read more than once.
#[derive(Debug)]
pub struct Input {
    files: Vec<(PathBuf, Vec<u8>)>,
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
}

impl Input {
    /// Finds the files behind `paths`. `-` is stdin.
    pub fn open(paths: &[PathBuf], options: &Options) -> anyhow::Result<Self> {
        let mut files = Vec::new();
        for path in paths {
            let mut bytes = Vec::new();
            if path.as_os_str() == "-" {
                io::stdin().read_to_end(&mut bytes).context("cannot read stdin")?;
            } else {
                bytes =
                    fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            }
            files.push((path.clone(), bytes));
        }
        files.sort();
        files.dedup();
        Ok(Self { files, options: options.clone() })
    }

    /// The signals of every run. Warns of damaged lines, and fails if nothing is recognised.
    pub fn fold(&self, prices: Arc<PriceList>) -> anyhow::Result<Folded> {
        let (events, damage) = self.events()?;
        damage.iter().for_each(|line| terminal::remark("warning", line));
        ensure!(!events.is_empty(), "nothing in the input is a run log");
        Ok(Folded {
            signals: Signals::of(&events, prices),
            skipped_lines: damage.len() as u64,
            formats: vec![Format::RunLog.name()],
            notes: Vec::new(),
        })
    }

    /// The events of the runs whose id is `wanted`, in order and with content. It warns of nothing.
    pub fn trails(&self, wanted: &(dyn Fn(&str) -> bool + Sync)) -> anyhow::Result<Vec<Trail>> {
        let (events, _) = self.events()?;
        Ok(Trail::split(events.into_iter().filter(|event| wanted(&event.run_id))))
    }

    fn events(&self) -> anyhow::Result<(Vec<Event>, Vec<String>)> {
        let (mut events, mut damage) = (Vec::new(), Vec::new());
        for (path, bytes) in &self.files {
            let log = log::read(&bytes[..]).with_context(|| path.display().to_string())?;
            events.extend(log.events);
            for line in log.skipped {
                let named = format!("{}:{}: {}", path.display(), line.number, line.reason);
                ensure!(!self.options.strict, named);
                damage.push(named);
            }
        }
        Ok((events, damage))
    }
}

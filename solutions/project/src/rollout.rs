//! Which version serves a customer, and the canary that takes a bad one away.

use std::collections::HashSet;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use nexo::{Candidate, Settings};
use reservo::canary::{Canary, ENOUGH_EVIDENCE, Share};
use reservo::signals::Signals;
use reservo::{Task, log};

pub struct Rollout {
    name: String,
    prompt: String,
    test: Option<Test>,
}

/// What serves one email. It is chosen once, so a rollback never changes a run halfway.
pub struct Version<'a> {
    pub prompt: &'a str,
    name: &'a str,
    customer: &'a str,
    /// The candidate that this run is evidence about, in whichever arm it is.
    canary: Option<&'a str>,
}

struct Test {
    candidate: Candidate,
    share: Share,
    /// The names of the candidates that were rolled back, one a line.
    file: PathBuf,
    state: Mutex<State>,
}

/// The customers who have met a failure, in each arm. One who keeps trying is still one.
#[derive(Default)]
struct State {
    canary: HashSet<String>,
    control: HashSet<String>,
    is_rolled_back: bool,
}

impl Rollout {
    pub fn open(settings: &Settings) -> Result<Self> {
        let test = settings.candidate.as_ref().map(|candidate| Test::resume(candidate, settings));
        let (name, prompt) = (settings.version.clone(), settings.prompt.clone());
        Ok(Self { name, prompt, test: test.transpose()? })
    }

    pub fn version_for<'a>(&'a self, customer: &'a str) -> Version<'a> {
        let current = Version { prompt: &self.prompt, name: &self.name, customer, canary: None };
        let Some(test) = self.test.as_ref().filter(|test| !test.state().is_rolled_back) else {
            return current;
        };
        let Candidate { name, prompt, .. } = &test.candidate;
        let control = Version { canary: Some(name), ..current };
        let is_chosen = Canary::new(name, test.share).includes(customer);
        if is_chosen { Version { prompt, name, ..control } } else { control }
    }

    /// Takes in a run that has ended.
    pub fn count(&self, signals: &Signals) {
        if let Some(test) = &self.test {
            test.count(signals);
        }
    }
}

impl Version<'_> {
    pub fn label<'t>(&self, task: Task<'t>) -> Task<'t> {
        let task = task.label("version", self.name).label("customer", self.customer);
        match self.canary {
            Some(candidate) => task.label("canary", candidate),
            None => task,
        }
    }
}

impl Test {
    /// The counts come back from the log. A rollback has a file of its own, since logs are rotated.
    fn resume(candidate: &Candidate, settings: &Settings) -> Result<Self> {
        let names = String::from_utf8(read_if_there(&settings.rollout)?)?;
        let is_rolled_back = names.lines().any(|name| name == candidate.name);
        let test = Self {
            candidate: candidate.clone(),
            share: Share::new(candidate.share)?,
            file: settings.rollout.clone(),
            state: Mutex::new(State { is_rolled_back, ..State::default() }),
        };
        let so_far = log::read(read_if_there(&settings.log)?.as_slice())?;
        test.count(&Signals::of_log(&so_far, settings.prices.clone()));
        Ok(test)
    }

    fn count(&self, signals: &Signals) {
        let name = self.candidate.name.as_str();
        let mut state = self.state();
        for (_, run) in signals.runs() {
            // The label leaves out approvals, and whatever came before this candidate.
            if run.is_failure()
                && run.labels.get("canary") == Some(name)
                && let Some(customer) = run.labels.get("customer")
            {
                let is_canary = run.labels.get("version") == Some(name);
                let arm = if is_canary { &mut state.canary } else { &mut state.control };
                arm.insert(customer.to_owned());
            }
        }
        // It holds however often it is looked at, so the look is after every run.
        let evidence = self.share.evidence(state.canary.len() as u64, state.control.len() as u64);
        if evidence >= ENOUGH_EVIDENCE && !state.is_rolled_back {
            // First in memory: a full disk must not keep a bad version in service.
            state.is_rolled_back = true;
            if let Err(error) = self.record_rollback() {
                eprintln!("{name} is rolled back, but not in {}: {error}", self.file.display());
            }
        }
    }

    fn record_rollback(&self) -> io::Result<()> {
        let mut file = OpenOptions::new().create(true).append(true).open(&self.file)?;
        writeln!(file, "{}", self.candidate.name)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Only a missing file is an empty one. To take any error for that would undo a rollback.
fn read_if_there(path: &Path) -> Result<Vec<u8>> {
    let cannot_read = || format!("cannot read {}", path.display());
    if !path.try_exists().with_context(cannot_read)? {
        return Ok(Vec::new());
    }
    fs::read(path).with_context(cannot_read)
}

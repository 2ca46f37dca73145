//! Copies among runs that have no id of their own: responses, conversations and trials.

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::{Copies, numbered};
use crate::input::diagnostics::Position;

pub fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// What a run has in common with its copies.
#[derive(Clone, Copy)]
pub enum Identity {
    /// No other run has this key. Of those that do, the one with the most tokens stands.
    Key { key: u64, tokens: u64 },
    /// Two runs may say the very same, so it counts as often as any one file has it.
    Content(u64),
    /// The hash of a conversation, which is also left out if another goes on from its `history`.
    Conversation { content: u64, history: u64 },
}

/// A trial of a benchmark's task.
pub struct Trial {
    pub task_id: String,
    pub number: Option<String>,
    /// What tells its task from another domain's with the same id, if the file says.
    pub definition: Option<u64>,
    /// The user's first message.
    pub opening: u64,
}

#[derive(Default)]
pub struct Fingerprints {
    runs: HashMap<String, (Position, Identity)>,
    /// The histories that some conversation went on from.
    continued: HashSet<u64>,
    trials: Vec<(Position, String, Trial)>,
}

impl Fingerprints {
    /// Sets the identity of a run, in the place of any that it had.
    pub fn add_run(&mut self, run_id: &str, at: Position, identity: Identity) {
        self.runs.insert(run_id.to_owned(), (at, identity));
    }

    pub fn add_continued(&mut self, history: u64) {
        self.continued.insert(history);
    }

    pub fn add_trial(&mut self, run_id: &str, at: Position, trial: Trial) {
        self.trials.push((at, run_id.to_owned(), trial));
    }

    pub fn merge(&mut self, other: Self) {
        self.runs.extend(other.runs);
        self.continued.extend(other.continued);
        self.trials.extend(other.trials);
    }

    pub fn into_copies(mut self) -> Copies {
        let runs = self.copied_runs();
        self.trials.retain(|(_, run_id, _)| !runs.contains(run_id));
        self.trials.sort_by(|a, b| (&a.2.task_id, a.0).cmp(&(&b.2.task_id, b.0)));
        let tasks = self.trials.chunk_by(|a, b| a.2.task_id == b.2.task_id).flat_map(other_tasks);
        Copies { runs, tasks: tasks.collect(), ..Copies::default() }
    }

    fn copied_runs(&self) -> HashSet<String> {
        let (mut copies, mut by_key, mut by_content) = (Vec::new(), Vec::new(), Vec::new());
        for (run_id, &(at, identity)) in &self.runs {
            match identity {
                Identity::Key { key, tokens } => by_key.push((key, Reverse(tokens), at, run_id)),
                Identity::Conversation { history, .. } if self.continued.contains(&history) => {
                    copies.push(run_id)
                }
                Identity::Content(content) | Identity::Conversation { content, .. } => {
                    by_content.push((content, at.file, run_id));
                }
            }
        }
        by_key.sort_unstable();
        copies
            .extend(by_key.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[1].3));
        by_content.sort_unstable();
        for alike in by_content.chunk_by(|a, b| a.0 == b.0) {
            let fullest = alike.chunk_by(|a, b| a.1 == b.1).min_by_key(|file| Reverse(file.len()));
            let is_copy = |run: &&(_, usize, _)| fullest.is_some_and(|file| file[0].1 != run.1);
            copies.extend(alike.iter().filter(is_copy).map(|run| run.2));
        }
        copies.into_iter().cloned().collect()
    }
}

/// Of the `trials` that share a task id, the runs of tasks other than the first, with their new ids.
fn other_tasks(trials: &[(Position, String, Trial)]) -> Vec<(String, String)> {
    // A trial that crashed does not say what its task was, and the others in its file do.
    let defined = trials.iter().filter_map(|(at, _, trial)| Some((at.file, trial.definition?)));
    let by_file: HashMap<_, _> = defined.clone().collect();
    let is_shared = if by_file.is_empty() {
        // Then the only sign is one trial's number on two different questions.
        let mut openings = HashMap::default();
        let mut numbered =
            trials.iter().filter_map(|(.., it)| Some((it.number.as_ref()?, it.opening)));
        numbered.any(|(number, opening)| *openings.entry(number).or_insert(opening) != opening)
    } else {
        defined.map(|(_, definition)| definition).collect::<HashSet<_>>().len() > 1
    };
    let mut tasks = IndexSet::new();
    let renamed = trials.iter().filter(|_| is_shared).filter_map(|(at, run_id, trial)| {
        let task = trial.definition.or(by_file.get(&at.file).copied()).ok_or(at.file);
        Some((run_id.clone(), numbered(&trial.task_id, tasks.insert_full(task).0)?))
    });
    renamed.collect()
}

//! tau-bench's results: a conversation and a reward for each trial.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use reservo::log::RunJudged;
use reservo::outcome::Outcome;
use serde::Deserialize;

use super::conversation::{self, Conversation};
use super::{Collect, Json, Loose, Output, Raw, Read, Reader, parse};
use crate::input::{Affects, Gap};
use crate::text::clip;
use crate::wire::message::Message;

/// How near to 1 a reward must be, by tau-bench's own rule.
const REWARD_TOLERANCE: f64 = 1e-6;

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Trial<'a> {
    traj: Loose<Message<'a>>,
    reward: Raw<'a>,
    task_id: Raw<'a>,
    trial: Raw<'a>,
    model: Raw<'a>,
    system: Raw<'a>,
}

#[derive(Default)]
pub(super) struct Trials(Fingerprints);

impl Reader for Trials {
    fn recognises(json: &str) -> bool {
        parse::<Trial>(json).is_ok_and(|trial| trial.traj.is_list())
    }

    fn read<C: Collect>(&mut self, record: Json, output: &mut Output<C>) -> Read {
        let Trial { traj, reward, task_id, trial, model, system } = *parse(record.text)?;
        if !traj.is_list() {
            return Err("a tau-bench result needs a list of messages in \"traj\"".into());
        }
        if reward.exists() && reward.f64().is_none() {
            return Err("a tau-bench result's \"reward\" must be a number".into());
        }
        conversation::check_all(&traj)?;
        let run_id = Conversation::new(model, system, output).read(task_id, &traj, output);
        self.0.add([task_id, trial, reward, model], &traj);
        if let Some(reward) = reward.f64() {
            output.emit(None, &run_id, judge(reward));
        }
        Ok(())
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    fn finish<C: Collect>(self, output: &mut Output<C>) {
        self.0.name_copies(output);
    }
}

pub(super) fn judge(reward: f64) -> RunJudged {
    let succeeded = (reward - 1.0).abs() <= REWARD_TOLERANCE;
    RunJudged::new(if succeeded { Outcome::TaskSucceeded } else { Outcome::TaskNotSucceeded })
}

/// Finds the trials that are there twice. Two evaluations number their trials alike, so what was
/// said must match too.
#[derive(Default)]
pub(super) struct Fingerprints(HashMap<u64, (String, u64)>);

impl Fingerprints {
    /// `marks` are its task, its number, and whatever else a copy would share.
    pub fn add(&mut self, marks: [Raw; 4], messages: &Loose<Message>) {
        let [Some(task), Some(trial)] = [marks[0].id(), marks[1].id()] else { return };
        let mut hasher = DefaultHasher::new();
        marks.map(|mark| mark.id()).hash(&mut hasher);
        // Lengths tell conversations apart, at a fraction of the cost of their text.
        messages.items().for_each(|message| message.content.json().len().hash(&mut hasher));
        let name = || (format!("trial {} of task {}", clip(&trial, 40), clip(&task, 40)), 0);
        self.0.entry(hasher.finish()).or_insert_with(name).1 += 1;
    }

    pub fn merge(&mut self, other: Self) {
        for (hash, (name, times)) in other.0 {
            self.0.entry(hash).or_insert((name, 0)).1 += times;
        }
    }

    pub fn name_copies<C>(self, output: &mut Output<C>) {
        let copied: Vec<_> = self.0.into_values().filter(|(_, times)| *times > 1).collect();
        if let Some((first, _)) = copied.iter().min() {
            let sentence = format!(
                "Some trials are in the input twice, and each copy counts as a trial: {} here, such as {first}. Take the copies out.",
                copied.len()
            );
            output.findings.gaps.insert(Gap { affects: Affects::Outcomes, sentence });
        }
    }
}

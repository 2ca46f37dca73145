//! tau-bench's results: a conversation and a reward for each trial.

use reservo::log::RunJudged;
use reservo::outcome::Outcome;
use serde::Deserialize;

use super::conversation::{self, Conversation};
use super::history::hash_of;
use super::{Aggregate, Json, Lenient, Output, Raw, Read, Reader, parse};
use crate::input::copies::{self, Identity, hash};
use crate::wire::message::Message;

/// How near to 1 a reward must be, by tau-bench's own rule.
const REWARD_TOLERANCE: f64 = 1e-6;

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Trial<'a> {
    traj: Lenient<Message<'a>>,
    reward: Raw<'a>,
    task_id: Raw<'a>,
    trial: Raw<'a>,
    model: Raw<'a>,
    system: Raw<'a>,
    info: Lenient<Info<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Info<'a> {
    task: Lenient<Info<'a>>,
    instruction: Raw<'a>,
}

#[derive(Default)]
pub(super) struct Trials;

impl Reader for Trials {
    fn recognises(json: &str) -> bool {
        parse::<Trial>(json).is_ok_and(|trial| trial.traj.is_list())
    }

    fn read<C: Aggregate>(&mut self, record: Json, output: &mut Output<C>) -> Read {
        let Trial { traj, reward, task_id, trial, model, system, info } = *parse(record.text)?;
        if !traj.is_list() {
            return Err("a tau-bench result needs a list of messages in \"traj\"".into());
        }
        if reward.exists() && reward.f64().is_none() {
            return Err("a tau-bench result's \"reward\" must be a number".into());
        }
        conversation::check_all(&traj)?;
        let run_id = Conversation::new(model, system, output).read(task_id, &traj, output);
        let instruction = info.get(|info| info.task.get(|task| task.instruction));
        let marks = Marks {
            task_id,
            number: trial,
            definition: instruction,
            model,
            others: [reward, Raw::default()],
        };
        marks.add(&run_id, &traj, output);
        if let Some(reward) = reward.f64() {
            output.emit(None, &run_id, judge(reward));
        }
        Ok(())
    }
}

pub(super) fn judge(reward: f64) -> RunJudged {
    let succeeded = (reward - 1.0).abs() <= REWARD_TOLERANCE;
    RunJudged::new(if succeeded { Outcome::TaskSucceeded } else { Outcome::TaskNotSucceeded })
}

/// What a trial says of itself, by which its copies are found and its task is told from others.
pub(super) struct Marks<'a> {
    pub task_id: Raw<'a>,
    pub number: Raw<'a>,
    /// Every domain numbers its tasks from 0, and this differs between them.
    pub definition: Raw<'a>,
    pub model: Raw<'a>,
    /// Whatever else a copy would share.
    pub others: [Raw<'a>; 2],
}

impl Marks<'_> {
    pub fn add<C>(self, run_id: &str, messages: &Lenient<Message>, output: &mut Output<C>) {
        let Some((fingerprints, task_id)) = output.fingerprints.as_mut().zip(self.task_id.id())
        else {
            return;
        };
        let number = self.number.id();
        // Two evaluations number their trials alike, so what was said must match too.
        let said = Vec::from_iter(messages.items().map(hash_of));
        if number.is_some() && !said.is_empty() {
            let key = hash((&task_id, &number, self.model.id(), self.others.map(Raw::text), said));
            fingerprints.add_run(run_id, output.at, Identity::Key { key, tokens: 0 });
        }
        let definition = self.definition.str().map(|text| hash((text, self.model.id())));
        let opening = messages.items().find(|it| it.role.word() == "user").map_or(0, hash_of);
        fingerprints.add_trial(
            run_id,
            output.at,
            copies::Trial { task_id, number, definition, opening },
        );
    }
}

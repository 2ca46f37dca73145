//! tau-bench's results: a conversation and a reward for each trial.

use reservo::log::RunJudged;
use reservo::outcome::Outcome;
use serde::Deserialize;

use super::conversation::{self, Conversation};
use super::{Collect, Json, Loose, Output, Raw, Read, Reader, parse};
use crate::wire::message::Message;

/// How near to 1 a reward must be, by tau-bench's own rule.
const REWARD_TOLERANCE: f64 = 1e-6;

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Trial<'a> {
    traj: Loose<Message<'a>>,
    reward: Raw<'a>,
    task_id: Raw<'a>,
    model: Raw<'a>,
    system: Raw<'a>,
}

#[derive(Default)]
pub(super) struct Trials;

impl Reader for Trials {
    fn recognises(json: &str) -> bool {
        parse::<Trial>(json).is_ok_and(|trial| trial.traj.is_list())
    }

    fn read<C: Collect>(&mut self, record: Json, output: &mut Output<C>) -> Read {
        let Trial { traj, reward, task_id, model, system } = *parse(record.text)?;
        if !traj.is_list() {
            return Err("a tau-bench result needs a list of messages in \"traj\"".into());
        }
        if reward.exists() && reward.f64().is_none() {
            return Err("a tau-bench result's \"reward\" must be a number".into());
        }
        conversation::check_all(&traj)?;
        let run_id = Conversation::new(model, system, output).read(task_id, &traj, output);
        if let Some(reward) = reward.f64() {
            let succeeded = (reward - 1.0).abs() <= REWARD_TOLERANCE;
            let outcome =
                if succeeded { Outcome::TaskSucceeded } else { Outcome::TaskNotSucceeded };
            output.emit(None, &run_id, RunJudged::new(outcome));
        }
        Ok(())
    }
}

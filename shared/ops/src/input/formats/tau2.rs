//! tau2-bench's results, whole or as bare simulations. A simulation is a run.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use reservo::log::{RunFinished, RunStarted, Status};
use serde::Deserialize;

use super::conversation::{self, Conversation};
use super::tau_bench::{Marks, judge};
use super::{Aggregate, Json, Lenient, Output, Raw, Read, Reader, parse};
use crate::input::diagnostics::{Extent, Unknown};
use crate::wire::message::Message;

/// The results, or one simulation.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Record<'a> {
    info: Lenient<Info<'a>>,
    /// Each is parsed in its turn, so that only one is in memory.
    simulations: Raw<'a>,
    task_id: Raw<'a>,
    trial: Raw<'a>,
    start_time: Raw<'a>,
    end_time: Raw<'a>,
    duration: Raw<'a>,
    termination_reason: Raw<'a>,
    reward_info: Lenient<Info<'a>>,
    messages: Lenient<Message<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Info<'a> {
    agent_info: Lenient<Info<'a>>,
    environment_info: Lenient<Info<'a>>,
    llm: Raw<'a>,
    domain_name: Raw<'a>,
    reward: Raw<'a>,
}

impl Record<'_> {
    fn is_simulation(&self) -> bool {
        self.reward_info.exists() && self.task_id.exists()
            || self.termination_reason.exists() && self.trial.exists()
    }
}

#[derive(Default)]
pub(super) struct Simulations;

impl Reader for Simulations {
    fn recognises(json: &str) -> bool {
        parse::<Record>(json).is_ok_and(|record| {
            record.is_simulation() || record.simulations.is_list() && record.info.exists()
        })
    }

    fn read<C: Aggregate>(&mut self, json: Json, output: &mut Output<C>) -> Read {
        let record = parse::<Record>(json.text)?;
        let Some(simulations) = record.simulations.parse::<Vec<Raw>>() else {
            return Self::read_simulation(&record, &Lenient::Absent, output);
        };
        output.diagnostics.files_of_lists.insert(output.at.file);
        for simulation in simulations {
            output.at.rank += 1;
            let read = parse(simulation.json())
                .and_then(|it| Self::read_simulation(&it, &record.info, output));
            if let Err(super::Rejection::Damaged(reason)) = read {
                output.diagnostics.skip(output.at, Extent::Run, reason);
            }
        }
        Ok(())
    }
}

impl Simulations {
    fn read_simulation<C: Aggregate>(
        run: &Record,
        info: &Lenient<Info>,
        output: &mut Output<C>,
    ) -> Read {
        if !run.messages.is_list() && !run.is_simulation() {
            return Err("a tau2 simulation needs a list of \"messages\"".into());
        }
        conversation::check_all(&run.messages)?;
        let reward = run.reward_info.get(|info| info.reward);
        let model = info.get(|info| info.agent_info.get(|agent| agent.llm));
        let status = run.termination_reason.id().map(|reason| match reason.as_str() {
            "user_stop" | "agent_stop" => Status::Completed,
            "max_steps" => Status::MaxIterations,
            _ => Status::Other(reason),
        });

        let mut conversation = Conversation::new(model, Raw::default(), output);
        let definition = info.get(|info| info.environment_info.get(|it| it.domain_name));
        let marks = Marks {
            task_id: run.task_id,
            number: run.trial,
            definition,
            model,
            others: [reward, run.start_time],
        };
        marks.add(&conversation.run_id, &run.messages, output);
        conversation.ts = time(run.start_time);
        let started = RunStarted::new().task_id(run.task_id.id()).end_unrecorded(status.is_none());
        conversation.start(started, run.messages.items().find(|m| m.role.word() == "user"), output);
        for (index, message) in run.messages.items().enumerate() {
            // The agent's opening words are a constant, which no model wrote.
            if index == 0 && message.role.word() == "assistant" && !message.usage.exists() {
                continue;
            }
            conversation.ts = time(message.timestamp).or(conversation.ts);
            let batch = message.tool_messages.parse::<Lenient<Message>>().unwrap_or_default();
            let alone = (!batch.is_list()).then_some(message);
            // The simulated user has tools of its own.
            for message in batch.items().chain(alone).filter(|m| m.requestor.word() != "user") {
                conversation.add(message, output);
            }
        }

        let ts = time(run.end_time).or(conversation.ts);
        if let Some(status) = status {
            let ms = run.duration.f64().filter(|s| *s >= 0.0).map(|s| (s * 1000.0).round() as u64);
            output.emit(ts, &conversation.run_id, RunFinished::new(status).latency_ms(ms));
        }
        if let Some(reward) = reward.f64() {
            output.emit(ts, &conversation.run_id, judge(reward));
        } else if reward.exists() {
            output.diagnostics.unknown(Unknown::Outcome, reward.json());
        }
        Ok(())
    }
}

/// tau2 writes local times with no offset. They are taken as UTC.
fn time(written: Raw) -> Option<Timestamp> {
    let text = written.word();
    text.parse().ok().or_else(|| Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
}

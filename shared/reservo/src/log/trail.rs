//! One run's events, picked out of a log in which runs are mixed.

use std::collections::{HashMap, VecDeque};

use indexmap::IndexMap;

use super::{Event, EventKind, RunFinished, RunStarted, ToolResult, ToolUse};
use crate::clock::Timestamp;

/// The events of one run, in order.
#[derive(Debug, Clone, PartialEq)]
pub struct Trail {
    /// The run's id.
    pub run_id: String,
    /// Its events.
    pub events: Vec<Event>,
}

/// A tool call as the log has it. One half or the other may be missing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LoggedCall<'a> {
    /// The tool's name.
    pub tool: &'a str,
    /// The request, unless the log begins after it.
    pub request: Option<&'a ToolUse>,
    /// The result, unless the run died first.
    pub result: Option<&'a ToolResult>,
    /// The sub-agent that made it.
    pub agent: Option<&'a str>,
    /// When the request was logged.
    pub requested_at: Option<Timestamp>,
    /// When the result was.
    pub answered_at: Option<Timestamp>,
}

impl Trail {
    /// Sorts events into runs, in the order in which the runs first appear.
    pub fn split(events: impl IntoIterator<Item = Event>) -> Vec<Self> {
        let mut runs: IndexMap<String, Vec<Event>> = IndexMap::new();
        for event in events {
            runs.entry(event.run_id.clone()).or_default().push(event);
        }
        runs.into_iter().map(|(run_id, events)| Self { run_id, events }).collect()
    }

    /// How the run began.
    pub fn started(&self) -> Option<&RunStarted> {
        self.kinds().find_map(|kind| match kind {
            EventKind::RunStarted(started) => Some(started),
            _ => None,
        })
    }

    /// How the run ended, if it lived to say.
    pub fn finished(&self) -> Option<&RunFinished> {
        self.kinds().find_map(|kind| match kind {
            EventKind::RunFinished(finished) => Some(finished),
            _ => None,
        })
    }

    /// The messages that its history had: the question, each turn, and each turn's results.
    /// A sub-agent has a history of its own.
    pub fn steps(&self) -> usize {
        let mut steps = usize::from(self.started().is_some());
        let mut turn_answered = false;
        for event in self.events.iter().filter(|event| event.agent.is_none()) {
            match event.kind {
                EventKind::UserMessage(_) => {}
                EventKind::ModelCall(_) => turn_answered = false,
                EventKind::ToolResult(_) if !turn_answered => turn_answered = true,
                _ => continue,
            }
            steps += 1;
        }
        steps
    }

    /// Its tool calls, in order. Ids repeat, so a result goes with a call that is still waiting.
    pub fn calls(&self) -> Vec<LoggedCall<'_>> {
        let mut calls = Vec::new();
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for event in &self.events {
            match &event.kind {
                EventKind::ToolUse(request) => {
                    let queue =
                        waiting.entry((&event.agent, &request.call_id, &request.tool)).or_default();
                    queue.push_back(calls.len());
                    calls.push(LoggedCall {
                        tool: &request.tool,
                        request: Some(request),
                        result: None,
                        agent: event.agent.as_deref(),
                        requested_at: event.ts,
                        answered_at: None,
                    });
                }
                EventKind::ToolResult(result) => {
                    let queue =
                        waiting.entry((&event.agent, &result.call_id, &result.tool)).or_default();
                    match queue.pop_front() {
                        Some(position) => {
                            calls[position].result = Some(result);
                            calls[position].answered_at = event.ts;
                        }
                        None => calls.push(LoggedCall {
                            tool: &result.tool,
                            request: None,
                            result: Some(result),
                            agent: event.agent.as_deref(),
                            requested_at: None,
                            answered_at: event.ts,
                        }),
                    }
                }
                _ => {}
            }
        }
        calls
    }

    fn kinds(&self) -> impl Iterator<Item = &EventKind> {
        self.events.iter().map(|event| &event.kind)
    }
}

//! Anthropic and OpenAI conversations.

use std::collections::{HashMap, VecDeque};

use reservo::cost::estimate;
use reservo::log::{ModelCall, RunStarted, ToolResult};
use reservo::notation;
use serde::Deserialize;

use super::{Caveat, Collect, Json, Loose, Output, Raw, Read, Reader, parse};
use crate::wire::UNKNOWN;
use crate::wire::message::Message;
use crate::wire::usage::Billed;

const ROLES: [&str; 6] = ["system", "developer", "user", "assistant", "tool", "function"];

/// A conversation in an object.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Whole<'a> {
    messages: Loose<Message<'a>>,
    model: Raw<'a>,
    system: Raw<'a>,
    task_id: Raw<'a>,
}

impl<'a> Whole<'a> {
    /// A list of messages, or an object with `messages`.
    fn parse(json: &'a str) -> Option<Self> {
        if !json.starts_with('[') {
            return parse::<Self>(json).ok().filter(|it| it.messages.is_list()).map(|it| *it);
        }
        let messages: Loose<Message> = serde_json::from_str(json).ok()?;
        let has_message = messages.items().any(|message| message.role.exists());
        has_message.then(|| Self { messages, ..Self::default() })
    }
}

#[derive(Default)]
pub(super) struct Conversations {
    /// A conversation whose messages are records of their own, and the file and array it is in.
    open: Option<((usize, u64), Conversation)>,
}

impl Reader for Conversations {
    fn recognises(json: &str) -> bool {
        json.starts_with('{') && Whole::parse(json).is_some()
            || parse::<Message>(json).is_ok_and(|message| check(Some(&message)).is_ok())
    }

    fn read<C: Collect>(&mut self, record: Json, output: &mut Output<C>) -> Read {
        if let Some(Whole { messages, model, system, task_id }) = Whole::parse(record.text) {
            self.open = None;
            check_all(&messages)?;
            Conversation::new(model, system, output).read(task_id, &messages, output);
            return Ok(());
        }
        let message = parse::<Message>(record.text)?;
        check(Some(&message))?;
        let place = (output.at.file, record.array);
        self.open.take_if(|(open, _)| *open != place);
        let begin = || (place, Conversation::new(Raw::default(), Raw::default(), output));
        self.open.get_or_insert_with(begin).1.add(&message, output);
        Ok(())
    }
}

fn check(message: Option<&Message>) -> Read {
    if message.is_some_and(|message| ROLES.contains(&message.role.word())) {
        return Ok(());
    }
    Err(format!("a message needs a \"role\", one of: {}", ROLES.join(", ")).into())
}

/// Whether every element is a message that can be read.
pub(super) fn check_all(messages: &Loose<Message>) -> Read {
    messages.elements().iter().try_for_each(|message| check(message.object()))
}

/// A conversation that is being read, a message at a time.
pub(super) struct Conversation {
    run_id: String,
    model: String,
    started: bool,
    /// The tools of the calls that have no result yet, by call id, which is not unique.
    pending: HashMap<String, VecDeque<String>>,
    /// The characters so far, all of which the next model call reads. Kept for `--estimate` only.
    chars: u64,
}

impl Conversation {
    pub fn new<C: Collect>(model: Raw, system: Raw, output: &mut Output<C>) -> Self {
        Self {
            run_id: output.next_run_id(),
            model: model.id().unwrap_or_else(|| UNKNOWN.to_owned()),
            started: false,
            pending: HashMap::new(),
            chars: if output.options.estimate { length(system.text()) } else { 0 },
        }
    }

    /// Reads all of its messages, and returns the id of the run.
    pub fn read<C: Collect>(
        mut self,
        task_id: Raw,
        messages: &Loose<Message>,
        output: &mut Output<C>,
    ) -> String {
        let question = messages.items().find(|message| message.role.word() == "user");
        self.start(task_id.id(), question, output);
        messages.items().for_each(|message| self.add(message, output));
        self.run_id
    }

    fn start<C: Collect>(
        &mut self,
        task_id: Option<String>,
        first: Option<&Message>,
        output: &mut Output<C>,
    ) {
        self.started = true;
        let asked = first.filter(|first| C::CONTENT && first.role.word() == "user");
        let question = asked.and_then(|asked| asked.content.text());
        let started = RunStarted::new().question(question).task_id(task_id).end_unrecorded(true);
        output.emit(None, &self.run_id, started);
    }

    fn add<C: Collect>(&mut self, message: &Message, output: &mut Output<C>) {
        let role = message.role.word();
        if !self.started && !matches!(role, "system" | "developer") {
            self.start(None, Some(message), output);
        }
        match role {
            "assistant" => self.add_turn(message, output),
            "tool" | "function" => {
                let Message { name, content, is_error, .. } = *message;
                let flag = is_error.exists().then(|| is_error.is_true());
                self.add_result(message.tool_call_id.or(name), name, content, flag, output);
            }
            _ => {
                for block in message.blocks().of_type("tool_result") {
                    let flag = Some(block.is_error.is_true());
                    self.add_result(block.tool_use_id, block.name, block.content, flag, output);
                }
                if output.options.estimate {
                    self.chars += length(message.content.text());
                }
            }
        }
    }

    fn add_turn<C: Collect>(&mut self, message: &Message, output: &mut Output<C>) {
        let model = message.model.id().unwrap_or_else(|| self.model.clone());
        let mut billed =
            Billed::of(&message.usage, &model, message.service_tier).unwrap_or_default();
        let calls = message.calls(&message.blocks());
        if output.options.estimate {
            let inputs = calls.iter().map(|call| call.input().as_ref().map(notation::dumps));
            let written = inputs.chain([message.content.text()]).map(length).sum();
            if billed.usage.is_none() {
                billed.usage = Some(estimate::from_chars(self.chars, written));
                output.note(Caveat::EstimatedTokens);
            }
            self.chars += written;
        } else if billed.usage.is_none() {
            output.note(Caveat::NoTokens);
        }
        let call = ModelCall::new(model).stop_reason(message.stop_reason.id());
        output.emit_call(None, &self.run_id, call, &billed);

        let calls: Vec<_> = calls.iter().map(|call| call.to_event(C::CONTENT)).collect();
        // An earlier call with one of these ids was never answered, and must not take this answer.
        for call in &calls {
            self.pending.remove(&call.call_id);
        }
        for call in calls {
            self.pending.entry(call.call_id.clone()).or_default().push_back(call.tool.clone());
            output.emit(None, &self.run_id, call);
        }
    }

    /// `flag` is whether it failed, in a format that says.
    fn add_result<C: Collect>(
        &mut self,
        id: Raw,
        name: Raw,
        content: Raw,
        flag: Option<bool>,
        output: &mut Output<C>,
    ) {
        let call_id = id.id().unwrap_or_default();
        let tool = self.pending.get_mut(&call_id).and_then(VecDeque::pop_front);
        let tool = tool.or_else(|| name.id()).unwrap_or_else(|| UNKNOWN.to_owned());
        let text = content.text().unwrap_or_default();
        let is_error = flag.unwrap_or_else(|| {
            output.note(Caveat::ErrorsByText);
            let mut prefixes = output.options.error_prefix.iter();
            prefixes.any(|prefix| !prefix.is_empty() && text.starts_with(prefix))
        });
        let chars = text.chars().count() as u64;
        self.chars += chars;
        let content = C::CONTENT.then_some(text);
        let result = ToolResult::new(call_id, tool, is_error).chars(chars).content(content);
        output.emit(None, &self.run_id, result);
    }
}

fn length(text: Option<String>) -> u64 {
    text.map_or(0, |text| text.chars().count() as u64)
}

//! Anthropic and OpenAI conversations, and histories of Responses items.

use std::collections::{HashMap, VecDeque};

use jiff::Timestamp;
use reservo::cost::{Usage, estimate};
use reservo::log::{ExtraUsage, ModelCall, RunStarted, ToolResult, UserMessage};
use reservo::notation;
use serde::Deserialize;

use super::history::History;
use super::{Aggregate, Caveat, Json, Lenient, Output, Raw, Read, Reader, parse};
use crate::input::diagnostics::Unknown;
use crate::wire::UNKNOWN;
use crate::wire::billed::{Billed, gap};
use crate::wire::call::Call;
use crate::wire::message::Message;
use crate::wire::responses::Item;

const ROLES: [&str; 6] = ["system", "developer", "user", "assistant", "tool", "function"];

/// A conversation in an object.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Whole<'a> {
    messages: Lenient<Message<'a>>,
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
        let messages: Lenient<Message> = serde_json::from_str(json).ok()?;
        let has_message =
            messages.items().any(|message| message.role.exists() || is_known(message));
        has_message.then(|| Self { messages, ..Self::default() })
    }
}

#[derive(Default)]
pub(super) struct Conversations {
    /// A conversation whose messages are records of their own, and the file and array it is in.
    open: Option<((usize, u64), Conversation, History)>,
}

impl Reader for Conversations {
    fn recognises(json: &str) -> bool {
        json.starts_with('{') && Whole::parse(json).is_some()
            || parse::<Message>(json).is_ok_and(|message| is_known(&message))
    }

    fn read<C: Aggregate>(&mut self, record: Json, output: &mut Output<C>) -> Read {
        if let Some(Whole { messages, model, system, task_id }) = Whole::parse(record.text) {
            self.open = None;
            check_all(&messages)?;
            let run_id = Conversation::new(model, system, output).read(task_id, &messages, output);
            if let Some(fingerprints) = &mut output.fingerprints {
                let mut history = History::new(model, task_id, system);
                messages.items().for_each(|message| history.add(message, fingerprints));
                fingerprints.add_run(&run_id, output.at, history.identity());
            }
            return Ok(());
        }
        let message = parse::<Message>(record.text)?;
        check(Some(&message))?;
        let place = (output.at.file, record.array);
        self.open.take_if(|(open, ..)| *open != place);
        let none = Raw::default();
        let begin =
            || (place, Conversation::new(none, none, output), History::new(none, none, none));
        let (_, conversation, history) = self.open.get_or_insert_with(begin);
        conversation.add(&message, output);
        if let Some(fingerprints) = &mut output.fingerprints {
            history.add(&message, fingerprints);
            fingerprints.add_run(&conversation.run_id, output.at, history.identity());
        }
        Ok(())
    }
}

fn is_known(message: &Message) -> bool {
    ROLES.contains(&message.role.word())
        || matches!(message.item(), Item::Call(_) | Item::Output) && message.call_id.exists()
}

/// Whether it is a message or an item, even of an unknown kind.
fn check(message: Option<&Message>) -> Read {
    if message.is_some_and(|message| !message.role.or(message.r#type).word().is_empty()) {
        return Ok(());
    }
    Err(format!("a message needs a \"role\", one of: {}", ROLES.join(", ")).into())
}

/// Whether every element is a message that can be read.
pub(super) fn check_all(messages: &Lenient<Message>) -> Read {
    if !messages.elements().is_empty() && !messages.items().any(is_known) {
        return check(None);
    }
    messages.elements().iter().try_for_each(|message| check(message.object()))
}

#[derive(PartialEq)]
enum Last {
    NotTheModel,
    Message,
    Item,
}

/// A conversation that is being read, a message at a time.
pub(super) struct Conversation {
    pub run_id: String,
    /// The time of what is added next, in a format that has times.
    pub ts: Option<Timestamp>,
    /// What the last entry was. One turn of a model can be several items.
    last: Last,
    model: String,
    started: bool,
    /// Whether the user's first message, the question, has gone by.
    has_asked: bool,
    /// The tools of the calls that have no result yet, by call id, which is not unique.
    pending: HashMap<String, VecDeque<String>>,
    /// The characters so far, all of which the next model call reads. Kept for `--estimate` only.
    chars: u64,
}

impl Conversation {
    pub fn new<C: Aggregate>(model: Raw, system: Raw, output: &mut Output<C>) -> Self {
        Self {
            run_id: output.next_run_id(),
            model: model.id().unwrap_or_else(|| UNKNOWN.to_owned()),
            ts: None,
            last: Last::NotTheModel,
            started: false,
            has_asked: false,
            pending: HashMap::new(),
            chars: if output.options.estimate { length(system.text()) } else { 0 },
        }
    }

    /// Reads all of its messages, and returns the id of the run.
    pub fn read<C: Aggregate>(
        mut self,
        task_id: Raw,
        messages: &Lenient<Message>,
        output: &mut Output<C>,
    ) -> String {
        let question = messages.items().find(|message| message.role.word() == "user");
        self.start(RunStarted::new().task_id(task_id.id()).end_unrecorded(true), question, output);
        messages.items().for_each(|message| self.add(message, output));
        self.run_id
    }

    pub fn start<C: Aggregate>(
        &mut self,
        started: RunStarted,
        first: Option<&Message>,
        output: &mut Output<C>,
    ) {
        self.started = true;
        let asked = first.filter(|first| C::CONTENT && first.role.word() == "user");
        let question = asked.and_then(|asked| asked.content.text());
        output.emit(self.ts, &self.run_id, started.question(question));
    }

    pub fn add<C: Aggregate>(&mut self, message: &Message, output: &mut Output<C>) {
        let role = message.role.word();
        if !self.started && !matches!(role, "system" | "developer") {
            self.start(RunStarted::new().end_unrecorded(true), Some(message), output);
        }
        let blocks = message.blocks();
        let last = std::mem::replace(&mut self.last, Last::NotTheModel);
        match (role, message.item()) {
            ("assistant", _) => {
                self.add_turn(message, &message.calls(&blocks), last != Last::Item, output);
                self.last = Last::Message;
            }
            ("tool" | "function", _) => {
                let Message { name, content, is_error, error, requestor, .. } = *message;
                let flag = is_error.or(if requestor.exists() { error } else { Raw::default() });
                let id = message
                    .tool_call_id
                    .or(if role == "tool" { message.id } else { name })
                    .or(name);
                self.add_result(id, name, content, flag.exists().then(|| flag.is_true()), output);
                // Its content is the tool's own, whatever shape that has.
                return;
            }
            ("user" | "system" | "developer", _) => {
                for block in blocks.of_type("tool_result") {
                    let flag = Some(block.is_error.is_true());
                    self.add_result(block.tool_use_id, block.name, block.content, flag, output);
                }
                if C::CONTENT && role == "user" && std::mem::replace(&mut self.has_asked, true) {
                    let text = message.content.text().map(UserMessage::new);
                    text.into_iter().for_each(|text| output.emit(self.ts, &self.run_id, text));
                }
                if output.options.estimate {
                    self.chars += length(message.content.text());
                }
            }
            ("", Item::Call(call)) => {
                self.add_turn(message, &[call], last == Last::NotTheModel, output);
                self.last = Last::Item;
            }
            ("", Item::Hosted(billed)) => {
                self.add_turn(message, &[], last == Last::NotTheModel, output);
                if let Some(what) = billed {
                    output.emit(self.ts, &self.run_id, gap(&self.model, what));
                }
                self.last = Last::Item;
            }
            ("", Item::Output) => {
                let flag = (message.status.word() == "failed").then_some(true);
                self.add_result(
                    message.call_id.or(message.id),
                    message.name,
                    message.output,
                    flag,
                    output,
                );
            }
            ("", Item::Bookkeeping) => self.last = last,
            ("", _) => output.diagnostics.unknown(Unknown::Block, message.r#type.word()),
            (role, _) => output.diagnostics.unknown(Unknown::Role, role),
        }
        output.diagnostics.unknown_blocks(message.unknown_blocks(&blocks));
    }

    /// Adds what the model wrote. `is_new` unless it goes on with the turn before it.
    fn add_turn<C: Aggregate>(
        &mut self,
        message: &Message,
        calls: &[Call],
        is_new: bool,
        output: &mut Output<C>,
    ) {
        let model = message.model.id().unwrap_or_else(|| self.model.clone());
        let mut billed = Billed::of(&message.usage, &model, message.service_tier)
            .unwrap_or_else(Billed::unreadable);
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
        let text = C::CONTENT.then(|| message.content.text()).flatten();
        let call = ModelCall::new(model).stop_reason(message.stop_reason.id()).text(text);
        if is_new || message.usage.exists() {
            output.emit_call(self.ts, &self.run_id, call, &billed);
        } else if let Some(usage) = billed.usage {
            output.emit(
                self.ts,
                &self.run_id,
                ExtraUsage::new(call.model, Usage { input: 0, ..usage }),
            );
        }

        let calls: Vec<_> = calls.iter().map(|call| call.to_event(C::INPUTS)).collect();
        // An earlier call with one of these ids was never answered, and must not take this answer.
        for call in &calls {
            self.pending.remove(&call.call_id);
        }
        for call in calls {
            self.pending.entry(call.call_id.clone()).or_default().push_back(call.tool.clone());
            output.emit(self.ts, &self.run_id, call);
        }
    }

    /// `flag` is whether it failed, in a format that says.
    fn add_result<C: Aggregate>(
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
            let mut prefixes = output.options.error_prefix.iter().filter(|it| !it.is_empty());
            prefixes.any(|prefix| text.starts_with(prefix) || has_error_field(&text))
        });
        let chars = text.chars().count() as u64;
        self.chars += chars;
        let content = (C::CONTENT || is_error).then_some(text);
        let result = ToolResult::new(call_id, tool, is_error).chars(chars).content(content);
        output.emit(self.ts, &self.run_id, result);
    }
}

/// Whether a result is an object with an `error` that is not null, false or empty.
fn has_error_field(result: &str) -> bool {
    #[derive(Deserialize)]
    struct Object<'a> {
        #[serde(default, borrow)]
        error: Raw<'a>,
    }
    if !result.contains("error") {
        return false;
    }
    let result = result.trim_start();
    let in_json =
        || result.starts_with('{').then(|| serde_json::from_str::<Object>(result).ok())?;
    // What Python's `str` makes of a dict.
    let value = result.strip_prefix("{'error':").or_else(|| Some(in_json()?.error.json()));
    let start = value.unwrap_or_default().chars().filter(|letter| !letter.is_whitespace()).take(5);
    let start = String::from_iter(start);
    !start.is_empty()
        && !["false", "False", "None", "\"\"", "''", "[]", "{}"]
            .iter()
            .any(|none| start.starts_with(none))
}

fn length(text: Option<String>) -> u64 {
    text.map_or(0, |text| text.chars().count() as u64)
}

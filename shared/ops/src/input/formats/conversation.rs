//! Anthropic and OpenAI conversations, and tau-bench's trials, which hold one each.

use std::collections::{HashMap, VecDeque};

use reservo::cost::estimate;
use reservo::log::{ModelCall, RunJudged, RunStarted, ToolResult};
use reservo::notation;
use reservo::outcome::Outcome;

use super::message::{self, Call};
use super::usage::Billed;
use super::{Caveat, Collect, Json, Output, Rejection, UNKNOWN};

const ROLES: [&str; 6] = ["system", "developer", "user", "assistant", "tool", "function"];

/// How near to 1 a reward must be, by tau-bench's own rule.
const REWARD_TOLERANCE: f64 = 1e-6;

/// Whether this is a conversation, rather than one message of one, or a list of conversations.
pub(super) fn is_whole(json: Json) -> bool {
    json.get("messages").is_array() || json.items().any(|item| item.get("role").exists())
}

/// Whether this is a message that can be read.
pub(super) fn check(message: Json) -> Result<(), Rejection> {
    let role = message.get("role");
    if ROLES.iter().any(|name| role.is(name)) {
        return Ok(());
    }
    Err(Rejection::Damaged(format!("a message needs a \"role\", one of: {}", ROLES.join(", "))))
}

/// A list of messages, or an object with `messages`.
pub(super) fn read_whole<C: Collect>(json: Json, output: &mut Output<C>) -> Result<(), Rejection> {
    read(json, json.get("messages").or(json), output).map(drop)
}

/// One of tau-bench's results.
pub(super) fn read_trial<C: Collect>(json: Json, output: &mut Output<C>) -> Result<(), Rejection> {
    let (messages, reward) = (json.get("traj"), json.get("reward"));
    if !messages.is_array() {
        return Err("a tau-bench result needs a list of messages in \"traj\"".into());
    }
    if reward.exists() && reward.f64().is_none() {
        return Err("a tau-bench result's \"reward\" must be a number".into());
    }
    let run_id = read(json, messages, output)?;
    if let Some(reward) = reward.f64() {
        let succeeded = (reward - 1.0).abs() <= REWARD_TOLERANCE;
        let outcome = if succeeded { Outcome::TaskSucceeded } else { Outcome::TaskNotSucceeded };
        output.emit(None, &run_id, RunJudged::new(outcome));
    }
    Ok(())
}

fn read<C: Collect>(
    about: Json,
    messages: Json,
    output: &mut Output<C>,
) -> Result<String, Rejection> {
    messages.items().try_for_each(check)?;
    let mut conversation = Conversation::new(about, output);
    let question = messages.items().find(|message| message.get("role").is("user"));
    conversation.start(about.get("task_id").id(), question.unwrap_or_default(), output);
    messages.items().for_each(|message| conversation.add(message, output));
    Ok(conversation.run_id)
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
    /// A conversation with the `model` and `system` prompt that `about` has, if it has them.
    pub fn new<C: Collect>(about: Json, output: &mut Output<C>) -> Self {
        Self {
            run_id: output.next_run_id(),
            model: about.get("model").id().unwrap_or_else(|| UNKNOWN.to_owned()),
            started: false,
            pending: HashMap::new(),
            chars: length(message::text(about.get("system"))),
        }
    }

    fn start<C: Collect>(&mut self, task_id: Option<String>, first: Json, output: &mut Output<C>) {
        self.started = true;
        let asked = C::CONTENT && first.get("role").is("user");
        let question = asked.then(|| message::text(first.get("content"))).flatten();
        let started = RunStarted::new().question(question).task_id(task_id).end_unrecorded(true);
        output.emit(None, &self.run_id, started);
    }

    /// Adds a message that has passed [`check`].
    pub fn add<C: Collect>(&mut self, message: Json, output: &mut Output<C>) {
        let role = message.get("role");
        if !self.started && !role.is("system") && !role.is("developer") {
            self.start(None, message, output);
        }
        if role.is("assistant") {
            self.add_turn(message, output);
        } else if role.is("tool") || role.is("function") {
            let id = message.get("tool_call_id").or(message.get("name"));
            self.add_result(id, message, None, output);
        } else {
            for block in message::blocks(message, "tool_result") {
                self.add_result(block.get("tool_use_id"), block, Some(false), output);
            }
            if output.options.estimate {
                self.chars += length(message::text(message.get("content")));
            }
        }
    }

    fn add_turn<C: Collect>(&mut self, message: Json, output: &mut Output<C>) {
        // Some programs keep each response whole in their history, with its model and usage.
        let model = message.get("model").id().unwrap_or_else(|| self.model.clone());
        let Billed { mut usage, extras, caveats } = Billed::of(message, &model).unwrap_or_default();
        output.findings.caveats.extend(caveats);
        if output.options.estimate {
            let inputs =
                Call::all_in(message).map(|call| call.input().as_ref().map(notation::dumps));
            let written = inputs.chain([message::text(message.get("content"))]).map(length).sum();
            if usage.is_none() {
                usage = Some(estimate::from_chars(self.chars, written));
                output.note(Caveat::EstimatedTokens);
            }
            self.chars += written;
        } else if usage.is_none() {
            output.note(Caveat::NoTokens);
        }
        let stop_reason = message.get("stop_reason").id();
        output.emit(
            None,
            &self.run_id,
            ModelCall::new(model).stop_reason(stop_reason).usage(usage),
        );
        extras.into_iter().for_each(|extra| output.emit(None, &self.run_id, extra));

        let calls: Vec<_> = Call::all_in(message).map(|call| call.to_event(C::CONTENT)).collect();
        // An earlier call with one of these ids was never answered, and must not take this answer.
        for call in &calls {
            self.pending.remove(&call.call_id);
        }
        for call in calls {
            self.pending.entry(call.call_id.clone()).or_default().push_back(call.tool.clone());
            output.emit(None, &self.run_id, call);
        }
    }

    /// `unflagged` is whether a result with no `is_error` failed, in a format where that is settled.
    fn add_result<C: Collect>(
        &mut self,
        id: Json,
        result: Json,
        unflagged: Option<bool>,
        output: &mut Output<C>,
    ) {
        let call_id = id.id().unwrap_or_default();
        let tool = self.pending.get_mut(&call_id).and_then(VecDeque::pop_front);
        let tool = tool.or_else(|| result.get("name").id()).unwrap_or_else(|| UNKNOWN.to_owned());
        let text = message::text(result.get("content")).unwrap_or_default();
        let flag = Some(result.get("is_error")).filter(|flag| flag.exists()).map(Json::is_true);
        let is_error = flag.or(unflagged).unwrap_or_else(|| {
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

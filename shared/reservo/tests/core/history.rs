//! Trimming, the loop guard and the simulated cache.

use std::time::Duration;

use proptest::prelude::*;
use reservo::Monitor;
use reservo::agent::{
    Agent, Block, Context, Message, Model, ModelError, Reply, Request, ScriptedModel, StopReason,
    ToolResult, ToolUse, Toolbox,
};
use reservo::clock::{FakeClock, later};
use reservo::cost::{Bill, PrefixCache, PriceList, Usage};
use reservo::history::{LoopGuard, Trimmed};
use serde_json::json;

/// A question, and then a turn for each tool with its result.
fn history<'a>(steps: impl IntoIterator<Item = (&'a str, String)>) -> Vec<Message> {
    let mut history = vec![Message::user(vec![Block::text("Hola")])];
    for (id, (tool, content)) in steps.into_iter().enumerate() {
        let call = ToolUse { id: id.to_string(), name: tool.into(), input: json!({}) };
        let result = ToolResult { tool_use_id: id.to_string(), content, is_error: false };
        history.push(Message::assistant(vec![Block::ToolUse(call)]));
        history.push(Message::user(vec![Block::ToolResult(result)]));
    }
    history
}

fn request(messages: &[Message]) -> Request<'_> {
    Request { system: "Be brief.", messages, tools: &[] }
}

#[derive(Default)]
struct Spy(Vec<Message>);

impl Model for Spy {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        self.0 = request.messages.to_vec();
        ScriptedModel::new().say("Hola").reply(request, context)
    }
}

proptest! {
    #[test]
    fn a_trim_fits_keeps_pairs_and_moves_only_when_it_must(
        sizes in prop::collection::vec(0..700_usize, 0..25),
        target in 0..300_u64,
    ) {
        let whole = history(sizes.into_iter().map(|size| ("look", "é".repeat(size))));
        let mut before = Vec::new();
        for end in (1..=whole.len()).step_by(2) {
            let mut spy = Spy::default();
            let mut model = Trimmed::new(&mut spy, 200).down_to(target);
            model.reply(&request(&whole[..end]), &Context::simulated()).unwrap();
            let sent = spy.0;
            prop_assert!(request(&sent).estimated_tokens() <= 200);
            prop_assert_eq!((&sent[0], sent.last()), (&whole[0], whole[..end].last()));
            let calls = sent.iter().flat_map(Message::tool_uses).map(|call| &call.id);
            prop_assert!(calls.eq(sent.iter().flat_map(Message::tool_results).map(|it| &it.tool_use_id)));

            let grown = [&before[..], &whole[end.saturating_sub(2)..end]].concat();
            prop_assert_eq!(sent == grown, request(&grown).estimated_tokens() <= 200);
            before = sent;
        }
    }
}

#[test]
fn a_last_exchange_that_cannot_fit_is_an_error_and_is_not_sent() {
    let (mut spy, messages) = (Spy::default(), history([("look", "x".repeat(900))]));
    let result = Trimmed::new(&mut spy, 200).reply(&request(&messages), &Context::simulated());
    assert_eq!(result, Err(ModelError::TooLong { tokens: 228, budget: 200 }));
    assert!(spy.0.is_empty());
}

#[test]
fn a_result_is_not_billed_after_it_is_trimmed() {
    let name = "x".repeat(360);
    let script = (0..5).fold(ScriptedModel::new(), |it, _| it.call(&name, json!({}))).say("Hola");
    let mut model = Trimmed::new(script, 250).down_to(250);
    let run = Monitor::simulated().run(&Agent::new(Toolbox::new()), "Hola", &mut model);
    let results = Bill::of_run(&run.events, &PriceList::course()).results;
    assert_eq!(Vec::from_iter(results.iter().map(|result| result.reads)), [2, 2, 2, 2, 1]);
}

#[test]
fn a_circle_is_the_same_calls_with_the_same_results_three_times_over() {
    // Each word is a tool's letter and its result.
    let stops = |steps: &str| {
        let messages = history(steps.split(' ').map(|step| (&step[..1], step[1..].to_owned())));
        let mut guard = LoopGuard::new(Spy::default()).allow_polling("p");
        guard.reply(&request(&messages), &Context::simulated()).is_err()
    };
    for circle in ["a1 a1 a1", "c1 a1 b1 a1 b1 a1 b1", "a1 p1 a1 p2 a1"] {
        assert!(stops(circle), "{circle}");
    }
    for work in ["a1 a1", "a1 a2 a3", "a1 b1 a1 c1 a1", "b1 a1 b1 a1 b1", "p1 p1 p1 p1"] {
        assert!(!stops(work), "{work}");
    }

    let mut messages = history([(); 3].map(|()| ("a", String::new())));
    messages.push(Message::user(vec![Block::text("Again, please")]));
    assert!(
        LoopGuard::new(Spy::default()).reply(&request(&messages), &Context::simulated()).is_ok()
    );
}

#[test]
fn the_cache_reads_an_exact_prefix_of_one_model_for_five_minutes() {
    let cache = PrefixCache::shared(100);
    let messages = history([("a", "x".repeat(398)), ("b", "x".repeat(398))]);
    let read = |model, system: &str, length: usize, second| {
        let now = later(FakeClock::START, Duration::from_secs(second));
        let usage = cache.read(model, &Request { system, ..request(&messages[..length]) }, now);
        (usage.input, usage.cache_read, usage.cache_write_5m)
    };
    assert_eq!(read("m", "", 1, 0), (1, 0, 0));
    assert_eq!(read("m", "", 3, 0), (0, 0, 101));
    assert_eq!(read("m", "", 5, 299), (0, 101, 100));
    assert_eq!(read("m", "", 3, 598), (0, 101, 0));
    assert_eq!(read("m", "", 5, 599), (0, 101, 100));
    assert_eq!(read("other", "", 5, 599), (0, 0, 201));
    assert_eq!(read("m", "9:10", 5, 599), (0, 0, 202));
    assert_eq!(read("m", "", 5, 899), (0, 0, 201));
}

/// Counts four times the estimate, and signs each thought with the messages before it.
struct Strict {
    counts: Vec<u64>,
}

impl Model for Strict {
    fn reply(&mut self, request: &Request<'_>, _: &Context) -> Result<Reply, ModelError> {
        let signed = |before: &[Message]| {
            let shown = before.iter().flat_map(Message::tool_uses).map(|call| &call.id);
            Block::Other(json!({"type": "thinking", "signature": Vec::from_iter(shown)}))
        };
        for (at, message) in request.messages.iter().enumerate() {
            if let thought @ Block::Other(_) = &message.content[0] {
                assert_eq!(*thought, signed(&request.messages[..at]));
            }
        }
        self.counts.push(4 * request.estimated_tokens());
        let call =
            ToolUse {
                id: self.counts.len().to_string(), name: "会".repeat(100), input: json!({})
            };
        let content = vec![signed(request.messages), Block::ToolUse(call)];
        let usage = self.counts.last().map(|&tokens| Usage::new(tokens, 1));
        Ok(Reply::new("m", content, StopReason::ToolUse, usage))
    }
}

#[test]
fn a_trim_goes_by_the_servers_count_and_drops_the_thinking_that_it_would_break() {
    let mut strict = Strict { counts: Vec::new() };
    let agent = Agent::new(Toolbox::new()).max_iterations(40);
    agent.run("Hola", &mut Trimmed::new(&mut strict, 1000), &Context::simulated()).unwrap_err();
    // Only the newest exchange is estimated.
    let (most, one_exchange) = (*strict.counts.iter().max().unwrap(), strict.counts[1]);
    assert!(
        strict.counts.len() == 40 && most > 800 && most < 1000 + one_exchange,
        "{:?}",
        strict.counts
    );
}

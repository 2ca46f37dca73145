//! A breaker around a model, and a second model behind it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use reservo::Monitor;
use reservo::agent::{
    Agent, Block, Context, Message, Model, ModelError, Reply, Request, RunError, StopReason,
    ToolUse, Toolbox,
};
use reservo::cost::{Price, PriceList, TokenRate, Usage};
use reservo::log::{ErrorKind, EventKind};
use reservo::resilience::{Breaker, BreakerPolicy, Fallback, Guarded, Retry, RetryPolicy};
use serde_json::{Value, json};

/// Takes a second a request. By its plan it makes a `c`all, `s`ays a word, is `d`own or calls the
/// request `b`ad.
struct Planned {
    id: &'static str,
    plan: VecDeque<char>,
    /// The private blocks in each request.
    saw: Vec<Vec<Value>>,
}

fn planned(id: &'static str, plan: &str) -> Planned {
    Planned { id, plan: plan.chars().collect(), saw: Vec::new() }
}

fn thought(id: &str) -> Value {
    json!({"type": "thinking", "by": id})
}

impl Model for Planned {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        context.clock().sleep(Duration::from_secs(1));
        let blocks = request.messages.iter().flat_map(|message| message.content.clone());
        self.saw.push(
            blocks
                .filter_map(|it| if let Block::Other(it) = it { Some(it) } else { None })
                .collect(),
        );
        let call = ToolUse { id: "1".into(), name: "look".into(), input: json!({}) };
        let (block, stop_reason) = match self.plan.pop_front().unwrap() {
            'c' => (Block::ToolUse(call), StopReason::ToolUse),
            's' => (Block::text("Hola"), StopReason::EndTurn),
            'd' => return Err(ModelError::Transient { message: "down".into(), retry_after: None }),
            _ => return Err(ModelError::Permanent("bad".into())),
        };
        let content = vec![Block::Other(thought(self.id)), block];
        Ok(Reply::new(self.id, content, stop_reason, Some(Usage::new(1_000_000, 0))))
    }

    fn id(&self) -> &str {
        self.id
    }
}

fn ask(model: &mut impl Model, context: &Context) -> Result<Reply, ModelError> {
    let messages = &[Message::user(vec![Block::text("Hola")])];
    model.reply(&Request { system: "", messages, tools: &[] }, context)
}

#[test]
fn each_model_is_logged_timed_and_priced_as_itself() {
    let price = |dollars: &str| TokenRate::per_million(dollars.parse().unwrap());
    let prices = PriceList::new("test")
        .with("big", Price::new(price("3"), price("3")))
        .with("small", Price::new(price("1"), price("1")));
    let mut model = Fallback::new(planned("big", "cd"), planned("small", "s"));
    let run =
        Monitor::simulated().prices(prices).run(&Agent::new(Toolbox::new()), "Hola", &mut model);
    assert_eq!(run.signals.cost().to_string(), "$4.00");
    let requests = run.events.iter().filter_map(|event| match &event.kind {
        EventKind::ModelCall(call) => Some((&*call.model, None, call.latency_ms?)),
        EventKind::ModelFailed(it) => Some((&*it.model, Some(it.error_kind), it.latency_ms?)),
        _ => None,
    });
    let expected =
        [("big", None, 1000), ("big", Some(ErrorKind::Transient), 1000), ("small", None, 1000)];
    assert_eq!(Vec::from_iter(requests), expected);
}

#[test]
fn private_blocks_go_back_to_their_own_model_alone() {
    let [mut a, mut b, mut c] =
        [planned("a", "cddddds"), planned("b", "cddcd"), planned("c", "ccc")];
    let mut model = Fallback::new(&mut a, Fallback::new(&mut b, &mut c));
    Agent::new(Toolbox::new()).run("Hola", &mut model, &Context::simulated()).unwrap();
    for (model, earlier_turns) in [(a, 1), (b, 2), (c, 2)] {
        assert_eq!(model.saw.last(), Some(&vec![thought(model.id); earlier_turns]));
        assert!(model.saw.concat().iter().all(|block| *block == thought(model.id)));
    }
}

#[test]
fn neither_a_bad_request_nor_our_own_deadline_falls_back_or_counts_against_a_model() {
    let breaker = Arc::new(Breaker::for_model("a", BreakerPolicy::default()));
    let first = Guarded::new(planned("a", "bbbddd"), breaker.clone());
    let (mut model, agent) = (Fallback::new(first, planned("b", "")), Agent::new(Toolbox::new()));
    for _ in 0..3 {
        assert_eq!(
            ask(&mut model, &Context::simulated()),
            Err(ModelError::Permanent("bad".into()))
        );
    }
    for _ in 0..3 {
        let hurried = Context::simulated().with_timeout(Duration::from_secs(1));
        assert_eq!(agent.run("Hola", &mut model, &hurried), Err(RunError::OutOfTime));
    }
    assert_eq!(breaker.state(&Context::simulated()).streak(), Some(0));
}

#[test]
fn a_breaker_ends_the_retries_spares_the_model_and_lets_it_back() {
    let (mut first, context) = (planned("a", "ddds"), Context::simulated());
    let guarded = Guarded::new(&mut first, Breaker::for_model("a", BreakerPolicy::default()));
    let mut model = Retry::new(guarded, RetryPolicy::default());
    assert!(
        matches!(ask(&mut model, &context), Err(ModelError::Tripped { cause, .. }) if cause == "down")
    );
    assert!(matches!(ask(&mut model, &context), Err(ModelError::CircuitOpen { .. })));
    context.clock().sleep(Duration::from_secs(30));
    assert!(ask(&mut model, &context).is_ok());
    assert_eq!(first.saw.len(), 4);
}

#[test]
fn a_breaker_around_a_model_is_logged_as_a_models_however_it_was_built() {
    use reservo::ModelExt;
    use reservo::resilience::{Breaker, BreakerPolicy};

    let breaker = Breaker::new("large", BreakerPolicy::new(1, Duration::from_secs(30)).unwrap());
    let mut model =
        planned("large", "d").with_breaker(breaker).with_fallback(planned("small", "d"));
    let agent = reservo::agent::Agent::new(reservo::agent::Toolbox::new());
    let signals = reservo::Monitor::simulated().run(&agent, "Hola", &mut model).signals;
    assert!(signals.tools().is_empty());
    let failures = signals.models().iter().map(|(id, model)| (id.as_str(), model.failures));
    assert_eq!(Vec::from_iter(failures), [("large", 1), ("small", 1)]);
}

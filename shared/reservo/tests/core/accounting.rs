//! The log, the bill and the budget see the same requests.

use reservo::agent::*;
use reservo::cost::*;
use reservo::log::{self, ErrorKind, Event, EventKind, ExtraUsage, ModelCall, ModelFailed};
use reservo::{Monitor, Observed};
use serde_json::json;

/// Asks for a tool three times, after `before` has had its say on each request.
struct Client<F>(F, ScriptedModel);

/// Bills each turn of a model at a tier.
struct AtTier<M>(M, Option<&'static str>);

impl<M: Model> Model for AtTier<M> {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        Ok(Reply { tier: self.1.map(str::to_owned), ..self.0.reply(request, context)? })
    }
}

fn client(before: impl Fn(&Context) -> Result<(), ModelError>) -> impl Model {
    let script = ScriptedModel::new().call("t", json!({})).call("t", json!({})).say("!");
    Client(before, script)
}

impl<F: Fn(&Context) -> Result<(), ModelError>> Model for Client<F> {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        self.0(context)?;
        Ok(Reply { usage: Some(Usage::new(1000, 0)), ..self.1.reply(request, context)? })
    }

    fn id(&self) -> &str {
        "m"
    }
}

/// $0.003 a call, or $0.03 at the tier `fast`.
fn prices() -> PriceList {
    let (mut price, fast) = (Price::course(), TokenRate::per_million(Money::from_cents(3000)));
    price.tiers.insert("fast".to_owned(), Price::new(fast, fast));
    PriceList::new("test").with(COURSE_MODEL, price)
}

fn run(mut model: impl Model) -> Observed {
    Monitor::simulated().prices(prices()).run(&Agent::new(Toolbox::new()), "?", &mut model)
}

fn failures(observed: &Observed) -> Vec<&ModelFailed> {
    let kinds = observed.events.iter().map(|event| &event.kind);
    kinds
        .filter_map(
            |kind| if let EventKind::ModelFailed(failed) = kind { Some(failed) } else { None },
        )
        .collect()
}

#[test]
fn a_request_that_got_no_turn_is_logged_and_leaves_the_cost_known() {
    let busy =
        run(client(|_| Err(ModelError::Transient { message: "busy".into(), retry_after: None })));
    assert_eq!(failures(&busy), [&ModelFailed::new("m", ErrorKind::Transient).latency_ms(0)]);
    assert_eq!((busy.signals.model_calls(), busy.signals.cost().exact()), (0, Some(Money::ZERO)));

    // This wrapper has no `id`, so its type stands in.
    let refused = run(AtTier(client(|_| Err(ModelError::Permanent("bad key".into()))), None));
    assert!(matches!(failures(&refused)[..], [failed] if failed.model.contains("AtTier")));
}

#[test]
fn a_budget_or_a_script_that_ends_is_no_failure_of_the_model() {
    for observed in
        [run(ScriptedModel::new()), run(Budget::new(client(|_| Ok(())), Money::ZERO, prices()))]
    {
        assert!(observed.result.is_err() && failures(&observed).is_empty());
    }
}

#[test]
fn a_budget_and_a_bill_count_all_that_the_log_does() {
    let extra = |tokens| ExtraUsage::new(COURSE_MODEL, Usage::new(tokens, 0));
    type Before<'a> = &'a dyn Fn(&Context);
    let cases: [(Before<'_>, _, _, _); 5] = [
        (&|_| {}, None, 3, "$0.009"),
        (&|context| context.record(extra(9000)), None, 1, "$0.03"),
        (&|_| {}, Some("fast"), 1, "$0.03"),
        (&|_| {}, Some("flex"), 1, "unknown"),
        (
            &|context| context.record(extra(0).unaccounted("web searches".to_owned())),
            None,
            1,
            "at least $0.003",
        ),
    ];
    for (before, tier, calls, cost) in cases {
        let model = client(|context| {
            before(context);
            Ok(())
        });
        let observed = run(Budget::new(AtTier(model, tier), Money::from_cents(1), prices()));
        assert_eq!(observed.signals.model_calls(), calls, "{cost}");
        assert_eq!(observed.signals.cost().to_string(), cost);
        assert_eq!(Bill::of_run(&observed.events, &prices()).total, observed.signals.cost());
    }
}

#[test]
fn a_budget_looks_ahead_at_the_dearest_model() {
    let dear = TokenRate::per_million(Money::from_cents(1_000_000));
    let prices = || prices().with("dear", Price::new(dear, dear));
    for (models, calls) in
        [([COURSE_MODEL; 2], 3), (["dear", COURSE_MODEL], 0), ([COURSE_MODEL, "dear"], 0)]
    {
        let budget = Budget::new(client(|_| Ok(())), Money::from_cents(50), prices());
        let observed = run(budget.looking_ahead(models[0], 100).looking_ahead(models[1], 100));
        assert_eq!(observed.signals.model_calls(), calls, "{models:?}");
    }
}

#[test]
fn a_long_runs_results_pay_for_the_calls_after_them_and_no_others() {
    let steps = 50_000;
    let event = |kind: EventKind| Event::new(None, "r", kind);
    let mut events = vec![event(log::ToolResult::new("0", "t", false).chars(4).into())];
    events.push(event(ModelCall::new("unpriced").usage(Usage::new(1, 0)).into()));
    for _ in 0..steps {
        events.push(event(log::ToolResult::new("1", "t", false).chars(4).into()));
        events.push(event(ModelCall::new(COURSE_MODEL).usage(Usage::new(100_000, 9)).into()));
    }
    let bill = Bill::of_run(&events, &prices());
    let share = |index: usize| (bill.results[index].reads, bill.results[index].cost.to_string());
    assert_eq!(share(0), (50_001, "at least $0.15".to_owned()));
    assert_eq!(share(1), (50_000, "$0.15".to_owned()));
    assert_eq!(share(steps), (1, "$0.000003".to_owned()));
}

//! Tokens, prices, bills and budgets.

use reservo::Monitor;
use reservo::agent::{Block, ModelError, RunError, ScriptedModel};
use reservo::cost::*;
use reservo::log::Status;
use reservo::rooms::{self, MemoryBookings, runs};

fn dollars(text: &str) -> Money {
    text.parse().expect("an amount")
}

#[test]
fn the_estimate_counts_characters_and_escaped_json() {
    let usage = estimate::of_history(&runs::b().run_alone().unwrap().history);
    assert_eq!((usage.input, usage.output), (53, 49));
    assert_eq!(estimate::chars(&[Block::text("ñáéíóú")]), 6);
}

#[test]
fn each_kind_of_token_has_its_own_rate() {
    let million = 1_000_000;
    let none = Usage::default();
    for (usage, cost) in [
        (Usage { input: million, ..none }, "$3.00"),
        (Usage { output: million, ..none }, "$15.00"),
        (Usage { cache_read: million, ..none }, "$0.30"),
        (Usage { cache_write_5m: million, ..none }, "$3.75"),
        (Usage { cache_write_1h: million, ..none }, "$6.00"),
    ] {
        assert_eq!(Price::course().cost(&usage).to_string(), cost);
    }
}

#[test]
fn what_has_no_price_is_unknown_and_not_free() {
    let rate = TokenRate::per_million(dollars("1"));
    let prices = PriceList::new("test").with("m", Price::new(rate, rate));
    let usage = Usage::new(1000, 0);
    assert_eq!(prices.cost("m-mini", Some(&usage)).to_string(), "unknown");
    assert_eq!(prices.cost("m", None).to_string(), "unknown");
    assert_eq!(
        prices.cost("m", Some(&Usage { cache_read: 1, ..usage })).to_string(),
        "at least $0.001"
    );
}

#[test]
fn money_reads_and_prints_exactly() {
    for (text, shown) in
        [("0", "$0.00"), (".5", "$0.50"), ("$12", "$12.00"), ("0.000000000001", "$0.000000000001")]
    {
        assert_eq!(dollars(text).to_string(), shown);
    }
    for text in
        ["", ".", "-1", "+1", "1e3", "1,5", "0.0000000000001", "1.2.3", "ñ", &"9".repeat(40)]
    {
        assert!(text.parse::<Money>().is_err(), "{text:?}");
    }
    assert_eq!(dollars("0.0015").rounded(3), dollars("0.002"));
}

#[test]
fn a_result_pays_for_each_later_call_that_reads_it() {
    let agent = rooms::agent(rooms::tools(MemoryBookings::shared()));
    let mut run = runs::a();
    let observed = Monitor::simulated().run(&agent, &run.question, &mut run.model);
    let bill = Bill::of_run(&observed.events, &PriceList::course());

    // The list of rooms is 122 characters, so 30 tokens, read 4 times at $3 a million.
    assert_eq!(bill.results[0].cost.exact(), Some(dollars("0.00036")));
    assert_eq!(bill.total, observed.signals.cost());
    assert_eq!(observed.signals.usage().unwrap().input, 288);
}

#[test]
fn a_budget_stops_the_run_before_the_next_call() {
    let agent = rooms::agent(rooms::tools(MemoryBookings::shared()));
    let run = runs::a();
    let mut model = Budget::new(run.model, dollars("0.0003"), PriceList::course());
    let observed = Monitor::simulated().run(&agent, &run.question, &mut model);

    assert_eq!(observed.result.unwrap_err().status(), Status::OverBudget);
    assert_eq!(
        (observed.signals.model_calls(), observed.signals.cost().exact()),
        (2, Some(dollars("0.000315")))
    );
}

#[test]
fn a_budget_is_not_switched_off_by_a_model_with_no_price() {
    let script = ScriptedModel::new().call("list_rooms", serde_json::json!({})).say("!");
    let mut model = Budget::new(script, dollars("100"), PriceList::new("empty"));
    let result = rooms::run_reservo_agent("¿Qué salas hay?", &mut model);
    assert_eq!(
        result,
        Err(RunError::Model(ModelError::CostUnknown { model: COURSE_MODEL.into() }))
    );
}

#[test]
fn a_budget_that_looks_ahead_makes_no_call_that_could_pass_it() {
    use reservo::agent::{Agent, Context, ModelError, RunError, ScriptedModel, Toolbox};
    use reservo::cost::{Budget, COURSE_MODEL, PriceList};

    let run = |limit: &str, model_id: &str| {
        let budget = Budget::new(
            ScriptedModel::new().say("Hola."),
            limit.parse().unwrap(),
            PriceList::course(),
        );
        let mut model = budget.looking_ahead(model_id, 100);
        Agent::new(Toolbox::new())
            .run(&"Hola".repeat(1000), &mut model, &Context::simulated())
            .err()
    };
    // 1,000 tokens read at $3 a million, and 100 written at $15.
    assert_eq!(run("0.0045", COURSE_MODEL), None);
    assert!(matches!(
        run("0.004499", COURSE_MODEL),
        Some(RunError::Model(ModelError::OverBudget { .. }))
    ));
    assert!(matches!(run("9", "unpriced"), Some(RunError::Model(ModelError::CostUnknown { .. }))));
}

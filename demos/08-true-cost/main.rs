//! Lesson 08: what a run is really billed, and how to stop one that costs too much.

use anyhow::Context as _;
use reservo::Monitor;
use reservo::agent::ScriptedModel;
use reservo::cost::{Bill, Budget, Cost, Price, PriceList, Usage, estimate};
use reservo::rooms::{self, MemoryBookings, runs};
use serde_json::json;

/// The size that we suppose for a system prompt and the tools' schemas, in tokens.
const PREFIX: u64 = 2000;

fn main() -> anyhow::Result<()> {
    let lesson = lesson::begin!();
    let agent = rooms::agent(rooms::modelled_tools(MemoryBookings::shared()));
    let (monitor, prices, price) = (Monitor::simulated(), PriceList::course(), Price::course());

    lesson.part("Run A, call by call, at the course's fixed list price");
    let mut run = runs::a();
    let observed = monitor.run(&agent, &run.question, &mut run.model);
    let bill = Bill::of_run(&observed.events, &prices);
    let calls: Vec<Usage> = bill.calls.iter().filter_map(|call| call.usage).collect();
    let row = |name: &str, usage: Usage| {
        println!("{name:<9} {:>4} {:>5}  {}", usage.input, usage.output, price.cost(&usage));
    };
    println!("          read wrote  cost");
    (1..).zip(&calls).for_each(|(number, usage)| row(&format!("call {number}"), *usage));
    row("billed", calls.iter().copied().sum());
    row("lesson 05", estimate::of_history(&observed.result?.history));

    lesson.part("What each result cost to keep");
    for result in &bill.results {
        let (tokens, cost) = (result.tokens.context("no size")?, result.cost.rounded(6));
        println!("{:<10} {tokens:>2} tokens, reads: {}  {cost}", result.tool, result.reads);
    }

    lesson.part(&format!("The same run behind a prompt of {PREFIX} tokens"));
    let plain = Usage { input: PREFIX, ..Usage::default() };
    let write = Usage { cache_write_5m: PREFIX, ..Usage::default() };
    let read = Usage { cache_read: PREFIX, ..Usage::default() };
    let caches =
        [("no cache", plain, plain), ("cold cache", write, read), ("warm cache", read, read)];
    for (name, first, later) in caches {
        let first = price.cost(&(calls[0] + first));
        let rest: Cost = calls[1..].iter().map(|&call| price.cost(&(call + later))).sum();
        println!("{name:<10}  first call {first}  whole run {}", first + rest);
    }

    lesson.part("A batch, in exact money");
    let mut batch = observed.signals;
    for mut run in [runs::b(), runs::d(), runs::c()] {
        batch.merge(monitor.run(&agent, &run.question, &mut run.model).signals);
    }
    let cost = batch.cost().exact().context("every call so far has a price")?;
    let as_float: f64 = cost.decimal().parse()?;
    println!("{} runs: {cost}", batch.run_count());
    println!("100000 such batches, as Money: {}", cost.times(100_000));
    println!("100000 such batches, as f64:   ${}", (0..100_000).map(|_| as_float).sum::<f64>());

    let hello = json!([{"model": "next-model", "stop_reason": "end_turn",
                        "content": [{"type": "text", "text": "¡Hola! ¿Qué sala buscas?"}]}]);
    let mut unpriced = ScriptedModel::from_json(&hello.to_string())?;
    batch.merge(monitor.run(&agent, "Hola", &mut unpriced).signals);
    println!("{} runs, one on a model with no price: {}", batch.run_count(), batch.cost());

    lesson.part("A model that loops");
    let looping =
        (0..100).fold(ScriptedModel::new(), |model, _| model.call("list_rooms", json!({})));
    for limit in [10, 20, 40] {
        let agent = agent.clone().max_iterations(limit);
        let signals = monitor.run(&agent, "Reserva algo", &mut looping.clone()).signals;
        println!("stopped after {limit} calls: {}", signals.cost());
    }
    let mut model = Budget::new(looping, "0.01".parse()?, prices);
    let observed = monitor.run(&agent.max_iterations(40), "Reserva algo", &mut model);
    if let Err(error) = observed.result {
        println!("{} after {} calls", error.status(), observed.signals.model_calls());
        println!("{error}");
    }

    lesson.end();
    Ok(())
}

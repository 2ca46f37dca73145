//! Lesson 05: the last two gauges, cost and latency, on run A.

use std::time::Duration;

use reservo::cost::{Price, Usage, estimate};
use reservo::rooms::runs;

fn main() -> anyhow::Result<()> {
    let lesson = lesson::begin!();
    let answer = runs::a().run_alone()?;

    let usage = estimate::of_history(&answer.history);
    let price = Price::course();
    let cost = |usage: Usage| price.input.of(usage.input) + price.output.of(usage.output);
    let latency: Duration = answer.calls.iter().filter_map(|call| call.latency).sum();
    let errors = answer.calls.iter().filter(|call| call.result.is_error);

    lesson.part("Run A, with its gauges");
    println!("RESPUESTA        : {}", answer.text());
    println!(
        "tokens estimados  : input={} output={} (len//4, orden de magnitud)",
        usage.input, usage.output
    );
    println!("costo estimado    : {} centavos", cost(usage).whole_cents());
    println!("latencia modelada : {} ms", latency.as_millis());
    println!("tool calls        : {}  (errores: {})", answer.calls.len(), errors.count());

    lesson.part("Zero cents is not free");
    println!("exactly {}, at the course's fixed list price", cost(usage));
    for runs in [1, 100, 10_000] {
        let cents = cost(usage.times(runs)).whole_cents();
        println!("{runs} runs similares ~ {cents} centavos");
    }

    lesson.part("Where the time went");
    for call in &answer.calls {
        match call.latency {
            Some(latency) => println!("{:<10} {:>3} ms", call.tool, latency.as_millis()),
            None => println!("{:<10}   -     rejected, so the tool never ran", call.tool),
        }
    }

    lesson.part("More errors, the same latency");
    for (name, run) in [("A", runs::a()), ("C", runs::c())] {
        let calls = run.run_alone()?.calls;
        let failed = calls.iter().filter(|call| call.result.is_error).count();
        let latency: Duration = calls.iter().filter_map(|call| call.latency).sum();
        println!(
            "run {name}: {failed} of {} calls failed, {} ms",
            calls.len(),
            latency.as_millis()
        );
    }

    lesson.end();
    Ok(())
}

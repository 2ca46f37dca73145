//! Lesson 15: a shorter prompt that looks better on every gauge, and the gate that stops it.

use reservo::cost::PriceList;
use reservo::gate::Gate;
use reservo::signals::Signals;
use reservo::simulation::{Batch, Profile, Simulation};

fn main() -> anyhow::Result<()> {
    let lesson = lesson::begin!();
    let simulate =
        |profile, runs, seed| Simulation::new(runs, seed).trials(8).profile(profile).run();
    // The batches share nothing, so each is simulated on a thread of its own.
    let batches = [(Profile::CAREFUL, 1), (Profile::HASTY, 2), (Profile::CAREFUL, 3)]
        .map(|(profile, seed)| std::thread::spawn(move || simulate(profile, 2000, seed)))
        .map(|batch| batch.join().expect("a simulation does not panic"));
    let [careful, hasty, careful_again] = batches;
    let (careful, hasty) = (careful?, hasty?);

    lesson.part("Two simulated prompts, 2000 runs each");
    let row = |name: &str, figure: &dyn Fn(&Signals) -> Option<String>| {
        let cell = |batch: &Batch| figure(&batch.signals).unwrap_or("unknown".to_owned());
        println!("{name:<18} {:>10} {:>10}", cell(&careful), cell(&hasty));
    };
    println!("                      careful      hasty");
    row("run error rate", &|signals| Some(signals.run_error_rate().percent()));
    row("tool failure rate", &|signals| Some(signals.tool_failure_rate().percent()));
    row("cost per run", &|signals| Some(signals.cost_per_run()?.rounded(6).to_string()));
    row("p95 latency", &|signals| Some(format!("{} ms", signals.run_latencies().percentile(95)?)));

    lesson.part("The first tasks, eight trials each: + is a verified success");
    for task in 0..6 {
        let question = &careful.runs[task].question;
        println!("{}  {}  {question}", trials_of(task, &careful), trials_of(task, &hasty));
    }

    lesson.part("The chance that a task succeeds k times out of k");
    println!("                      careful      hasty");
    for k in [1, 2, 4, 8] {
        row(&format!("pass^{k}"), &|signals| {
            Some(format!("{:.1}%", 100.0 * signals.trials().pass_hat_k(k)?))
        });
    }

    lesson.part("Fixed limits, on hasty");
    let limits = Gate::new().min_runs(1000).max_run_error_rate(0.03).min_pass_hat_k(4, 0.8);
    println!("{}", limits.check(&hasty.signals));

    lesson.part("Against the baseline, on hasty");
    let gate = Gate::new().no_worse_than(&careful.signals);
    println!("{}", gate.check(&hasty.signals));

    lesson.part("Against the baseline, on careful with another seed");
    println!("{}", gate.check(&careful_again?.signals));

    lesson.part("Against the baseline, on too little");
    let few = simulate(Profile::HASTY, 8, 2)?.signals;
    for signals in [few, Signals::new(PriceList::course())] {
        let decision = gate.check(&signals);
        let success = &decision.results[0];
        println!("{} runs, passed: {}", signals.run_count(), decision.passed());
        println!("  {}  {}  {}", success.status, success.figure, success.reason);
    }

    lesson.end();
    Ok(())
}

/// The trials of one task, in order. The simulation asks every task once, and then starts again.
fn trials_of(task: usize, batch: &Batch) -> String {
    let trials = batch.runs.iter().skip(task).step_by(batch.signals.trials().tasks());
    trials
        .map(|run| if run.observed.signals.outcomes().succeeded == 1 { '+' } else { '-' })
        .collect()
}

//! Lesson 09: how long customers wait, told by percentiles and not by the mean.

use std::time::Duration;

use anyhow::Context as _;
use reservo::Monitor;
use reservo::cost::PriceList;
use reservo::fault::Fault;
use reservo::rooms::{self, MemoryBookings};
use reservo::signals::Latencies;
use reservo::simulation::{Profile, SimulatedModel, SimulatedRun, Simulation};

fn main() -> anyhow::Result<()> {
    let lesson = lesson::begin!("--real-clock" => "Also time three runs that really wait");

    lesson.part("1000 simulated runs, by how long they took");
    let signals = Simulation::new(1000, 9).run()?.signals;
    let by_run = signals.run_latencies();
    histogram(&by_run);

    lesson.part("By run, by model call and by tool");
    header();
    row("whole run", &by_run);
    signals.models().values().for_each(|model| row("model call", &model.latencies));
    signals.tools().iter().for_each(|(name, tool)| row(name, &tool.latencies));

    lesson.part("The same customers, with book_room down for 80 seconds");
    let outage = Duration::from_secs(910)..Duration::from_secs(990);
    let down = Fault::Down { wait: Duration::from_secs(5) };
    let runs = Simulation::new(1000, 9).fault("book_room", outage, down).run()?.runs;
    header();
    row("every run", &latencies(&runs));
    let succeeded = |run: &&SimulatedRun| run.observed.signals.outcomes().succeeded == 1;
    row("successes", &latencies(runs.iter().filter(succeeded)));

    lesson.part("Those runs, in ten groups of 100");
    let groups: Vec<Latencies> = runs.chunks(100).map(latencies).collect();
    let p95s: Vec<u64> = groups.iter().filter_map(|group| group.percentile(95)).collect();
    println!("each p95: {p95s:?}");
    println!("the mean of the ten:   {:>5} ms", p95s.iter().sum::<u64>() / p95s.len() as u64);
    let mut merged = Latencies::default();
    groups.iter().for_each(|group| merged.merge(group));
    println!("the p95 of them all:   {:>5} ms", merged.percentile(95).context("no runs")?);

    if lesson.has("--real-clock") {
        lesson.part("Three runs on each clock");
        let agent = rooms::agent(rooms::modelled_tools(MemoryBookings::shared()));
        for seed in 1..=3 {
            let time_on = |monitor: Monitor| {
                let mut model = SimulatedModel::new(Profile::CAREFUL, seed);
                monitor.run(&agent, "Reserva Focus pro 3h para Ana", &mut model).latency
            };
            let modelled = time_on(Monitor::simulated());
            let measured = time_on(Monitor::new(PriceList::course()));
            println!("modelled {modelled:?}, measured {measured:?}");
        }
    }

    lesson.end();
    Ok(())
}

fn latencies<'a>(runs: impl IntoIterator<Item = &'a SimulatedRun>) -> Latencies {
    runs.into_iter().map(|run| reservo::clock::millis(run.observed.latency)).collect()
}

fn header() {
    println!("in ms       count   mean    p50    p95    p99    max");
}

fn row(name: &str, latencies: &Latencies) {
    let cell = |ms: Option<u64>| format!("{:>7}", ms.map_or("-".to_owned(), |ms| ms.to_string()));
    let percentiles = [50, 95, 99, 100].map(|percent| cell(latencies.percentile(percent)));
    println!(
        "{name:<11} {:>5}{}{}",
        latencies.count(),
        cell(latencies.mean()),
        percentiles.concat()
    );
}

/// A line for each second, and a `#` for every ten runs or part of ten.
fn histogram(latencies: &Latencies) {
    for second in 0..=latencies.percentile(100).unwrap_or(0) / 1000 {
        let within = latencies.counts().filter(|(ms, _)| ms / 1000 == second);
        let runs: u64 = within.map(|(_, count)| count).sum();
        let bar = "#".repeat(runs.div_ceil(10) as usize);
        println!("{}", format!("{second:>2} to {:>2} s {runs:>4} {bar}", second + 1).trim_end());
    }
}

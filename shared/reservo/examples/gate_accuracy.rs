//! How often the gate is wrong about the simulated profiles: the table in docs/gate.md.
//!
//! `cargo run --release -p reservo --example gate_accuracy`

use std::error::Error;

use reservo::gate::{Decision, Gate, RuleStatus};
use reservo::simulation::{Profile, Simulation};

/// Comparisons for each line of the table. No two share a seed, so they are independent.
const TRIALS: u64 = 200;

fn main() -> Result<(), Box<dyn Error>> {
    // Half of all requests are for `pro`, so this loses about five points of success.
    let mut slipping = Profile::CAREFUL;
    slipping.name = "slipping";
    slipping.wrong_tier = 14;
    let profiles = [Profile::CAREFUL, slipping, Profile::HASTY];

    println!("| Runs a side | Profile | Success rate | Passed | Broken | Too few |");
    println!("|---:|---|---:|---:|---:|---:|");
    for runs in [50, 200, 1000, 3000] {
        let mut rows = profiles.map(|profile| (profile, Row::default()));
        for trial in 0..TRIALS {
            let baseline = Simulation::new(runs, trial * 4).run()?.signals;
            let gate = Gate::new().no_worse_than(&baseline);
            for (seed, (profile, row)) in (trial * 4 + 1..).zip(&mut rows) {
                let signals = Simulation::new(runs, seed).profile(*profile).run()?.signals;
                row.successes += signals.outcomes().succeeded;
                row.count(&gate.check(&signals));
            }
        }
        for (Profile { name, .. }, Row { successes, passed, broken, too_few }) in rows {
            let rate = 100.0 * successes as f64 / (runs * TRIALS) as f64;
            println!("| {runs} | {name} | {rate:.1}% | {passed} | {broken} | {too_few} |");
        }
    }
    Ok(())
}

#[derive(Default)]
struct Row {
    successes: u64,
    passed: u64,
    broken: u64,
    too_few: u64,
}

impl Row {
    fn count(&mut self, decision: &Decision) {
        if decision.passed() {
            self.passed += 1;
        } else if decision.objections().any(|result| result.status == RuleStatus::Broken) {
            self.broken += 1;
        } else {
            self.too_few += 1;
        }
    }
}

//! The simulated world.

use reservo::log::{EventKind, to_line};
use reservo::simulation::{Batch, Profile, Simulation};

fn run(simulation: Simulation) -> Batch {
    simulation.run().expect("every fault names a tool")
}

#[test]
fn the_same_seed_gives_the_same_bytes_and_another_does_not() {
    let log = |seed| run(Simulation::new(50, seed)).events().map(to_line).collect::<String>();
    assert_eq!(log(1), log(1));
    assert_ne!(log(1), log(2));
}

#[test]
fn at_least_four_runs_in_five_try_to_book() {
    for profile in Profile::ALL {
        let batch = run(Simulation::new(400, 3).profile(profile));
        let books =
            |kind: &EventKind| matches!(kind, EventKind::ToolUse(call) if call.tool == "book_room");
        let tried = batch
            .runs
            .iter()
            .filter(|run| run.observed.events.iter().any(|event| books(&event.kind)));
        assert!(tried.count() >= 320);
    }
}

#[test]
fn only_outcomes_expose_the_worse_profile() {
    let [careful, hasty] =
        Profile::ALL.map(|profile| run(Simulation::new(600, 7).profile(profile)).signals);
    assert!(hasty.cost().at_least() < careful.cost().at_least());
    assert!(hasty.tool_failure_rate().value() <= careful.tool_failure_rate().value());
    assert!(hasty.run_error_rate().count <= careful.run_error_rate().count);
    assert!(hasty.outcomes().succeeded + 60 < careful.outcomes().succeeded);
    assert_eq!((careful.outcomes().unchecked, careful.trials().max_k()), (0, 4));
}

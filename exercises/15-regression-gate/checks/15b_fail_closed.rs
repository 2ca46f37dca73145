use reservo::cost::{Cost, Money};
use reservo::signals::Rate;

use super::exercise::{Figures, objections};

pub fn cases(check: &mut harness::Check) {
    check.case("figures exactly at their limits pass", || decide(at_the_limits()));
    check.case("an empty log does not pass", || {
        decide(Figures { runs: 0, success: Rate::new(0, 0), p95_ms: None, cost_per_run: None })
    });
    check.case("one lucky trial does not pass", || {
        decide(Figures { runs: 1, success: Rate::new(1, 1), ..at_the_limits() })
    });
    check.case("runs that nobody verified have an unknown success rate", || {
        decide(Figures { success: Rate::new(0, 0), ..at_the_limits() })
    });
    check.case("a missing p95 is not 0 ms", || decide(Figures { p95_ms: None, ..at_the_limits() }));
    check.case("a cost that is only \"at least\" is unknown", || {
        let at_least = |cents| Some(cost(cents) + Cost::UNKNOWN);
        [0, 5]
            .map(|cents| decide(Figures { cost_per_run: at_least(cents), ..at_the_limits() }))
            .join("\n")
    });
    check.case("every objection is given, not only the first", || {
        let (success, cost_per_run) = (Rate::new(169, 199), Some(cost(2)));
        decide(Figures { runs: 199, success, p95_ms: Some(6001), cost_per_run })
    });
}

fn cost(cents: u64) -> Cost {
    Money::from_cents(cents).into()
}

fn at_the_limits() -> Figures {
    Figures {
        runs: 200,
        success: Rate::new(170, 200),
        p95_ms: Some(6000),
        cost_per_run: Some(cost(1)),
    }
}

fn decide(figures: Figures) -> String {
    let mut found: Vec<_> = objections(&figures).iter().map(|each| format!("{each:?}")).collect();
    found.sort();
    if found.is_empty() { "passed".to_owned() } else { format!("stopped: {}", found.join(", ")) }
}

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
        each([0, 1, 5].map(|cents| Figures { cost_per_run: at_least(cents), ..at_the_limits() }))
    });
    check.case("every objection is given, not only the first", || decide(past_the_limits()));
    check.case("a figure that is unknown hides none that is broken", || {
        each([
            Figures { success: Rate::new(0, 0), ..past_the_limits() },
            Figures { p95_ms: None, ..past_the_limits() },
            Figures { cost_per_run: None, ..past_the_limits() },
            Figures { runs: 0, success: Rate::new(0, 0), ..past_the_limits() },
        ])
    });
    check.case("the least step past a limit breaks that rule alone", || {
        let a_hair_more = cost(1) + Money::from_picodollars(1).into();
        each([
            Figures { runs: 199, success: Rate::new(170, 199), ..at_the_limits() },
            Figures { runs: 100_000, success: Rate::new(84_999, 100_000), ..at_the_limits() },
            Figures { p95_ms: Some(6001), ..at_the_limits() },
            Figures { cost_per_run: Some(a_hair_more), ..at_the_limits() },
        ])
    });
    check.case("figures within their limits pass", || {
        let a_hair_less = cost(1).at_least().picodollars() - 1;
        let cost_per_run = Some(Money::from_picodollars(a_hair_less).into());
        decide(Figures {
            runs: 201,
            success: Rate::new(171, 201),
            p95_ms: Some(5999),
            cost_per_run,
        })
    });
    check.case("a figure of 0 is known", || {
        each([
            Figures { success: Rate::new(0, 200), ..at_the_limits() },
            Figures { p95_ms: Some(0), ..at_the_limits() },
            Figures { cost_per_run: Some(cost(0)), ..at_the_limits() },
        ])
    });
    check.case("the success rate is of the runs that were counted", || {
        each([17, 16].map(|count| Figures { success: Rate::new(count, 20), ..at_the_limits() }))
    });
    check.case("a missing cost is not $0", || {
        decide(Figures { cost_per_run: None, ..at_the_limits() })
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

fn past_the_limits() -> Figures {
    Figures {
        runs: 199,
        success: Rate::new(169, 199),
        p95_ms: Some(6001),
        cost_per_run: Some(cost(2)),
    }
}

fn each<const N: usize>(batches: [Figures; N]) -> String {
    batches.map(decide).join("\n")
}

fn decide(figures: Figures) -> String {
    let mut found: Vec<_> = objections(&figures).iter().map(|each| format!("{each:?}")).collect();
    found.sort();
    if found.is_empty() { "passed".to_owned() } else { format!("stopped: {}", found.join(", ")) }
}

use fastrand::Rng;

use super::exercise::{ceiling_ms, wait_ms};

/// A base, a cap, an attempt, and the ceiling that they give.
const SETTINGS: [(u64, u64, u32, u64); 6] = [
    (100, 2000, 1, 100),
    (100, 2000, 3, 400),
    (100, 2000, 20, 2000),
    (500, 8000, 4, 4000),
    (500, 8000, 6, 8000),
    (500, u64::MAX, u32::MAX, u64::MAX),
];

pub fn cases(check: &mut harness::Check) {
    check.case("the first wait is the base, and each one doubles up to the cap", || {
        [(100, 2000), (500, 8000), (7, 7)]
            .map(|(base, cap)| ceilings(base, cap, &[1, 2, 3, 4, 5, 6, 7]))
            .join("\n")
    });
    check.case("a late attempt does not overflow", || {
        ceilings(100, 2000, &[32, 33, 59, 63, 64, 65, 1025, 65_537, u32::MAX])
    });
    check.case("only the cap stops the doubling", || {
        let below_and_above = [799, 800, 801].map(|cap| ceilings(100, cap, &[3, 4, 5])).join("\n");
        let highest =
            [ceilings(3, u64::MAX, &[40, 63, 64]), ceilings(1, u64::MAX, &[1, 64, 65, u32::MAX])];
        format!("{below_and_above}\n{}", highest.join("\n"))
    });
    check.case("jitter never goes over the ceiling", || {
        let line = |(base, cap, attempt, ceiling)| {
            let over =
                draws(base, cap, attempt, 1).into_iter().filter(|&wait| wait > ceiling).count();
            format!("base {base}, cap {cap}, attempt {attempt}: {over} waits are over {ceiling} ms")
        };
        SETTINGS.map(line).join("\n")
    });
    check.case("jitter spreads callers evenly, even at the cap", || {
        let line = |(base, cap, attempt, ceiling): (_, _, _, u64)| {
            let (waits, width) = (draws(base, cap, attempt, 2), ceiling / 4);
            let percent = |quarter: u64| {
                let range = quarter * width..(quarter + 1) * width;
                (waits.iter().filter(|wait| range.contains(wait)).count() + 250) / 500 * 5
            };
            let shares = [0, 1, 2, 3].map(percent);
            format!("attempt {attempt}, up to {ceiling} ms: about {shares:?}% in each quarter")
        };
        SETTINGS.map(line).join("\n")
    });
    check.case("any wait between the two ends can be drawn", || {
        let waits = draws(10, 2000, 3, 2);
        let missing: Vec<_> = (1..40).filter(|wait| !waits.contains(wait)).collect();
        format!("never drawn, from 1 to 39 ms: {missing:?}")
    });
    check.case("the seed decides the waits", || {
        let waits = |seed| [1, 5, 20].map(|attempt| draws(100, 2000, attempt, seed));
        let (same, other) = (waits(3) == waits(3), waits(3) == waits(4));
        format!("same seed, same waits: {same}\nanother seed, same waits: {other}")
    });
}

fn ceilings(base: u64, cap: u64, attempts: &[u32]) -> String {
    let waits: Vec<_> = attempts.iter().map(|&attempt| ceiling_ms(base, cap, attempt)).collect();
    format!("base {base}, cap {cap}, attempts {attempts:?}: {waits:?}")
}

fn draws(base: u64, cap: u64, attempt: u32, seed: u64) -> Vec<u64> {
    let mut rng = Rng::with_seed(seed);
    (0..10_000).map(|_| wait_ms(base, cap, attempt, &mut rng)).collect()
}

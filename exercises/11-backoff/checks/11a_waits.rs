use fastrand::Rng;

use super::exercise::{ceiling_ms, wait_ms};

pub fn cases(check: &mut harness::Check) {
    check.case("the first wait is the base, and each one doubles up to the cap", || {
        [(100, 2000), (500, 8000), (7, 7)]
            .map(|(base, cap)| ceilings(base, cap, &[1, 2, 3, 4, 5, 6, 7]))
            .join("\n")
    });
    check.case("a late attempt does not overflow", || {
        ceilings(100, 2000, &[32, 33, 59, 63, 64, 65, 1025, u32::MAX])
    });
    check.case("only the cap stops the doubling", || ceilings(3, u64::MAX, &[40, 63, 64]));
    check.case("jitter never goes over the ceiling", || {
        let over = |(attempt, ceiling)| {
            let over = draws(attempt, 1).into_iter().filter(|&wait| wait > ceiling).count();
            format!("attempt {attempt}: {over} of 10000 waits are over {ceiling} ms")
        };
        [(1, 100), (3, 400), (20, 2000)].map(over).join("\n")
    });
    check.case("jitter spreads callers evenly, even at the cap", || {
        let waits = draws(20, 2);
        let share = |from: u64| {
            let inside = waits.iter().filter(|wait| (from..from + 500).contains(wait)).count();
            format!("from {from} ms: about {}%", (inside + 250) / 500 * 5)
        };
        [0, 500, 1000, 1500].map(share).join("\n")
    });
    check.case("the seed decides the waits", || {
        let (same, other) = (draws(5, 3) == draws(5, 3), draws(5, 3) == draws(5, 4));
        format!("same seed, same waits: {same}\nanother seed, same waits: {other}")
    });
}

fn ceilings(base: u64, cap: u64, attempts: &[u32]) -> String {
    let waits: Vec<_> = attempts.iter().map(|&attempt| ceiling_ms(base, cap, attempt)).collect();
    format!("base {base}, cap {cap}, attempts {attempts:?}: {waits:?}")
}

fn draws(attempt: u32, seed: u64) -> Vec<u64> {
    let mut rng = Rng::with_seed(seed);
    (0..10_000).map(|_| wait_ms(100, 2000, attempt, &mut rng)).collect()
}

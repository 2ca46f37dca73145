use super::exercise::{Call, Rates, invoice};

/// Invented models and prices.
const PRICES: [Rates; 2] = [
    Rates { model: "atlas", input: 300, cache_read: 30, output: 1500 },
    Rates { model: "atlas-mini", input: 15, cache_read: 7, output: 60 },
];

pub fn cases(check: &mut harness::Check) {
    check.case("a call with no cache", || total(&[call("atlas", 288, 0, 54)]));
    check.case("a cached token is billed once, at the cache's rate", || {
        total(&[call("atlas", 2100, 2000, 20), call("atlas", 2000, 2000, 0)])
    });
    check.case("a model with no price makes the total \"at least\"", || {
        total(&[
            call("atlas", 1000, 0, 0),
            call("boreas", 90_000, 0, 500),
            call("atlas", 0, 0, 100),
        ])
    });
    check.case("with no price at all the total is unknown, not zero", || {
        total(&[call("boreas", 90_000, 0, 500)])
    });
    check.case("a price goes by the whole name, not by its beginning", || {
        let (mini, max) = (call("atlas-mini", 1000, 0, 100), call("atlas-max", 1000, 0, 100));
        format!("atlas-mini: {}\natlas-max: {}", total(&[mini]), total(&[max]))
    });
    check.case("a long sum is exact, which a float is not", || {
        total(&vec![call("atlas", 10_007, 0, 333); 100_000])
    });
    check.case("no calls cost nothing", || total(&[]));
}

fn call(model: &'static str, prompt: u64, cached: u64, completion: u64) -> Call {
    Call { model, prompt_tokens: prompt, cached_tokens: cached, completion_tokens: completion }
}

fn total(calls: &[Call]) -> String {
    invoice(calls, &PRICES).to_string()
}

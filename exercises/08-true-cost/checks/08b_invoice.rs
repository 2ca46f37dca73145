use super::exercise::{Call, Rates, invoice};

/// Invented models and prices.
const PRICES: [Rates; 4] = [
    Rates { model: "atlas", input: 300, cache_read: 30, output: 1500 },
    Rates { model: "atlas-mini", input: 15, cache_read: 7, output: 60 },
    Rates { model: "cirrus-2", input: 100, cache_read: 0, output: 400 },
    Rates { model: "local", input: 0, cache_read: 0, output: 0 },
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
    check.case("each model has its own three rates, down to one token", || {
        let line = |Rates { model, .. }| {
            let [input, cached, output] =
                [(1, 0, 0), (1, 1, 0), (0, 0, 1)].map(|(prompt, cached, completion)| {
                    total(&[call(model, prompt, cached, completion)])
                });
            format!("{model}: input {input}, cached {cached}, output {output}")
        };
        PRICES.map(line).join("\n")
    });
    check.case("one invoice can hold several models", || {
        total(
            &["atlas-mini", "atlas", "local", "atlas-mini"].map(|model| call(model, 1000, 400, 10)),
        )
    });
    check.case("a name that is only like a priced one has no price", || {
        let line = |model| format!("{model:?}: {}", total(&[call(model, 1000, 0, 100)]));
        ["cirrus", "mini", "eu.atlas", "atlas-20261222", "Atlas", "atlas ", ""].map(line).join("\n")
    });
    check.case("a call with no price counts first, last, and with no tokens", || {
        let (priced, unpriced) = (call("atlas", 1000, 0, 0), call("boreas", 500, 0, 5));
        [
            total(&[unpriced.clone(), priced.clone()]),
            total(&[priced.clone(), unpriced]),
            total(&[priced, call("boreas", 0, 0, 0)]),
        ]
        .join("\n")
    });
    check.case("with an empty price list, any call has an unknown cost", || {
        format!(
            "one call: {}\nno calls: {}",
            invoice(&[call("atlas", 1000, 0, 0)], &[]),
            invoice(&[], &[])
        )
    });
    check.case("a total stays exact past the picodollars that a `u64` holds", || {
        total(&vec![call("atlas-mini", 7_000_000_001, 0, 0); 100_001])
    });
}

fn call(model: &'static str, prompt: u64, cached: u64, completion: u64) -> Call {
    Call { model, prompt_tokens: prompt, cached_tokens: cached, completion_tokens: completion }
}

fn total(calls: &[Call]) -> String {
    invoice(calls, &PRICES).to_string()
}

use harness::fixtures;
use reservo::agent::Idempotency;

use super::exercise::{Effect, effect, is_safe_to_repeat};

/// Every way to fail with nothing written.
const CLEAN: [&str; 8] = [
    "not-sent",
    "busy",
    "no",
    "no-such-tool",
    "bad-input",
    "out-of-time",
    "circuit-open",
    "tripped",
];

pub fn cases(check: &mut harness::Check) {
    check.case("a timeout does not mean that it did not happen", || effects(&["timeout", "panic"]));
    check.case("an error before the write means that it did not", || {
        effects(&CLEAN) + &effects(&["not-sent not-sent not-sent no", ""])
    });
    check.case("a later failure does not clear an earlier doubt", || {
        let after = |doubt| CLEAN.map(|failure| effects(&[&format!("{doubt} {failure}")])).concat();
        after("timeout")
            + &after("panic")
            + &effects(&[
                "not-sent timeout circuit-open",
                "no not-sent not-sent panic",
                "timeout timeout",
            ])
    });
    check.case("one confirmation settles it", || {
        effects(&[
            "ok",
            "ok-empty",
            "ok ok",
            "timeout ok",
            "ok timeout",
            "panic ok",
            "ok panic",
            "no ok no",
        ])
    });
    check.case("what did not happen is always safe to repeat", || safety(Effect::DidNotHappen));
    check.case(
        "an unknown outcome needs an idempotent tool, or a key that the tool honours",
        || safety(Effect::Unknown),
    );
    check.case("what happened needs the same", || safety(Effect::Happened));
}

fn effects(histories: &[&str]) -> String {
    let line = |words: &&str| {
        let attempts: Vec<_> = words.split_whitespace().map(fixtures::outcome).collect();
        format!("[{words}]: {:?}\n", effect(&attempts))
    };
    histories.iter().map(line).collect()
}

fn safety(effect: Effect) -> String {
    let line = |tool| {
        let [with, without] = [true, false].map(|key| is_safe_to_repeat(effect, tool, key));
        format!("{tool:?}: {with} with the same key, {without} without")
    };
    [Idempotency::Always, Idempotency::WithKey, Idempotency::Undeclared].map(line).join("\n")
}

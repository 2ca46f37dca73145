use harness::fixtures;

use super::exercise::{finding, opens_at};

/// A word for each kind of [`result`].
const WORDS: [&str; 11] = [
    "ok",
    "empty",
    "no",
    "down",
    "busy",
    "timeout",
    "panic",
    "invalid",
    "unknown-tool",
    "refused",
    "out-of-time",
];

pub fn cases(check: &mut harness::Check) {
    check.case("the third failure in a row opens it", || opens(3, "down down down down"));
    check.case("each result shows life, failure or nothing", || {
        WORDS.map(|word| format!("{word}: {:?}", finding(&fixtures::outcome(word)))).join("\n")
    });
    check.case("a success ends the row", || {
        [opens(3, "down down ok down down"), opens(3, "down down ok down timeout panic")].join("\n")
    });
    check.case("business errors never open it: a no is a sign of life", || {
        [opens(3, "no no no no"), opens(3, "down down no down down")].join("\n")
    });
    check.case("a call that never reached the tool changes nothing", || {
        [opens(3, "down down invalid down"), opens(3, "invalid invalid invalid")].join("\n")
    });
    check.case("such a call has its number, wherever it stands", || {
        let rows = ["invalid down down", "down invalid refused down", "down down invalid"];
        rows.map(|row| opens(2, row)).join("\n")
    });
    check.case("each result ends a row, adds to it or leaves it, by what it shows", || {
        WORDS.map(|word| opens(3, &format!("down down {word} down down down"))).join("\n")
    });
    check.case("the threshold can be any number", || {
        [
            opens(1, "ok down ok down"),
            opens(5, "down down down down"),
            opens(5, "down down down down down"),
            opens(1, ""),
        ]
        .join("\n")
    });
}

fn opens(threshold: u32, words: &str) -> String {
    let results: Vec<_> = words.split_whitespace().map(fixtures::outcome).collect();
    format!("threshold {threshold}, [{words}]: {:?}", opens_at(&results, threshold))
}

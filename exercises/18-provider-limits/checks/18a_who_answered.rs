use std::cell::RefCell;
use std::time::Duration;

use reservo::agent::{ModelError, Reply, StopReason};
use reservo::cost::{Band, Money, Price, PriceList, TokenRate, Usage};

use super::exercise::{bill, take_turn};

const UNAVAILABLE: [&str; 5] =
    ["overloaded", "http-429", "tripped", "circuit-open", "rate-limited"];
const OTHER_ERRORS: [&str; 7] = [
    "bad-request",
    "bad-key",
    "too-long",
    "over-budget",
    "cost-unknown",
    "repeating",
    "script-ended",
];
const REPLIES: [&str; 7] =
    ["ok", "tool-use", "stop-sequence", "refusal", "cut-off", "window-full", "paused"];

pub fn cases(check: &mut harness::Check) {
    check.case("each call of a mixed run is priced as the model that answered", || {
        let turns = ["ok", "overloaded", "circuit-open", "ok"]
            .map(|word| take_turn(|| result("large", word), || result("small", "ok")));
        let replies: Vec<_> = turns.into_iter().flatten().collect();
        let models: Vec<_> = replies.iter().map(|reply| reply.model.as_str()).collect();
        format!("answered by {}\n{}", models.join(", "), lines(&replies))
    });
    check.case("any reply of the first's is the turn, and the second is not asked", || {
        REPLIES.map(|word| turn(word, "ok")).join("\n")
    });
    check.case("the second is asked when the first is unavailable", || {
        UNAVAILABLE.map(|word| turn(word, "ok")).join("\n")
    });
    check.case("a bad request does not fall back, nor does any other error", || {
        OTHER_ERRORS.map(|word| turn(word, "ok")).join("\n")
    });
    check.case("whatever the second gives is the turn, even an error", || {
        ["refusal", "http-429", "circuit-open", "bad-key"]
            .map(|word| turn("overloaded", word))
            .join("\n")
    });
    check.case("only the models that answered have a line", || {
        let small = reply("small", Some(Usage::new(3000, 0)));
        let large = reply("large", Some(Usage::new(0, 200)));
        [lines(&[]), lines(std::slice::from_ref(&small)), lines(&[small, large])].join("\n")
    });
    check.case("a reply is billed whatever its stop reason", || {
        let billed = |word| format!("{word}: {}", lines(result("small", word).ok().as_slice()));
        REPLIES.map(billed).join("\n")
    });
    check.case(
        "each call is priced by itself: a long prompt costs more, two short ones do not",
        || {
            let call = |input| reply("large", Some(Usage::new(input, 0)));
            [lines(&[call(200_000), call(200_000)]), lines(&[call(200_001)])].join("\n")
        },
    );
    check.case("cached tokens have their own rate", || {
        lines(&[reply("large", Some(Usage { cache_read: 10_000, ..Usage::new(1000, 100) }))])
    });
    check.case("a call with no price or no usage is not free", || {
        let call = |model| reply(model, Some(Usage::new(1000, 100)));
        [
            lines(&[call("large"), call("small-2")]),
            lines(&[reply("large", None)]),
            lines(&[call("small"), reply("small", None), call("small"), call("large")]),
        ]
        .join("\n")
    });
}

/// Who is asked, and what comes of it, if the two models would give these results.
fn turn(first: &str, second: &str) -> String {
    let asked = RefCell::new(Vec::new());
    let ask = |model, word| {
        asked.borrow_mut().push(model);
        result(model, word)
    };
    let turn = take_turn(|| ask("large", first), || ask("small", second));
    let gave = if turn == result("large", first) {
        format!("large's {first}")
    } else if turn == result("small", second) {
        format!("small's {second}")
    } else {
        format!("{turn:?}")
    };
    format!("{first}: asked {}, gave {gave}", asked.borrow().join(" then "))
}

fn lines(replies: &[Reply]) -> String {
    let cents = |per_million| TokenRate::per_million(Money::from_cents(per_million));
    let mut large = Price::course();
    large.long_prompts.push(Band { above: 200_000, ..Band::new(cents(600), cents(2250)) });
    let small = Price::new(cents(100), cents(500));
    let prices = PriceList::new("invented").with("large", large).with("small", small);

    let lines: Vec<_> =
        bill(replies, &prices).iter().map(|(model, cost)| format!("{model} {cost}")).collect();
    format!("bill: [{}]", lines.join(", "))
}

fn reply(model: &str, usage: Option<Usage>) -> Reply {
    Reply::new(model, Vec::new(), StopReason::EndTurn, usage)
}

fn result(model: &str, word: &str) -> Result<Reply, ModelError> {
    let stop = |stop_reason| Ok(Reply { stop_reason, ..reply(model, Some(Usage::new(1000, 100))) });
    let (model, wait) = (model.to_owned(), Duration::from_secs(5));
    Err(match word {
        "ok" => return stop(StopReason::EndTurn),
        "tool-use" => return stop(StopReason::ToolUse),
        "stop-sequence" => return stop(StopReason::StopSequence),
        "refusal" => return stop(StopReason::Refusal),
        "cut-off" => return stop(StopReason::MaxTokens),
        "window-full" => return stop(StopReason::ModelContextWindowExceeded),
        "paused" => return stop(StopReason::Other("pause_turn".into())),
        "overloaded" => ModelError::Transient { message: "overloaded".into(), retry_after: None },
        "http-429" => ModelError::Transient { message: "HTTP 429".into(), retry_after: Some(wait) },
        "tripped" => ModelError::Tripped { cause: "timed out".into(), wait },
        "circuit-open" => ModelError::CircuitOpen { model, wait },
        "rate-limited" => ModelError::RateLimited { model, wait },
        "bad-request" => ModelError::Permanent("HTTP 400".into()),
        "bad-key" => ModelError::Permanent("HTTP 401".into()),
        "too-long" => ModelError::TooLong { tokens: 9000, budget: 8000 },
        "over-budget" => {
            ModelError::OverBudget { spent: Money::from_cents(6), limit: Money::from_cents(5) }
        }
        "cost-unknown" => ModelError::CostUnknown { model },
        "repeating" => ModelError::Repeating { tools: vec!["list_rooms".into()], times: 3 },
        _ => ModelError::ScriptEnded { turns: 2 },
    })
}

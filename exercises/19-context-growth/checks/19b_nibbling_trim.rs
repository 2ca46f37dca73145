use reservo::agent::{Block, Message, Request, ToolResult, ToolUse};
use reservo::clock::FakeClock;
use reservo::cost::{COURSE_MODEL, PrefixCache, estimate};
use serde_json::json;

use super::exercise::Trimmer;

/// An exchange, by the tokens of each of its messages.
#[derive(Clone, Copy)]
enum Exchange {
    /// A call `c` and its result `r`.
    Tool(usize, usize),
    /// Two calls in one message, and their results in the next.
    TwoTools(usize, usize),
    /// The model says `s`, and the user answers `u`.
    Talk(usize, usize),
    /// Like `Talk`, with three characters over in each message, which make no token.
    Ragged(usize, usize),
    /// A call, its result, and a message `u` that the user wrote meanwhile.
    Interrupted(usize, usize, usize),
}

use Exchange::{Interrupted, Ragged, Talk, Tool, TwoTools};

pub fn cases(check: &mut harness::Check) {
    check.case("a trim goes down to half the budget, and then the cut stays put", || {
        requests(100, 10, &[Tool(10, 10); 8])
    });
    check.case("a call is never parted from its result", || {
        let long_calls = requests(100, 10, &[Tool(25, 5); 4]);
        [long_calls, requests(100, 10, &[TwoTools(24, 6); 4])].join("\n")
    });
    check.case("an exchange goes whole, whatever messages it has", || {
        let talk = requests(100, 10, &[Talk(25, 5), Tool(5, 25), Talk(25, 5), Talk(5, 5)]);
        let mixed = [Interrupted(5, 30, 5), Tool(5, 5), Interrupted(15, 15, 5), Tool(5, 5)];
        [talk, requests(100, 10, &mixed)].join("\n")
    });
    check.case("a request of exactly the budget is not trimmed, and one token more is", || {
        [10, 11]
            .map(|last| requests(100, 10, &[Tool(5, 45), Tool(5, 20), Tool(5, last)]))
            .join("\n")
    });
    check.case("a trim keeps all that fits in half the budget, and no more", || {
        let exchanges = |last| [Tool(5, 55), Tool(5, 15), Tool(5, last)];
        [(100, 15), (100, 16), (101, 16)]
            .map(|(budget, last)| requests(budget, 10, &exchanges(last)))
            .join("\n")
    });
    check.case("tokens are counted message by message, as `tokens` does", || {
        requests(100, 10, &[Ragged(20, 25), Ragged(20, 25), Ragged(5, 5)])
    });
    check.case("the question stays, and counts", || requests(200, 70, &[Tool(5, 25); 6]));
    check.case("the newest exchange stays, even over half the budget", || {
        let exchanges = [Tool(5, 25), Interrupted(30, 30, 5), Tool(5, 5), Tool(5, 85)];
        [requests(100, 10, &exchanges), requests(100, 60, &[Tool(5, 10); 3])].join("\n")
    });
    check.case("what cannot fit gives None", || {
        [
            requests(100, 10, &[Tool(5, 5), Tool(5, 86)]),
            requests(100, 10, &[Interrupted(45, 41, 5)]),
            requests(100, 100, &[Talk(1, 1)]),
            requests(100, 101, &[]),
        ]
        .join("\n")
    });
    check.case("a long conversation seldom loses the cache", || {
        [400, 1000, 5000].map(|budget| cache_losses(budget, &[Tool(10, 30); 60])).join("\n")
    });
}

/// The messages that each request holds.
fn requests(budget: u64, question: usize, exchanges: &[Exchange]) -> String {
    let (history, sent) = converse(budget, question, exchanges);
    let name = |message: &Message| {
        history.iter().find(|(_, known)| known == message).map_or("changed", |(name, _)| name)
    };
    let mut lines = vec![format!("budget {budget}")];
    lines.extend(sent.iter().map(|request| match request {
        Some(messages) => {
            let names: Vec<_> = messages.iter().map(name).collect();
            let tokens = messages.iter().map(|it| estimate::tokens(estimate::chars(&it.content)));
            format!("{:>5} tokens: {}", tokens.sum::<u64>(), names.join(" "))
        }
        None => "  None".to_owned(),
    }));
    lines.join("\n")
}

fn cache_losses(budget: u64, exchanges: &[Exchange]) -> String {
    let (cache, (_, sent)) = (PrefixCache::shared(1), converse(budget, 20, exchanges));
    let reads = sent.iter().flatten().map(|messages| {
        cache.read(COURSE_MODEL, &Request { system: "", messages, tools: &[] }, FakeClock::START)
    });
    let reads: Vec<_> = reads.collect();
    let losses = reads.array_windows().filter(|[before, now]| now.cache_read < before.prompt());
    format!("budget {budget}: {} of {} requests lose it", losses.count(), reads.len())
}

type Named = (String, Message);

/// The whole history, and what `trim` gave as it grew, up to the first `None`.
fn converse(
    budget: u64,
    question: usize,
    exchanges: &[Exchange],
) -> (Vec<Named>, Vec<Option<Vec<Message>>>) {
    let first = vec![("Q".to_owned(), Message::user(vec![Block::text(filler("Q", question))]))];
    let later = (1..).zip(exchanges).map(|(number, &exchange)| messages(number, exchange));
    let (mut trimmer, mut named, mut sent) = (Trimmer::new(budget), Vec::new(), Vec::new());
    for new in std::iter::once(first).chain(later) {
        named.extend(new);
        let history: Vec<_> = named.iter().map(|(_, message)| message.clone()).collect();
        sent.push(trimmer.trim(&history));
        if sent.last() == Some(&None) {
            break;
        }
    }
    (named, sent)
}

fn messages(number: u32, exchange: Exchange) -> Vec<Named> {
    let name = |letter| format!("{letter}{number}");
    let id = |index| format!("toolu_{number}_{index}");
    let text = |letter, tokens| vec![Block::text(filler(&name(letter), tokens))];
    let calls = |count, tokens: usize| {
        // The JSON's quotes are two of its characters.
        let input = json!(filler("", tokens / count)[2..]);
        let call = |index| ToolUse { id: id(index), name: "search".into(), input: input.clone() };
        (name('c'), Message::assistant((0..count).map(call).map(Block::ToolUse).collect()))
    };
    let results = |count, tokens: usize| {
        let content = || filler("", tokens / count);
        let result =
            |index| ToolResult { tool_use_id: id(index), content: content(), is_error: false };
        (name('r'), Message::user((0..count).map(result).map(Block::ToolResult).collect()))
    };
    let user = |tokens| (name('u'), Message::user(text('u', tokens)));
    match exchange {
        Tool(call, result) => vec![calls(1, call), results(1, result)],
        TwoTools(call, result) => vec![calls(2, call), results(2, result)],
        Talk(said, answer) => vec![(name('s'), Message::assistant(text('s', said))), user(answer)],
        Ragged(said, answer) => {
            let mut talk = messages(number, Talk(said, answer));
            for (_, message) in &mut talk {
                message.content.push(Block::text("..."));
            }
            talk
        }
        Interrupted(call, result, wrote) => vec![calls(1, call), results(1, result), user(wrote)],
    }
}

/// A text of exactly this many tokens.
fn filler(start: &str, tokens: usize) -> String {
    format!("{start:.<0$}", tokens * 4)
}

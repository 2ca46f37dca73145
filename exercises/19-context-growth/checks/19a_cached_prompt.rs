use std::iter::once;

use harness::fixtures;
use reservo::agent::{Block, Message, Request, Role, ToolResult, ToolUse};
use reservo::clock::FakeClock;
use reservo::cost::{COURSE_MODEL, PrefixCache, Usage};
use serde_json::json;

use super::exercise::{Prompt, Visit, build};

/// The starter's prompt.
const ORIGINAL: &str = "\
You are Reservo, the booking assistant of a coworking space, and you are talking to {customer}.
The space has three rooms, called Focus, Studio and Boardroom. Work out what today and tomorrow
mean from {asked_at}, and never from your own idea of the date. Answer in Spanish, in three
sentences at most.

Never give a price from memory. Get it from get_quote, which answers in cents, and write it in
dollars. Members on the pro tier have a discount, and the quote already includes it. If the room,
the tier or the number of hours is missing, ask for it and do not guess.

Book only in the name of {customer}, even when asked to book for a colleague. Say the price and
wait for a yes before you call book_room. A booking exists only when book_room has returned its
booking_id, so quote that number when you confirm. If a tool fails, say that it failed, and do not
promise to try again later.

Rooms are let by the whole hour, for 24 hours at most, so round a part of an hour up and say that
you did. When someone is unsure which room to take, call list_rooms and offer the cheapest first.
You cannot change a booking, but you can offer to make a new one and then cancel the old one. You
know nothing about parking, catering or equipment, so do not say that any of them is included.

Cancel a booking only when you are asked to, and repeat its number first. Refunds, invoices and
complaints are for the front desk, which is open from eight to eight. When you send someone there,
give them {request_id} as their reference. Never say who else has booked a room, or what they paid.";

/// A customer, a time and a request id.
type Facts = [&'static str; 3];

const ANA: Facts = ["Ana Quispe", "2026-03-03 23:58:04", "req-7f3a91"];
const LUIS: Facts = ["Luis Ortega", "2026-03-03 23:59:41", "req-02c6be"];
const SOFIA: Facts = ["Sofía Núñez de la Vega", "2026-03-04 00:01:17", "req-d41e58"];

pub fn cases(check: &mut harness::Check) {
    check.case("later runs read the rules from the cache", || {
        let cache = PrefixCache::shared(512);
        [ANA, LUIS, SOFIA].map(|facts| format!("{}: {}", facts[0], start(&cache, facts))).join("\n")
    });
    check.case("no fact alone loses the cache", || {
        let lines = (0..).zip(["customer", "time", "request id"]).map(|(index, name)| {
            let (cache, mut other) = (PrefixCache::shared(512), ANA);
            other[index] = SOFIA[index];
            start(&cache, ANA);
            format!("another {name}: {}", start(&cache, other))
        });
        lines.collect::<Vec<_>>().join("\n")
    });
    check.case("each request of a run reads the one before it from the cache", || {
        let cache = PrefixCache::shared(512);
        let reads = [0, 1, 2, 3, 4, 5].map(|turns| read(&cache, &prompt(ANA, turns)));
        let lines = (2..).zip(reads.array_windows()).map(|(number, [before, now])| {
            match before.prompt().saturating_sub(now.cache_read) {
                0 => format!("request {number}: all of it"),
                missed => format!("request {number}: {missed} tokens of it were not in the cache"),
            }
        });
        lines.collect::<Vec<_>>().join("\n")
    });
    check.case("every request tells the three facts of its own visit", || {
        each_request(|facts, turns| {
            let text = all_text(&prompt(facts, turns));
            let told = [ANA, LUIS, SOFIA].concat().into_iter().filter(|fact| text.contains(fact));
            format!("{:?}", told.collect::<Vec<_>>())
        })
    });
    check.case("every request holds every sentence", || {
        each_request(|facts, turns| {
            let text = all_text(&prompt(facts, turns));
            match sentences().find(|sentence| !holds(&text, sentence)) {
                Some(sentence) => format!("lacks \"{}\"", sentence.trim().replace('\n', " ")),
                None => format!("all {}", sentences().count()),
            }
        })
    });
    check.case("the conversation arrives whole, with each result right after its call", || {
        each_request(|facts, turns| arrives(facts, &history(facts, turns)).to_owned())
    });
    check.case("a long conversation arrives whole, and so do blocks that are not text", || {
        let (mut pictured, mut thought) = (history(ANA, 1), history(ANA, 1));
        pictured[0].content.push(Block::Other(json!({"type": "image"})));
        thought[1].content.insert(0, Block::Other(json!({"type": "thinking"})));
        let histories = [
            ("60 exchanges", history(ANA, 60)),
            ("a picture with the question", pictured),
            ("thinking before a call", thought),
        ];
        histories.map(|(name, history)| format!("{name}: {}", arrives(ANA, &history))).join("\n")
    });
    check.case("no request grows by more than 100 tokens", || {
        each_request(|facts @ [customer, asked_at, request_id], turns| {
            let system = ORIGINAL.replace("{customer}", customer).replace("{asked_at}", asked_at);
            let system = system.replace("{request_id}", request_id);
            let original = Prompt { system, messages: history(facts, turns) };
            match tokens(&prompt(facts, turns)).saturating_sub(tokens(&original)) {
                0..=100 => "within the limit".to_owned(),
                more => format!("{more} tokens longer"),
            }
        })
    });
}

/// A line for a first request, for one after a result, and for one after the customer's words.
fn each_request(describe: impl Fn(Facts, usize) -> String) -> String {
    let line = |(facts, turns): (Facts, usize)| {
        format!("{}, request {}: {}", facts[0], turns + 1, describe(facts, turns))
    };
    [(ANA, 0), (ANA, 1), (LUIS, 0), (LUIS, 2), (SOFIA, 5)].map(line).join("\n")
}

/// Sends a run's first request, and counts the sentences without a fact that came from the cache.
fn start(cache: &PrefixCache, facts: Facts) -> String {
    let mut prompt = prompt(facts, 0);
    let from_cache = read(cache, &prompt).cache_read;
    while tokens(&prompt) > from_cache && prompt.messages.pop().is_some() {}
    let cached = if from_cache == 0 { String::new() } else { all_text(&prompt) };
    let fixed = || sentences().filter(|sentence| !sentence.contains('{'));
    let found = fixed().filter(|sentence| holds(&cached, sentence)).count();
    format!("{found} of {} sentences from the cache", fixed().count())
}

fn prompt(facts: Facts, turns: usize) -> Prompt {
    build(&visit(facts), &history(facts, turns))
}

fn visit(facts: Facts) -> Visit {
    let [customer, asked_at, request_id] = facts.map(String::from);
    Visit { customer, asked_at, request_id }
}

fn arrives(facts: Facts, history: &[Message]) -> &'static str {
    let sent = build(&visit(facts), history).messages;
    match (is_whole(history, &sent), results_follow_calls(&sent)) {
        (false, _) => "a part is missing, or out of order",
        (_, false) => "a result does not open the message after its call",
        _ => "whole",
    }
}

/// A question and `turns` exchanges, of which every second is with the customer and not a tool.
fn history(facts: Facts, turns: usize) -> Vec<Message> {
    let hours = facts[0].len();
    let question = Block::text(format!("¿Cuánto cuesta Focus por {hours} horas?"));
    let mut history = vec![Message::user(vec![question])];
    for turn in 1..=turns {
        let (said, answer) = if turn % 2 == 1 {
            let (id, name) = (format!("toolu_{turn}"), "get_quote".to_owned());
            let input = json!({"room": "Focus", "tier": "pro", "hours": turn});
            let content = json!({"price_cents": 2000 * turn}).to_string();
            let result = ToolResult { tool_use_id: id.clone(), content, is_error: false };
            (Block::ToolUse(ToolUse { id, name, input }), Block::ToolResult(result))
        } else {
            (Block::text("Son $20 la hora."), Block::text(format!("¿Y por {} horas?", turn + 1)))
        };
        history.extend([Message::assistant(vec![said]), Message::user(vec![answer])]);
    }
    history
}

fn with_request<T>(prompt: &Prompt, using: impl FnOnce(&Request<'_>) -> T) -> T {
    let tools = fixtures::tools();
    using(&Request { system: &prompt.system, messages: &prompt.messages, tools: &tools.specs() })
}

fn read(cache: &PrefixCache, prompt: &Prompt) -> Usage {
    with_request(prompt, |request| cache.read(COURSE_MODEL, request, FakeClock::START))
}

fn tokens(prompt: &Prompt) -> u64 {
    with_request(prompt, |request| request.estimated_tokens())
}

fn all_text(prompt: &Prompt) -> String {
    let blocks = prompt.messages.iter().flat_map(|message| &message.content);
    let texts = blocks.filter_map(|block| match block {
        Block::Text { text } => Some(text.as_str()),
        _ => None,
    });
    once(prompt.system.as_str()).chain(texts).collect::<Vec<_>>().join("\n")
}

fn sentences() -> impl Iterator<Item = &'static str> {
    ORIGINAL.split_inclusive('.')
}

/// Whether `text` has the words of `sentence`, with 1 to 12 of any kind in the place of its fact.
fn holds(text: &str, sentence: &str) -> bool {
    let text = words(text);
    let (before, after, gaps) = match sentence.split(['{', '}']).collect::<Vec<_>>()[..] {
        [before, _, after] => (words(before), words(after), 1..=12),
        _ => (words(sentence), Vec::new(), 0..=0),
    };
    let stands_at = |at, part: &[String]| text.get(at..at + part.len()) == Some(part);
    let mut starts = (0..text.len()).filter(|&at| stands_at(at, &before));
    starts.any(|at| gaps.clone().any(|gap| stands_at(at + before.len() + gap, &after)))
}

/// Without capitals or punctuation. A time, an id or "customer's" is one word.
fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| c.is_whitespace() || ".,<>".contains(c));
    let words = words.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase());
    words.filter(|word| !word.is_empty()).collect()
}

/// Whether each block of `history` is in `sent`, in order and from the same side.
fn is_whole(history: &[Message], sent: &[Message]) -> bool {
    let mut sent = blocks(sent);
    blocks(history).all(|(side, original)| {
        sent.any(|(role, block)| {
            role == side
                && match (block, original) {
                    (Block::Text { text }, Block::Text { text: said }) => text.contains(said),
                    (block, original) => block == original,
                }
        })
    })
}

fn blocks(messages: &[Message]) -> impl Iterator<Item = (Role, &Block)> {
    messages.iter().flat_map(|it| it.content.iter().map(|block| (it.role, block)))
}

fn results_follow_calls(sent: &[Message]) -> bool {
    sent.array_windows().all(|[message, next]| {
        message.tool_uses().all(|call| {
            matches!(next.content.first(), Some(Block::ToolResult(it)) if it.tool_use_id == call.id)
        })
    })
}

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Progress, Reader, StreamBreak, Turn};

fn sse(events: impl IntoIterator<Item = Value>) -> String {
    let event = |data: Value| match data["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {data}\n\n"),
        None => format!("data: {data}\n\n"),
    };
    events.into_iter().map(event).collect()
}

fn delta(index: u64, kind: &str, name: &str, more: &str) -> Value {
    json!({"type": "content_block_delta", "index": index, "delta": {"type": kind, name: more}})
}

fn block(index: u64, block: Value) -> Value {
    json!({"type": "content_block_start", "index": index, "content_block": block})
}

fn message(content: impl IntoIterator<Item = Value>) -> String {
    let usage = json!({"input_tokens": 100, "cache_read_input_tokens": 7, "output_tokens": 1});
    let start = json!({"type": "message_start", "message": {"model": "m", "usage": usage}});
    let usage = json!({"input_tokens": 120, "cache_read_input_tokens": null, "output_tokens": 9});
    let end =
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage});
    sse([start].into_iter().chain(content).chain([end, json!({"type": "message_stop"})]))
}

fn chat(deltas: impl IntoIterator<Item = Value>) -> String {
    let chunks = deltas.into_iter().map(|it| json!({"model": "m", "choices": [{"delta": it}]}));
    let finish = json!({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]});
    let usage = json!({"choices": [], "usage": {"prompt_tokens": 120, "completion_tokens": 9}});
    format!(": hello\n\n{}data: [DONE]\n\n", sse(chunks.chain([finish, usage])))
}

/// A turn of each API that says `words` and then makes a call with `arguments`.
fn streams(words: &[String], arguments: &[String]) -> [String; 3] {
    let call = json!({"type": "tool_use", "id": "a", "name": "book", "input": {}});
    let blocks = [block(0, json!({"type": "text", "text": ""}))]
        .into_iter()
        .chain(words.iter().map(|it| delta(0, "text_delta", "text", it)))
        .chain([json!({"type": "ping"}), block(1, call)])
        .chain(arguments.iter().map(|it| delta(1, "input_json_delta", "partial_json", it)));

    let call = |fields: Value| json!({"tool_calls": [fields]});
    let deltas = (words.iter().map(|it| json!({"content": it})))
        .chain([call(json!({"index": 0, "id": "a", "function": {"name": "book"}}))])
        .chain(arguments.iter().map(|it| call(json!({"index": 0, "function": {"arguments": it}}))));

    let call = json!({"type": "function_call", "name": "book", "arguments": arguments.concat()});
    let events = [json!({"type": "response.created", "response": {"model": "m"}})]
        .into_iter()
        .chain(words.iter().map(|it| json!({"type": "response.output_text.delta", "delta": it})))
        .chain([json!({"type": "response.completed", "response": {"output": [call]}})]);
    [message(blocks), chat(deltas), sse(events)]
}

fn read<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> Vec<Progress> {
    let mut reader = Reader::of_file();
    let mut progress: Vec<_> = chunks.into_iter().flat_map(|chunk| reader.feed(chunk)).collect();
    progress.extend(reader.finish());
    progress
}

fn turns(bytes: impl AsRef<[u8]>) -> Vec<Turn> {
    let ended = |step| if let Progress::Ended(turn) = step { Some(turn) } else { None };
    read([bytes.as_ref()]).into_iter().filter_map(ended).collect()
}

fn faults(bytes: impl AsRef<[u8]>) -> Vec<Option<StreamBreak>> {
    turns(bytes).iter().map(|turn| turn.fault).collect()
}

fn body(stream: &str) -> Value {
    let [turn] = &turns(stream)[..] else { panic!("not one turn in {stream}") };
    assert_eq!(turn.fault, None);
    turn.body.clone()
}

fn sample() -> [String; 3] {
    let pieces = |pieces: [&str; 2]| pieces.map(String::from);
    streams(&pieces(["Sí, 東", "京 🙂"]), &pieces([r#"{"member": "So"#, r#"fía"}"#]))
}

fn any_stream() -> impl Strategy<Value = (String, String)> {
    let pieces = || prop::collection::vec("(?s).{0,6}|\n\ndata: \\[DONE\\]\n\n", 0..4);
    (pieces(), pieces(), 0..3_usize, prop::sample::select(&["\n", "\r\n", "\r"][..])).prop_map(
        |(words, arguments, api, line_end)| {
            (streams(&words, &arguments)[api].replace('\n', line_end), words.concat())
        },
    )
}

proptest! {
    #[test]
    fn any_split_of_the_bytes_gives_the_same_turn(
        (stream, words) in any_stream(),
        lengths in prop::collection::vec(1..40_usize, 1..20),
    ) {
        let (mut rest, mut lengths) = (stream.as_bytes(), lengths.into_iter().cycle());
        let chunks = std::iter::from_fn(|| {
            rest.split_off(..lengths.next()?.min(rest.len())).filter(|chunk| !chunk.is_empty())
        });
        let progress = read(chunks);
        prop_assert_eq!(&progress, &read([stream.as_bytes()]));
        prop_assert_eq!(faults(&stream), [None]);
        let shown = progress.iter().map(|it| if let Progress::Text(text) = it { text } else { "" });
        prop_assert_eq!(String::from_iter(shown), words);
    }

    #[test]
    fn any_json_in_any_place_is_no_panic(at in 0..400_usize, odd in "null|1|\"x\"|\\[\\]|\\[1\\]|\\{\\}") {
        for stream in sample() {
            let places: Vec<_> = stream.match_indices("\":").map(|(at, _)| at + 2).collect();
            let (before, after) = stream.split_at(places[at % places.len()]);
            let ended = turns(format!("{before}{odd},\"was\":{after}"));
            prop_assert!(!ended.is_empty());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]

    #[test]
    fn no_prefix_short_of_the_last_event_gives_a_turn((stream, _) in any_stream()) {
        // Two of a chat stream's last three events are enough.
        let last_event_ends = stream.trim_end().trim_end_matches("data: [DONE]").trim_end().len();
        for length in 0..=stream.len() {
            let is_turn = faults(&stream.as_bytes()[..length]).contains(&None);
            prop_assert_eq!(is_turn, length >= last_event_ends, "at {}", length);
        }
    }
}

#[test]
fn pieces_are_joined_and_counts_are_replaced() {
    let [messages, chat, responses] = sample().map(|stream| body(&stream));
    assert_eq!(messages["content"][0]["text"], "Sí, 東京 🙂");
    assert_eq!(messages["content"][1]["input"], json!({"member": "Sofía"}));
    let usage = json!({"input_tokens": 120, "cache_read_input_tokens": 7, "output_tokens": 9});
    assert_eq!(messages["usage"], usage);

    let message = &chat["choices"][0]["message"];
    assert_eq!(message["content"], "Sí, 東京 🙂");
    assert_eq!(message["tool_calls"][0]["function"]["arguments"], r#"{"member": "Sofía"}"#);
    assert_eq!(chat["usage"]["completion_tokens"], 9);
    assert_eq!(responses["output"][0]["arguments"], r#"{"member": "Sofía"}"#);
}

#[test]
fn arguments_that_were_cut_off_are_not_mended() {
    let [messages, ..] = streams(&[], &[r#"{"hours": 1"#.to_owned()]);
    assert_eq!(body(&messages)["content"][1]["input"], r#"{"hours": 1"#);
}

#[test]
fn thinking_is_kept_whole_for_its_way_back() {
    let thinking = body(&message([
        block(0, json!({"type": "thinking", "thinking": ""})),
        delta(0, "thinking_delta", "thinking", "Ana "),
        delta(0, "thinking_delta", "thinking", "wants Focus"),
        delta(0, "signature_delta", "signature", "abc"),
    ]));
    let expected = json!({"type": "thinking", "thinking": "Ana wants Focus", "signature": "abc"});
    assert_eq!(thinking["content"][0], expected);

    let piece = |text| {
        let details = json!([{"type": "t", "index": 0, "text": text}]);
        json!({"channel": "analysis", "reasoning": text, "reasoning_details": details})
    };
    assert_eq!(body(&chat([piece("An"), piece("a")]))["choices"][0]["message"], piece("Ana"));
}

#[test]
fn chat_calls_are_told_apart_by_index_or_else_by_id() {
    let piece = |index: Value, id: Option<&str>, more| json!({"tool_calls": [{"index": index, "id": id, "function": {"name": id.map(|_| "book"), "arguments": more}}]});
    let (a, b) = (Some("a"), Some("b"));
    let interleaved = [(0, a, "{"), (1, b, "{ "), (0, None, "}"), (1, b, "}")];
    let in_a_row = [(0, a, "{"), (0, None, "}"), (0, b, "{ "), (0, None, "}")];
    for pieces in [
        interleaved.map(|(index, id, more)| piece(index.into(), id, more)),
        in_a_row.map(|(index, id, more)| piece(index.into(), id, more)),
        in_a_row.map(|(_, id, more)| piece(Value::Null, id, more)),
    ] {
        let calls = body(&chat(pieces))["choices"][0]["message"]["tool_calls"].take();
        let calls = calls.as_array().into_iter().flatten();
        assert_eq!(Vec::from_iter(calls.map(|call| &call["function"]["arguments"])), ["{}", "{ }"]);
    }
}

#[test]
fn an_error_ends_a_stream_whatever_follows() {
    let errors = [
        "event: error\ndata: {\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\"}}",
        "data: {\"error\":{\"code\":502},\"choices\":[]}",
        "data: {\"type\":\"error\",\"code\":\"server_error\",\"message\":\"no\"}",
        "event: error\ndata: upstream closed",
    ];
    for (stream, error) in sample().iter().flat_map(|it| errors.map(|error| (it, error))) {
        let (before, last) = stream.trim_end().rsplit_once("\n\n").expect("it has events");
        assert_eq!(
            faults(format!("{before}\n\n{error}\n\n{last}\n\n")),
            [Some(StreamBreak::Error)]
        );
    }
}

#[test]
fn a_stream_that_lost_a_piece_is_no_turn() {
    for stream in sample() {
        assert_eq!(faults(stream.replacen("京 🙂\"", "京", 1)), [Some(StreamBreak::Damaged)]);
    }
    let [messages, ..] = sample();
    for lost in ["message_start", "content_block_start", "message_delta"] {
        let events = messages.split_inclusive("\n\n").filter(|event| !event.contains(lost));
        assert_eq!(faults(String::from_iter(events)), [Some(StreamBreak::Damaged)], "{lost}");
    }
}

#[test]
fn streams_in_a_row_are_turns_of_their_own() {
    let [messages, chat, responses] = sample();
    let half = messages.split("event: message_delta").next().expect("it has a start");
    let all = format!("{half}{messages}{chat}{responses}data: [DONE]\n\n");
    assert_eq!(faults(all), [Some(StreamBreak::NoEnd), None, None, None]);
}

const END: &str = "data: {\"choices\": [{\"finish_reason\": \"stop\"}]}\n\ndata: [DONE]\n\n";

#[test]
fn a_chat_stream_is_whole_with_two_of_its_three_endings() {
    let (finish, done) = END.split_at(END.find("data: [").expect("it has both"));
    let usage = &*sse([json!({"choices": [], "usage": {"prompt_tokens": 1}})]);
    for kept in 0..8_u8 {
        let endings =
            [finish, usage, done].into_iter().zip(0..).filter(|(_, bit)| kept >> bit & 1 == 1);
        let stream = chunks(&["a", "a"]) + &String::from_iter(endings.map(|(event, _)| event));
        assert_eq!(faults(stream), [(kept.count_ones() < 2).then_some(StreamBreak::NoEnd)]);
    }
    let counting = sse([json!({"choices": [{"delta": {"content": "Ho"}}], "usage": {}})]);
    assert_eq!(faults(counting + done), [Some(StreamBreak::NoEnd)]);
    assert_eq!(faults(chunks(&["a", "b", "b"]) + END), [Some(StreamBreak::NoEnd), None]);
}

#[test]
fn a_call_that_the_last_event_of_responses_omits_is_a_call_once() {
    let item = json!({"type": "function_call", "call_id": "a", "name": "book", "arguments": ""});
    let whole = json!({"type": "function_call", "call_id": "b", "name": "book", "arguments": "{}"});
    for output in [json!([{"type": "message"}]), json!([]), json!([whole])] {
        let body = body(&sse([
            json!({"type": "response.output_item.added", "item": item}),
            json!({"type": "response.function_call_arguments.done", "arguments": "{}"}),
            json!({"type": "response.output_item.done", "item": whole}),
            json!({"type": "response.completed", "response": {"output": output}}),
        ]));
        assert_eq!(body["output"].to_string().matches(r#""arguments":"{}""#).count(), 1, "{body}");
    }
}

#[test]
fn an_incomplete_block_is_dropped_and_a_compaction_is_kept_whole() {
    let compaction = json!({"type": "compaction", "content": "So far", "encrypted_content": "x"});
    let mut delta = compaction.clone();
    delta["type"] = "compaction_delta".into();
    let body = body(&message([
        block(0, json!({"type": "tool_use", "name": "book"})),
        json!({"type": "content_block_stop", "index": 0, "incomplete": true}),
        block(0, json!({"type": "compaction"})),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
    ]));
    assert_eq!(body["content"], json!([compaction]));
}

/// Chunks of chat completions with these ids, each of which names its role and says its id.
fn chunks(ids: &[&str]) -> String {
    let chunk =
        |id| json!({"id": id, "choices": [{"delta": {"role": "assistant", "content": id}}]});
    sse(ids.iter().map(chunk))
}

#[test]
fn a_chat_stream_does_not_end_the_broken_one_before_it() {
    let (broken, whole) = (chunks(&["a", "a"]), chunks(&["b", "b"]) + END);
    let error = sse([json!({"error": {"code": 502}})]);
    for (between, fault) in [("", StreamBreak::NoEnd), (&error, StreamBreak::Error)] {
        let all = format!("{broken}{between}{whole}");
        assert_eq!(faults(&all), [Some(fault), None]);
        assert_eq!(turns(&all)[1].body["choices"][0]["message"]["content"], "bb");
    }
}

#[test]
fn a_new_id_on_every_chunk_or_on_the_totals_begins_no_stream() {
    let totals = json!({"id": "b", "choices": [{"delta": {"role": "assistant"}}], "usage": {}});
    for stream in [chunks(&["a", "b", "c"]), chunks(&["a", "a"]) + &sse([totals])] {
        assert_eq!(faults(stream + END), [None]);
    }
}

#[test]
fn what_is_not_understood_is_named() {
    let stream = message([
        block(0, json!({"type": "text", "text": ""})),
        delta(0, "audio_delta", "audio", "…"),
        json!({"type": "message_paused"}),
    ]);
    assert_eq!(turns(stream)[0].unknown, ["audio_delta", "message_paused"]);
}

//! OpenTelemetry's traces.

use reservo::log::Status;
use reservo::signals::{Ending, Scope};
use serde_json::{Value, json};

use crate::{Files, lines, tokens, tools};

fn attributes(pairs: &Value) -> Value {
    let pairs = pairs.as_object().unwrap().iter().map(|(key, value)| match value {
        Value::Number(number) => json!({"key": key, "value": {"intValue": number.to_string()}}),
        text => json!({"key": key, "value": {"stringValue": text}}),
    });
    pairs.collect()
}

/// Span `id` of the trace `ab`, inside `parent` unless that is 0.
fn span(id: u64, parent: u64, pairs: Value) -> Value {
    json!({
        "traceId": "AB", "spanId": format!("{id:016x}"), "parentSpanId": format!("{parent:016x}"),
        "name": "span", "attributes": attributes(&pairs),
        "startTimeUnixNano": (id * 1_000_000_000).to_string(), "endTimeUnixNano": "20000000000",
    })
}

fn failed(mut span: Value) -> Value {
    span["status"] =
        json!({"code": if span["spanId"] == "0000000000000001" { json!("2") } else { json!(2) }});
    span
}

fn agent(id: u64, parent: u64) -> Value {
    let pairs = json!({"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "desk",
        "gen_ai.usage.input_tokens": 9999, "metadata": r#"{"customer": "acme"}"#});
    span(id, parent, pairs)
}

fn chat(id: u64, parent: u64) -> Value {
    let pairs = json!({"gen_ai.operation.name": "chat", "gen_ai.request.model": "m",
        "gen_ai.usage.input_tokens": 100, "gen_ai.usage.output_tokens": 10,
        "gen_ai.usage.cache_read.input_tokens": 60, "gen_ai.usage.details.reasoning_tokens": 4});
    span(id, parent, pairs)
}

fn tool(id: u64, parent: u64) -> Value {
    span(id, parent, json!({"openinference.span.kind": "TOOL", "tool.name": "ask"}))
}

/// A batch for each span.
fn batches(spans: &[Value]) -> String {
    let resource = json!({"attributes": attributes(&json!({"service.version": "v8"}))});
    lines(spans.iter().map(|span| {
        json!({"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": [span]}]}]})
    }))
}

#[test]
fn a_trace_is_one_run_in_any_order_across_files_and_sent_twice() {
    let children = batches(&[tool(3, 1), chat(2, 1), chat(2, 1)]);
    let signals =
        Files::one(children).with("more.jsonl", batches(&[agent(1, 0), tool(3, 1)])).signals();
    let run = signals.run("ab").unwrap();
    assert_eq!(
        (signals.run_count(), run.ending(), run.latency_ms),
        (1, Ending::Completed, Some(19_000))
    );
    assert_eq!((tokens(&signals), tools(&signals)), ([40, 10, 60, 0], vec![("ask", 1, 0)]));
    assert_eq!(
        Vec::from_iter(run.labels.iter()),
        [("customer", "acme"), ("service.version", "v8")]
    );
}

#[test]
fn a_trace_with_no_root_is_unfinished_and_one_with_no_agent_is_no_run() {
    let mut other = span(1, 0, json!({"http.route": "/health"}));
    other["traceId"] = "cd".into();
    let files = Files::one(batches(&[chat(2, 1), other]));
    let signals = files.signals();
    assert_eq!((signals.run_count(), signals.run("ab").unwrap().ending()), (1, Ending::Unfinished));
    assert!(files.has_note("1 trace"), "{:?}", files.fold().notes);
}

#[test]
fn a_call_that_a_framework_and_its_sdk_both_trace_counts_once() {
    let signals = Files::one(batches(&[agent(1, 0), chat(2, 1), chat(3, 2)])).signals();
    assert_eq!((signals.model_calls(), tokens(&signals)), (1, [40, 10, 60, 0]));
}

#[test]
fn a_sub_agent_that_fails_does_not_fail_the_run_and_an_outer_agent_does() {
    let files = Files::one(batches(&[agent(1, 0), tool(2, 1), failed(agent(3, 2)), chat(4, 3)]));
    assert_eq!(files.signals().run("ab").unwrap().ending(), Ending::Completed);
    let agents: Vec<_> =
        files.trails().remove(0).events.into_iter().filter_map(|it| it.agent).collect();
    assert_eq!(agents, ["desk#1"]);

    let signals =
        Files::one(batches(&[span(1, 0, json!({})), failed(agent(2, 1)), chat(3, 2)])).signals();
    assert_eq!(signals.run("ab").unwrap().ending(), Ending::Failed(&Status::Other("error".into())));
}

#[test]
fn the_old_names_and_openinferences_give_the_same_tokens_and_a_cost_of_at_most() {
    for pairs in [
        json!({"gen_ai.request.model": "small", "gen_ai.usage.prompt_tokens": 7, "gen_ai.usage.completion_tokens": 3}),
        json!({"openinference.span.kind": "LLM", "llm.model_name": "small", "llm.token_count.prompt": 7, "llm.token_count.completion": 3}),
    ] {
        let files = Files::one(batches(&[span(1, 0, pairs)]));
        assert_eq!(tokens(&files.signals()), [7, 3, 0, 0]);
        assert_eq!(files.signals().cost().to_string(), "at most $0.000066");
    }
}

#[test]
fn a_failed_request_is_no_call_and_a_circle_of_parents_ends() {
    let request = span(2, 1, json!({"gen_ai.operation.name": "chat", "error.type": "429"}));
    let signals = Files::one(batches(&[failed(agent(1, 0)), failed(request)])).signals();
    assert_eq!((signals.model_calls(), signals.model_failures()), (0, 1));
    assert_eq!(signals.run("ab").unwrap().ending(), Ending::Failed(&Status::ModelError));

    let signals = Files::one(batches(&[chat(1, 2), chat(2, 1), tool(3, 3)])).signals();
    assert_eq!(signals.run("ab").unwrap().ending(), Ending::Unfinished);
}

#[test]
fn thinking_that_the_output_cannot_hold_is_billed_beside_it() {
    let pairs = json!({"gen_ai.operation.name": "chat", "gen_ai.request.model": "m",
        "gen_ai.usage.input_tokens": 100, "gen_ai.usage.output_tokens": 10,
        "gen_ai.usage.details.reasoning_tokens": 500});
    assert_eq!(tokens(&Files::one(batches(&[span(1, 0, pairs)])).signals()), [100, 510, 0, 0]);
}

/// `span` with these attributes too.
fn with(mut span: Value, pairs: Value) -> Value {
    span["attributes"]
        .as_array_mut()
        .unwrap()
        .extend(attributes(&pairs).as_array().unwrap().clone());
    span
}

/// `span` from one second to another.
fn during(mut span: Value, start: u64, end: u64) -> Value {
    span["startTimeUnixNano"] = (start * 1_000_000_000).into();
    span["endTimeUnixNano"] = (end * 1_000_000_000).into();
    span
}

fn named(mut span: Value, name: &str) -> Value {
    span["name"] = name.into();
    span
}

fn ending_of(spans: &[Value]) -> String {
    match Files::one(batches(spans)).signals().run("ab").unwrap().ending() {
        Ending::Failed(status) => status.to_string(),
        ending => format!("{ending:?}"),
    }
}

#[test]
fn a_run_is_completed_only_if_nothing_says_otherwise() {
    let turn = |reason| during(with(chat(2, 1), json!({"llm.finish_reason": reason})), 2, 3);
    let call = |name: &str| during(span(4, 1, json!({"gen_ai.tool.name": name})), 4, 5);
    let request =
        span(6, 1, json!({"gen_ai.operation.name": "acompletion", "llm.model_name": "m"}));
    let (asks, plain) = (turn("tool-calls"), span(1, 0, json!({})));
    let mut sure = agent(1, 0);
    sure["status"] = json!({"code": 1});
    let raises = with(agent(1, 0), json!({"gen_ai.agent.call.id": "1"}));
    let rigs = with(request.clone(), json!({"rig.completion_parent": "true"}));
    let mut paused = failed(call("ask"));
    paused["status"]["message"] = "GraphInterrupt((Interrupt(value='?'),))".into();
    let chain = failed(span(7, 1, json!({"openinference.span.kind": "CHAIN"})));
    for (want, spans) in [
        ("Completed", vec![agent(1, 0), turn("stop"), call("send")]),
        ("Completed", vec![agent(1, 0), asks.clone(), call("final_answer")]),
        ("Completed", vec![raises, asks.clone(), call("ask")]),
        ("Completed", vec![agent(1, 0), asks.clone(), paused]),
        ("Completed", vec![plain.clone(), asks.clone()]),
        ("truncated", vec![agent(1, 0), turn("length")]),
        ("no_answer", vec![agent(1, 0), asks.clone(), call("ask")]),
        ("no_answer", vec![agent(1, 0), asks.clone(), call("submit_order")]),
        ("model_error", vec![agent(1, 0), asks.clone(), failed(request.clone())]),
        ("model_error", vec![agent(1, 0), turn("error")]),
        ("model_error", vec![agent(1, 0), rigs]),
        ("error", vec![plain, during(chain.clone(), 1, 9), turn("stop")]),
        ("Unrecorded", vec![agent(1, 0), turn("stop"), chain]),
        ("Unrecorded", vec![agent(1, 0), request]),
        ("Unrecorded", vec![agent(1, 0), turn("other")]),
        ("Unrecorded", vec![agent(1, 0), asks.clone()]),
        ("Unrecorded", vec![sure, asks, call("ask")]),
        ("Unrecorded", vec![with(agent(1, 0), json!({"run.status": "failed"})), turn("stop")]),
    ] {
        assert_eq!(ending_of(&spans), want, "{}", batches(&spans));
    }
}

#[test]
fn two_instrumentors_side_by_side_are_one_call_and_one_instrumentors_twins_are_two() {
    let calls = |spans: &[Value]| Files::one(batches(spans)).signals().model_calls();
    let (outer, inner) = (|id| named(chat(id, 1), "ChatOpenAI"), |id| named(chat(id, 1), "sdk"));
    assert_eq!(calls(&[agent(1, 0), outer(2), inner(3)]), 1);
    assert_eq!(calls(&[agent(1, 0), outer(2), outer(3)]), 2);
    assert_eq!(calls(&[agent(1, 0), during(outer(2), 2, 3), during(inner(3), 4, 5)]), 2);
    let twins =
        [during(outer(2), 2, 10), during(outer(3), 3, 20), during(inner(4), 4, 9), inner(5)];
    assert_eq!(calls(&twins), 2);
}

#[test]
fn a_loops_total_is_shared_by_its_turns_and_is_no_long_prompt() {
    let turn = |id| span(id, 2, json!({"mastra.span.type": "model_step"}));
    for (input, cost) in [(90_001, "$0.270003"), (270_000, "at least $0.81")] {
        let total = json!({"gen_ai.request.model": "small", "gen_ai.usage.input_tokens": input,
            "gen_ai.usage.output_tokens": 0, "gen_ai.usage.cache_read.input_tokens": 0});
        let spans = [agent(1, 0), span(2, 1, total), turn(3), turn(4), turn(5)];
        let signals = Files::one(batches(&spans)).signals();
        assert_eq!((signals.model_calls(), tokens(&signals)[0]), (3, input));
        assert_eq!(signals.cost().to_string(), cost);
    }
}

#[test]
fn a_request_and_the_later_record_of_its_stream_are_one_call() {
    let request = span(2, 1, json!({"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"}));
    let spans = [agent(1, 0), during(request, 2, 3), during(chat(4, 1), 9, 9)];
    let signals = Files::one(batches(&spans)).signals();
    assert_eq!(
        (signals.model_calls(), signals.models()["m"].latencies.percentile(50)),
        (1, Some(7000))
    );
}

#[test]
fn what_is_not_understood_is_named_and_leaves_its_figures_unknown() {
    let read = |parent, extra: Value| {
        let mut extra = during(extra, 3, 4);
        extra["parentSpanId"] = format!("{parent:016x}").into();
        Files::one(batches(&[agent(1, 0), chat(2, 1), during(tool(5, 1), 3, 4), extra]))
    };
    let gap = |files: Files| files.signals().gaps().reason(Scope::Tools).map(str::to_owned);
    let custom = |pairs| named(span(9, 0, pairs), "look_up");
    assert!(gap(read(1, failed(custom(json!({}))))).unwrap().contains("`look_up`"));
    assert!(
        gap(read(1, custom(json!({"acme.success": "false"})))).unwrap().contains("`acme.success`")
    );
    assert_eq!(gap(read(5, failed(custom(json!({}))))), None, "inside a tool");
    assert_eq!(gap(read(1, failed(custom(json!({"db.system": "redis"}))))), None);
    assert_eq!(gap(read(1, custom(json!({"acme.error": "", "acme.max_errors": 3})))), None);

    assert!(read(1, custom(json!({"acme.promptTokens": 7}))).leaves_out("`acme.promptTokens`"));
    assert!(!read(1, custom(json!({"acme.max_tokens": 7}))).leaves_out("acme"));
    let alone = Files::one(batches(&[custom(json!({"acme.promptTokens": 7}))]));
    assert!(alone.error().contains("`acme.promptTokens`"), "{}", alone.error());
}

#[test]
fn counts_are_read_under_each_conventions_names() {
    for (want, pairs) in [
        (
            [20, 5, 80, 0],
            json!({"ai.usage.inputTokens": 100, "ai.usage.outputTokens": 5, "ai.usage.cachedInputTokens": 80}),
        ),
        (
            [100, 8, 80, 0],
            json!({"langfuse.observation.usage_details":
            r#"{"input": 100, "output": 5, "input_cache_read": 80, "output_reasoning": 3, "total": 188}"#}),
        ),
        (
            [100, 5, 80, 0],
            json!({"llm.anthropic.usage":
            "{'input_tokens': 100, 'output_tokens': 5, 'cache_read_input_tokens': 80, 'speed': None}"}),
        ),
        (
            [20, 5, 0, 80],
            json!({"gen_ai.usage.input_tokens": 100, "gen_ai.usage.output_tokens": 5,
            "gen_ai.usage.text.input_tokens": 100, "gen_ai.usage.cache_write.input_tokens": 80,
            "anthropic.usage.cache_creation.ephemeral_1h_input_tokens": 80}),
        ),
    ] {
        let request = span(1, 0, json!({"gen_ai.request.model": "small"}));
        let signals = Files::one(batches(&[with(request, pairs)])).signals();
        assert_eq!((tokens(&signals), signals.usage().unwrap().cache_write_5m), (want, 0));
        assert!(signals.cost().exact().is_some() && !signals.cost().may_be_less());
    }
}

#[test]
fn a_bookkeeping_span_is_no_call_and_any_span_can_give_the_outcome() {
    let verdict = json!({"reservo.outcome": "task_succeeded", "reservo.label.plan": "pro"});
    let spans =
        [agent(1, 0), named(tool(2, 1), "execute_tool (merged)"), with(chat(3, 1), verdict)];
    let signals = Files::one(batches(&spans)).signals();
    assert_eq!((tools(&signals), signals.outcomes().succeeded), (vec![], 1));
    assert_eq!(signals.run("ab").unwrap().labels.get("plan"), Some("pro"));
}

#[test]
fn tempos_download_is_read_and_other_kinds_are_refused_by_name() {
    let resources = json!([{"instrumentationLibrarySpans": [{"spans": [chat(1, 0)]}]}]);
    for download in [json!({"batches": resources}), json!({"trace": {"resourceSpans": resources}})]
    {
        assert_eq!(Files::one(format!("{download:#}")).signals().model_calls(), 1);
    }
    let jaeger = json!({"data": [{"traceID": "ab", "spans": [{"operationName": "chat"}]}]});
    assert!(Files::one(jaeger.to_string()).error().contains("is a Jaeger download"));
    assert!(
        Files::one(b"\0\0\x06\x0b\x28\xb5\x2f\xfd\xa0").error().contains("remove `compression`")
    );
    let beside = Files::one(batches(&[chat(1, 0)])).with("b.zst", b"\x28\xb5\x2f\xfd\xa0");
    assert!(beside.has_note("zstd -d"));
}

#[test]
fn a_reply_from_a_gateways_cache_is_a_call_that_costs_nothing() {
    let mut replayed = chat(1, 0);
    let hit = json!({"key": "litellm.cache_hit", "value": {"boolValue": true}});
    replayed["attributes"].as_array_mut().unwrap().push(hit);
    let signals = Files::one(batches(&[replayed])).signals();
    assert_eq!((signals.model_calls(), signals.cost().to_string()), (1, "$0.00".to_owned()));
}

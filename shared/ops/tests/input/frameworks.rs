//! Real frameworks' traces, which `.ci/frameworks/run --record` renews, against the mock's ledger.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::read_to_string;

use flate2::read::GzDecoder;
use rayon::prelude::*;
use reservo::cost::PriceList;
use reservo::log::EventKind;
use reservo::signals::{Ending, Scope, Signals};
use serde_json::{Value, json};

use crate::{Files, lines, records, tokens};

/// Each attribute that is the only evidence for a figure, with its recording.
const ONLY_EVIDENCE: [&str; 2] = [
    // Nothing else shows that a tool's span, which has no tool name, is one.
    "langgraph-langfuse: langfuse.observation.type",
    // A failed request has no model, and its run never ends.
    "smolagents: openinference.span.kind",
];

fn ledgers() -> BTreeMap<String, Value> {
    serde_json::from_str(include_str!("traces/ledgers.json")).unwrap()
}

fn recording(name: &str) -> String {
    let path = format!("{}/tests/input/traces/{name}.jsonl.gz", env!("CARGO_MANIFEST_DIR"));
    read_to_string(GzDecoder::new(File::open(path).unwrap())).unwrap()
}

fn signals(traces: String) -> Signals {
    Files::one(traces).input().fold(PriceList::built_in().into()).unwrap().signals
}

#[test]
fn every_recording_gives_the_mocks_figures() {
    for (name, mut ledger) in ledgers() {
        let signals = signals(recording(&name));
        let ([input, output, cache_read, _], cost) = (tokens(&signals), signals.cost());
        let is_blind_to_cache = ["openai-agents", "smolagents"].contains(&&*name);
        if is_blind_to_cache {
            ledger["tokens"] = json!({"input": 9072, "output": 300, "cache_read": 0});
        }
        let figures = json!({
            "runs": signals.run_error_rate().total, "runs_failed": signals.run_error_rate().count,
            "model_calls": signals.model_calls(), "model_failures": signals.model_failures(),
            "tool_calls": signals.tool_failure_rate().total,
            "tool_errors": signals.tool_failure_rate().count,
            "tokens": {"input": input, "output": output, "cache_read": cache_read},
        });
        assert_eq!(figures, ledger, "{name}");
        let dollars = match name.ends_with("anthropic") {
            true => "$0.0234216",
            false if is_blind_to_cache => "at most $0.02568",
            false => "$0.02184",
        };
        assert_eq!(cost.to_string(), dollars, "{name}");
        assert_eq!(signals.gaps().reasons().next(), None, "{name}");
        // A failed request shares its model's row, unless its span names no model.
        assert_eq!(signals.models().len(), if name == "smolagents" { 2 } else { 1 }, "{name}");
    }
}

#[test]
fn a_frameworks_metadata_becomes_labels() {
    let with_metadata = ["ai-sdk", "pydantic", "langgraph", "openai-agents", "mastra", "strands"];
    for name in
        ledgers().into_keys().filter(|it| with_metadata.iter().any(|&kind| it.starts_with(kind)))
    {
        let signals = signals(recording(&name));
        assert!(
            signals.runs().all(|(_, run)| run.labels.get("customer") == Some("acme")),
            "{name}"
        );
    }
    let signals = signals(recording("google-adk"));
    assert!(signals.runs().all(|(_, run)| run.labels.get("session.id").is_some()));
}

#[test]
fn the_conversation_is_read_from_attributes_and_from_events() {
    for name in
        ["rig", "ai-sdk", "ai-sdk-legacy-stream", "langgraph", "langgraph-langfuse", "strands"]
    {
        let trail = Files::one(recording(name)).trails().remove(0);
        assert_eq!(
            trail.started().unwrap().question.as_deref(),
            Some("Weather in Paris?"),
            "{name}"
        );
        let texts = trail.events.iter().filter_map(|event| match &event.kind {
            EventKind::ModelCall(call) => call.text.as_deref(),
            _ => None,
        });
        assert_eq!(Vec::from_iter(texts), ["Sunny."], "{name}");
        let call = trail.calls().remove(0);
        assert!(
            call.request.unwrap().input.as_ref().unwrap().to_string().contains("Paris"),
            "{name}"
        );
        assert!(call.result.unwrap().content.as_ref().unwrap().contains("sunny"), "{name}");
    }
}

/// Whether each figure is as it should be, or is marked as not known.
fn is_right_or_unknown(found: &Signals, right: &Signals) -> bool {
    let (errors, cost) = (found.run_error_rate(), found.cost());
    let unknown_ends = found.runs().filter(|(_, run)| run.ending() == Ending::Unrecorded).count();
    let failed = errors.count..=errors.count + unknown_ends as u64;
    let requests = |signals: &Signals| (signals.model_calls(), signals.model_failures());
    let is_cost_right = match cost.exact() {
        Some(most) if cost.may_be_less() => most >= right.cost().at_least(),
        Some(_) => cost == right.cost(),
        None => true,
    };
    found.gaps().reason(Scope::Everything).is_some()
        || found.run_count() == right.run_count()
            && failed.contains(&right.run_error_rate().count)
            && is_cost_right
            && (requests(found) == requests(right) || cost.exact().is_none() || unknown_ends > 0)
            && (found.tool_failure_rate() == right.tool_failure_rate()
                || found.gaps().reason(Scope::Tools).is_some())
}

/// A batch for each span, without the long texts that make reading slow and hold no figure.
fn spans_of(name: &str) -> Vec<Value> {
    let mut batches = Vec::new();
    for batch in records(&recording(name)) {
        let resources = batch["resourceSpans"].as_array().unwrap();
        for scope in resources.iter().flat_map(|it| it["scopeSpans"].as_array().unwrap()) {
            for mut span in scope["spans"].as_array().unwrap().clone() {
                for pair in span["attributes"].as_array_mut().into_iter().flatten() {
                    if pair["value"].to_string().len() > 100
                        && !pair["key"].to_string().contains("usage")
                    {
                        pair["value"] = json!({"stringValue": "long"});
                    }
                }
                let scope = json!({"scope": scope["scope"], "spans": [span]});
                batches.push(json!({"resourceSpans": [{"scopeSpans": [scope]}]}));
            }
        }
    }
    batches
}

/// The attributes whose removal or renaming leaves a wrong figure. Of the spans
/// that have the same name, status and attributes but for numbers in them, one is tried.
fn fragile_attributes(name: &str) -> BTreeSet<String> {
    const SPAN: &str = "/resourceSpans/0/scopeSpans/0/spans/0";
    let batches = spans_of(name);
    let texts: Vec<_> = batches.iter().map(|batch| lines([batch.clone()])).collect();
    let right = signals(texts.concat());
    let (mut tried, mut fragile) = (BTreeSet::new(), BTreeSet::new());
    for (index, batch) in batches.iter().enumerate() {
        let span = batch.pointer(SPAN).unwrap();
        let pairs = span["attributes"].as_array().map_or(&[][..], Vec::as_slice);
        let keys: Vec<_> = pairs.iter().map(|pair| pair["key"].as_str().unwrap()).collect();
        let has_error = span.to_string().contains("rror");
        for (at, key) in keys.iter().enumerate() {
            let is_zero = pairs[at]["value"].to_string().replace('"', "") == "{intValue:0}";
            let kind = format!("{} {key}", span["name"]).replace(char::is_numeric, "");
            if !tried.insert((kind, has_error, is_zero)) {
                continue;
            }
            for is_renamed in [false, true] {
                let mut changed = batch.clone();
                let pairs =
                    changed.pointer_mut(SPAN).unwrap()["attributes"].as_array_mut().unwrap();
                let mut pair = pairs.remove(at);
                pair["key"] = format!("vendor.{key}").into();
                pairs.extend(is_renamed.then_some(pair));
                let traces =
                    [texts[..index].concat(), lines([changed]), texts[index + 1..].concat()];
                if !is_right_or_unknown(&signals(traces.concat()), &right) {
                    fragile.insert(format!("{name}: {key}"));
                }
            }
        }
    }
    fragile
}

#[test]
#[ignore = "reads each recording some hundreds of times"]
fn without_any_one_attribute_a_figure_is_right_or_unknown() {
    let names = Vec::from_iter(ledgers().into_keys());
    let found: BTreeSet<_> = names.par_iter().flat_map(|name| fragile_attributes(name)).collect();
    assert_eq!(Vec::from_iter(found), ONLY_EVIDENCE);
}

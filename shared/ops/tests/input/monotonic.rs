//! Damage, a cut or a copy never helps: no gate that failed passes, and no total grows.

use std::io::Read;
use std::sync::LazyLock;

use flate2::read::GzDecoder;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use reservo::cost::Money;
use reservo::gate::Gate;
use reservo::signals::{Scope, Signals};
use serde_json::Value;

use crate::files::gzip;
use crate::{Files, SAMPLES, case, lines, records};

/// Whatever becomes of a sample, this run is left to be judged.
const GOOD_RUN: &str = r#"{"v":1,"run_id":"good","event":"run_started"}
{"v":1,"run_id":"good","event":"model_call","model":"small","usage":{"input":1,"output":1}}
{"v":1,"run_id":"good","event":"run_finished","status":"completed","latency_ms":1,"outcome":"task_succeeded"}
"#;

/// A record a line, in each format that is JSON.
static JSON: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut traces = String::new();
    GzDecoder::new(&include_bytes!("../released/c761e61/traces.jsonl.gz")[..])
        .read_to_string(&mut traces)
        .unwrap();
    let tau2: Value = serde_json::from_str(&case("tau2.json")).unwrap();
    let simulations = lines(tau2["simulations"].as_array().unwrap().clone());
    let others = [
        traces,
        simulations,
        lines([tau2]),
        case("stream-json.jsonl"),
        case("batch-expired.jsonl"),
    ];
    SAMPLES.iter().map(|(_, text)| text.to_string()).chain(others).collect()
});

fn any_sample() -> impl Strategy<Value = String> {
    select([JSON.clone(), vec![include_str!("fixtures/streams.sse").to_owned()]].concat())
}

fn read(name: &str, content: impl AsRef<[u8]>) -> Signals {
    Files::one(GOOD_RUN).with(name, content).fold().signals
}

/// A limit on each figure, from loose to strict.
fn gates(signals: &Signals) -> impl Iterator<Item = Gate<'static>> {
    let dollars = signals.cost().at_least();
    (0..=20).flat_map(move |step| {
        let (rate, cost): (_, Money) = (step as f64 / 20.0, dollars.times(step).per(20).unwrap());
        let tools =
            signals.tools().keys().map(move |tool| Gate::new().max_failure_rate_of(tool, rate));
        tools.chain([
            Gate::new().min_runs(step),
            Gate::new().min_success_rate(rate),
            Gate::new().min_pass_hat_k(2, rate),
            Gate::new().max_run_error_rate(rate),
            Gate::new().max_tool_failure_rate(rate),
            Gate::new().max_p95_ms(step * 500),
            Gate::new().max_cost_per_run(cost),
            Gate::new().max_cost_per_success(cost),
        ])
    })
}

fn totals(signals: &Signals) -> [u128; 5] {
    let tokens = signals.usage().unwrap_or_default().total();
    let [runs, calls, tools, tokens] =
        [signals.run_count(), signals.model_calls(), signals.tool_failure_rate().total, tokens]
            .map(u128::from);
    [runs, calls, tools, tokens, signals.cost().at_least().picodollars()]
}

fn is_no_better(before: &Signals, after: &Signals) -> Result<(), TestCaseError> {
    for gate in gates(before) {
        let (before, after) = (gate.check(before), gate.check(after));
        // A gate that could not tell, for want of a record, may tell once that run is lost.
        let was_broken =
            before.objections().any(|it| it.status == reservo::gate::RuleStatus::Broken);
        prop_assert!(!was_broken || !after.passed(), "{before}\n{after}");
    }
    let (before, after) = (totals(before), totals(after));
    prop_assert!(
        after.iter().zip(before).all(|(&after, before)| after <= before),
        "{before:?} {after:?}"
    );
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(200) })]

    #[test]
    fn with_any_line_unparseable(
        sample in any_sample(), line: Index, kept: Index, junk in select(&["", "\0\0", "oops"][..]),
    ) {
        let mut all: Vec<_> = sample.lines().map(|line| line.as_bytes().to_vec()).collect();
        let line = line.get_mut(&mut all);
        prop_assume!(!line.is_empty());
        // Emptying it would be to remove it.
        line.truncate(kept.index(line.len()).max(usize::from(junk.is_empty())));
        // What is left of these is still an event: some servers keep a stream alive with one.
        prop_assume!(line.trim_ascii() != b"data:");
        line.extend(junk.bytes());
        is_no_better(&read("b.jsonl", &sample), &read("b.jsonl", all.join(&b'\n')))?;
    }

    #[test]
    fn with_a_compressed_file_cut_anywhere(sample in any_sample(), kept: Index, is_near_the_start: bool) {
        let packed = gzip(sample.as_bytes());
        let after = read("b.gz", &packed[..kept.index(if is_near_the_start { 30 } else { packed.len() })]);
        prop_assert!(after.gaps().reason(Scope::Everything).is_some());
        is_no_better(&read("b.gz", packed), &after)?;
    }

    #[test]
    fn with_an_array_cut_anywhere(sample in select(JSON.clone()), layout in 0..3, kept: Index, is_near_the_start: bool) {
        let array = match layout {
            0 => Value::from(records(&sample)).to_string(),
            1 => format!("{:#}", Value::from(records(&sample))),
            _ => format!("[\n{}\n]", sample.trim().replace('\n', ",\n")),
        };
        let after = read("b.json", &array.as_bytes()[..kept.index(if is_near_the_start { 6 } else { array.len() })]);
        prop_assert!(after.gaps().reason(Scope::Everything).is_some());
        is_no_better(&read("b.json", array), &after)?;
    }

    #[test]
    fn with_a_copy_of_a_file_or_of_its_first_lines(
        sample in any_sample(), kept: Index, is_whole: bool, is_packed: bool, name in select(&["0", "c"][..]),
    ) {
        let all: Vec<_> = sample.split_inclusive('\n').collect();
        // The start of a stream is a stream that broke, which is a run of its own.
        let copy = if is_whole || sample.starts_with("event:") { sample.clone() } else { all[..kept.index(all.len())].concat() };
        let copy = if is_packed { gzip(copy.as_bytes()) } else { copy.into_bytes() };
        let before = read("b", &sample);
        let after = Files::one(GOOD_RUN).with("b", &sample).with(name, copy).fold().signals;
        prop_assert_eq!(totals(&after), totals(&before));
        is_no_better(&before, &after)?;
    }
}

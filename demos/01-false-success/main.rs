//! Lesson 01: nine replies, a dashboard that says 100%, and one task that is known to be done.

mod cases;

use cases::Case;
use reservo::cost::{COURSE_MODEL, Cost, Price, PriceList, Usage};
use reservo::nexo::judge;
use reservo::outcome::{Funnel, ModelOutcome, Outcome, Verdict};
use reservo::signals::{Latencies, Rate};

/// The test behind Nexo's dashboard.
fn looks_fine(case: &Case) -> bool {
    case.response.http_ok() && !case.response.text.is_empty()
}

/// The four gates.
fn verdict(case: &Case) -> Verdict {
    let response = &case.response;
    judge(&case.email, &response.stop_reason(), &response.text, case.review.as_ref())
}

fn main() -> anyhow::Result<()> {
    let lesson = lesson::begin!();
    let cases = cases::load()?;
    let verdicts: Vec<Verdict> = cases.iter().map(verdict).collect();
    let judged = || cases.iter().zip(&verdicts);

    lesson.part("What the dashboard at Nexo, a fictional firm, says");
    let naive = Rate::of(cases.iter().map(looks_fine));
    println!("success: {naive}");

    lesson.part("What the gates say");
    println!("{:<20} {:<17} {:<25} code", "caseId", "modelOutcome", "businessOutcome");
    for (case, verdict) in judged() {
        let model = ModelOutcome::from(&case.response.stop_reason());
        println!("{:<20} {model:<17} {:<25} {}", case.id, verdict.outcome(), verdict.code());
    }

    lesson.part("The funnel");
    let funnel: Funnel = verdicts.iter().collect();
    let http = Rate::of(cases.iter().map(|case| case.response.http_ok()));
    let routed = Rate::of(judged().map(|(case, verdict)| verdict.outcome() == case.expected_route));
    bar("HTTP 200", http);
    bar("model completed", funnel.rate(funnel.completed));
    bar("valid candidate", funnel.rate(funnel.valid));
    bar("verified", funnel.rate(funnel.verified));
    println!("\nrouted right     {} of {}", routed.count, routed.total);

    lesson.part("The metrics");
    let done = Rate::of(verdicts.iter().map(|verdict| verdict.outcome() == Outcome::TaskSucceeded));
    println!("{{");
    for (name, rate) in [
        ("naiveHttpAndTextSuccessRate", naive),
        ("httpSuccessRate", http),
        ("modelCompletionRate", funnel.rate(funnel.completed)),
        ("candidateValidRate", funnel.rate(funnel.valid)),
        ("semanticVerificationRate", funnel.rate(funnel.verified)),
        ("routingAccuracy", routed),
        ("taskSuccessRate", done),
    ] {
        metric(name, rate.value());
    }
    print_spending(&cases, done.count);
    println!("}}");

    lesson.end();
    Ok(())
}

/// Every case is paid for, so what all of them spent is spread over the successes.
fn print_spending(cases: &[Case], successes: u64) {
    let responses = || cases.iter().map(|case| &case.response);
    let latencies: Latencies = responses().map(|response| response.latency_ms).collect();
    let usage: Usage = responses().map(|response| response.usage).sum();
    let price = Price::course();
    let cost: Cost = price.cost(&usage);

    metric("p95LatencyMs", latencies.percentile(95));
    metric("tokensPerSuccessfulTask", usage.total().checked_div(successes));
    metric("totalCost", Some(cost));
    metric("costPerSuccessfulTask", cost.per(successes));
    println!("  pricing: {{");
    println!("    source: {:?},", PriceList::course().name());
    println!("    model: {COURSE_MODEL:?},");
    println!("    inputPerMillionTokens: {},", price.input.of(1_000_000));
    println!("    outputPerMillionTokens: {},", price.output.of(1_000_000));
    println!("  }},");
}

fn bar(stage: &str, rate: Rate) {
    println!("{stage:<16} {} of {}  {}", rate.count, rate.total, "#".repeat(rate.count as usize));
}

/// A figure that does not exist is left out: a 0 in its place would be a lie.
fn metric(name: &str, value: Option<impl std::fmt::Display>) {
    if let Some(value) = value {
        println!("  {name}: {value},");
    }
}

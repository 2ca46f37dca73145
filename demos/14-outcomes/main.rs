//! Lesson 14: what Reservo says that it did, held against what it did.

use anyhow::Context as _;
use reservo::Monitor;
use reservo::agent::ScriptedModel;
use reservo::cost::PriceList;
use reservo::log::{Event, MemorySink, RunJudged, Sink};
use reservo::outcome::{
    Evidence, Finding, Funnel, Outcome, Review, ReviewMethod, ReviewQueue, Verdict,
};
use reservo::rooms::runs::{self, ScriptedRun};
use reservo::rooms::{self, CustomerRequest, MemoryBookings};
use reservo::signals::Signals;
use reservo::simulation::Simulation;
use serde_json::json;

fn main() -> anyhow::Result<()> {
    let lesson = lesson::begin!();
    let (bookings, log) = (MemoryBookings::shared(), MemorySink::shared());
    let agent = rooms::agent(rooms::modelled_tools(bookings.clone()));
    let monitor = Monitor::simulated().sink(log.clone());
    let mut queue = ReviewQueue::new();

    lesson.part("Four runs that completed");
    for mut run in four_customers() {
        let request = CustomerRequest::read(&run.question);
        let observed = monitor
            .task(&run.question)
            .verify(|answer, run_id| request.verify(answer, run_id, &*bookings))
            .run(&agent, &mut run.model);

        let (answer, verdict) = (observed.result?.text(), observed.verdict.context("unverified")?);
        println!("{}  {}\n  says:    {answer}", observed.run_id, run.question);
        println!("  errors:  {}", observed.signals.tool_failure_rate().count);
        println!("  verdict: {}", explain(&verdict));
        if verdict.outcome() == Outcome::SemanticReviewRequired {
            queue.push(observed.run_id, answer);
        }
    }

    lesson.part("The review queue");
    let tally = |when: &str| {
        let outcomes = Signals::of(&log.events(), PriceList::course()).outcomes();
        println!("{when}: {} verified, {} in review", outcomes.success_rate(), outcomes.in_review);
    };
    tally("before");
    for seen in ["Te recomiendo Focus.", "Te recomiendo Boardroom."] {
        let review = Review {
            method: ReviewMethod::HumanReview,
            reviewer: "front desk".to_owned(),
            reviewed_at: "2026-12-23T09:00:00Z".parse()?,
            candidate: seen.to_owned(),
            finding: Finding::Confirmed,
        };
        match queue.settle("run-4", &review) {
            Ok(verdict) => {
                log.record(&Event::new(review.reviewed_at, "run-4", RunJudged::from(&verdict)));
                println!("{seen:?}: {}", explain(&verdict));
            }
            Err(error) => println!("{seen:?}: {error}"),
        }
    }
    tally("after");

    lesson.part("A guard, before the customer sees it");
    for mut run in four_customers().into_iter().skip(1).take(2) {
        let request = CustomerRequest::read(&run.question);
        let observed = monitor
            .task(&run.question)
            .guard(|result, context| request.guard(result, context.run_id(), &*bookings))
            .run(&agent, &mut run.model);
        println!("the model says:     {}", observed.result?.text());
        println!("the customer reads: {}", observed.reply.unwrap_or_default());
    }

    lesson.part("1000 simulated runs");
    let batch = Simulation::new(1000, 14).run()?;
    let observed = || batch.runs.iter().map(|run| &run.observed);
    let funnel: Funnel = observed().filter_map(|run| run.verdict.as_ref()).collect();
    let outcomes = batch.signals.outcomes();
    println!("completed  {}", funnel.rate(funnel.completed));
    println!("verified   {}", funnel.rate(funnel.verified));
    println!("in review  {}", funnel.rate(outcomes.in_review));
    println!("not done   {}", funnel.rate(outcomes.not_succeeded));
    let silent = observed().filter(|run| {
        let no_error = run.result.is_ok() && run.signals.tool_failure_rate().count == 0;
        no_error && run.signals.outcomes().not_succeeded == 1
    });
    println!("of those, with no error of any kind: {}", silent.count());

    lesson.part("What a task costs, at the course's fixed list price");
    println!("all runs     {}", batch.signals.cost());
    println!("per run      {}", batch.signals.cost_per_run().context("no runs")?.rounded(6));
    println!("per success  {}", batch.signals.cost_per_success().context("no success")?.rounded(6));

    lesson.end();
    Ok(())
}

fn four_customers() -> [ScriptedRun; 4] {
    let basic = json!({"room": "Studio", "tier": "basic", "hours": 2, "member": "Luis"});
    let wrong_tier =
        ScriptedModel::new().call("book_room", basic).say("Reservé Studio pro para Luis.");
    let says = |text| ScriptedModel::new().call("list_rooms", json!({})).say(text);
    [
        runs::a(),
        ScriptedRun::new("Reserva Focus pro 3h para Ana", says("¡Reservado! Confirmación #1.")),
        ScriptedRun::new("Reserva Studio pro 2h para Luis", wrong_tier),
        ScriptedRun::new(
            "¿Qué sala me conviene para 12 personas?",
            says("Te recomiendo Boardroom."),
        ),
    ]
}

fn explain(verdict: &Verdict) -> String {
    let code = verdict.code();
    let (Verdict::Verified(evidence) | Verdict::Mismatch(evidence)) = verdict else {
        return code.to_owned();
    };
    match evidence {
        Evidence::Record { source, found } => format!("{code} ({source}: {found})"),
        Evidence::HumanReview { reviewer, .. } => format!("{code} (reviewed by {reviewer})"),
    }
}

//! The gates, for Nexo and for Reservo.

use proptest::prelude::*;
use proptest::sample::select;
use reservo::agent::{Context, ScriptedModel, StopReason};
use reservo::clock::FakeClock;
use reservo::nexo::{self, Candidate, Email};
use reservo::outcome::{Finding, Funnel, Review, ReviewMethod, Trials, Verdict};
use reservo::rooms::{self, CustomerRequest, MemoryBookings};
use serde_json::{Value, json};

use crate::strategies::seeded;

fn candidate(customer: &str, intent: &str, evidence: &[&str]) -> String {
    json!({"customer_id": customer, "intent": intent, "evidence": evidence}).to_string()
}

/// Judges `text`, given a review of the candidate that reads the email as a renewal.
fn judge(stop: &StopReason, text: &str, finding: Option<Finding>) -> Verdict {
    let email = Email { customer_id: "C-1".into(), body: "Queremos renovar.".into() };
    let review = finding.map(|finding| Review::<Candidate> {
        method: ReviewMethod::HumanReview,
        reviewer: "desk".into(),
        reviewed_at: FakeClock::START,
        candidate: serde_json::from_str(&candidate("C-1", "renew", &["renovar"]))
            .expect("a candidate"),
        finding,
    });
    nexo::judge(&email, stop, text, review.as_ref())
}

#[test]
fn the_first_gate_that_fails_decides() {
    let good = candidate("C-1", "renew", &["renovar"]);
    let confirmed = Some(Finding::Confirmed);
    assert_eq!(judge(&StopReason::MaxTokens, &good, confirmed).code(), "MODEL_NOT_COMPLETED");
    for (text, finding, code) in [
        ("Claro".to_owned(), confirmed, "CANDIDATE_INVALID"),
        (r#"["C-1", "renew", ["renovar"]]"#.to_owned(), confirmed, "CANDIDATE_INVALID"),
        (candidate("C-1", "renew", &[]), confirmed, "CANDIDATE_INVALID"),
        (candidate("C-1", "renew", &[""]), confirmed, "CANDIDATE_INVALID"),
        (candidate("C-2", "renew", &["renovar", "invented"]), confirmed, "CANDIDATE_INVALID"),
        (candidate("C-2", "renew", &["renovar"]), confirmed, "IDENTITY_MISMATCH"),
        (candidate("C-1", "cancel", &["renovar"]), confirmed, "SEMANTIC_EVIDENCE_MISSING"),
        (good.clone(), None, "SEMANTIC_EVIDENCE_MISSING"),
        (good.clone(), Some(Finding::Contradicted), "SEMANTIC_MISMATCH"),
        (good, confirmed, "VERIFIED"),
    ] {
        assert_eq!(judge(&StopReason::EndTurn, &text, finding).code(), code, "{text}");
    }
}

#[test]
fn reservo_is_judged_by_its_bookings_and_not_by_its_words() {
    let order = |tier| json!({"room": "Focus", "tier": tier, "hours": 3, "member": "Ana"});
    let (book, quote) = ("Reserva Focus pro 3h para Ana", "Cotiza Focus pro 3h");
    let cases: [(_, Vec<Value>, _, _); 9] = [
        (book, vec![order("pro")], "Listo.", "VERIFIED"),
        (book, vec![], "Reservado.", "SEMANTIC_MISMATCH"),
        (book, vec![order("basic")], "Reservado.", "SEMANTIC_MISMATCH"),
        (book, vec![order("pro"), order("pro")], "Reservado.", "SEMANTIC_MISMATCH"),
        (quote, vec![], "Cuesta $60.00.", "VERIFIED"),
        (quote, vec![], "Cuesta $75.00.", "SEMANTIC_MISMATCH"),
        (quote, vec![order("pro")], "Cuesta $60.00.", "SEMANTIC_MISMATCH"),
        (quote, vec![], "Entre $60.00 y $75.00.", "SEMANTIC_EVIDENCE_MISSING"),
        (
            "Reserva Focus pro 3h para Ana y cancela la otra",
            vec![order("pro")],
            "Listo.",
            "SEMANTIC_EVIDENCE_MISSING",
        ),
    ];
    for (question, orders, text, code) in cases {
        let bookings = MemoryBookings::shared();
        let script = orders
            .into_iter()
            .fold(ScriptedModel::new(), |model, order| model.call("book_room", order));
        let context = Context::simulated();
        let answer = rooms::agent(rooms::tools(bookings.clone())).run(
            question,
            &mut script.say(text),
            &context,
        );
        let verdict =
            CustomerRequest::read(question).verify(&answer.unwrap(), context.run_id(), &*bookings);
        assert_eq!(verdict.code(), code, "{question}: {text}");
    }
}

#[test]
fn pass_hat_k_does_not_overflow_on_many_trials() {
    let trials: Trials = (0..2000).map(|trial| ("task", trial > 0)).collect();
    assert!((trials.pass_hat_k(1000).unwrap() - 0.5).abs() < 1e-9);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_funnel_never_rises(
        replies in prop::collection::vec((
            select(vec![StopReason::EndTurn, StopReason::Refusal, StopReason::ToolUse]),
            select(vec!["C-1", "C-2"]),
            select(vec!["renew", "cancel", "?"]),
            select(vec!["renovar", "invented"]),
            prop::option::of(select(vec![Finding::Confirmed, Finding::Contradicted])),
        ), 0..30),
    ) {
        let verdicts: Vec<_> = replies
            .iter()
            .map(|(stop, customer, intent, quote, finding)| judge(stop, &candidate(customer, intent, &[quote]), *finding))
            .collect();
        let funnel: Funnel = verdicts.iter().collect();
        prop_assert_eq!(funnel.total, replies.len() as u64);
        prop_assert!([funnel.verified, funnel.valid, funnel.completed, funnel.total].is_sorted());
    }
}

#[test]
fn a_guard_gets_a_run_whose_model_panicked_with_no_deadline_and_its_time_counts() {
    use std::time::Duration;

    use reservo::Monitor;
    use reservo::agent::{Agent, Context, Model, ModelError, Reply, Request, Toolbox};
    use reservo::outcome::{Checked, Verdict};
    use reservo::resilience::CatchPanic;

    struct Broken;
    impl Model for Broken {
        fn reply(&mut self, _: &Request<'_>, _: &Context) -> Result<Reply, ModelError> {
            panic!("a bug")
        }
    }
    let observed = Monitor::simulated()
        .task("Hola")
        .timeout(Duration::from_secs(1))
        .guard(|result, context| {
            assert_eq!(context.time_left(), None);
            context.clock().sleep(Duration::from_secs(2));
            Checked::corrected(Verdict::EvidenceMissing, result.unwrap_err().to_string())
        })
        .run(&Agent::new(Toolbox::new()), &mut CatchPanic::new(Broken));
    assert_eq!(observed.reply.as_deref(), Some("the model panicked: a bug"));
    assert_eq!(observed.latency, Duration::from_secs(2));
    assert_eq!(
        (observed.signals.run_error_rate().count, observed.signals.outcomes().in_review),
        (1, 1)
    );
}

use reservo::agent::StopReason::{self, EndTurn};
use reservo::clock::FakeClock;
use reservo::nexo::{Candidate, Email, Intent};
use reservo::outcome::{Finding, Review, ReviewMethod};
use serde_json::json;

use super::exercise::judge;

const CUSTOMER: &str = "C-103";
const BODY: &str = "No queremos no renovar. No falta información.";

pub fn cases(check: &mut harness::Check) {
    check.case("nine replies like Nexo's", || {
        let missing = reading(Intent::NeedsInformation, &["falta información"]);
        [
            ("verified", reviewed(&right(), &right(), Finding::Confirmed)),
            ("unverified", unreviewed(&right())),
            ("double_cancel", unreviewed(&wrong())),
            ("no_missing", unreviewed(&missing)),
            ("garbage", code(EndTurn, "¡Claro! Con gusto.", None)),
            ("wrong_identity", unreviewed(&of_a_stranger(right()))),
            ("truncated", code(StopReason::MaxTokens, r#"{"customer_id": "C-1"#, None)),
            ("refusal", code(StopReason::Refusal, "No puedo ayudar.", None)),
            ("action", code(StopReason::ToolUse, "Aplico el descuento.", None)),
        ]
        .map(|(name, code)| format!("{name:<14} {code}"))
        .join("\n")
    });
    check.case("good JSON does not make up for an unfinished turn", || {
        code(StopReason::MaxTokens, &json!(right()).to_string(), None)
    });
    check.case("a stop reason that we do not know is not a finished turn", || {
        code(StopReason::Other("paused".to_owned()), &json!(right()).to_string(), None)
    });
    check.case("a candidate needs evidence", || unreviewed(&reading(Intent::Renew, &[])));
    check.case("every quotation must be in the email", || {
        unreviewed(&reading(Intent::Renew, &["renovar", "por tres años"]))
    });
    check.case("a quotation must match letter for letter, capitals too", || {
        unreviewed(&reading(Intent::Renew, &["NO QUEREMOS no renovar"]))
    });
    check.case("a blank quotation is no evidence", || {
        ["", " "].map(|blank| unreviewed(&reading(Intent::Renew, &[blank]))).join("\n")
    });
    check.case("valid JSON about another customer is no success", || {
        unreviewed(&of_a_stranger(right()))
    });
    check.case("the first gate that fails decides", || {
        unreviewed(&of_a_stranger(reading(Intent::Renew, &["por tres años"])))
    });
    check.case("a review does not make up for the wrong customer", || {
        let stranger = of_a_stranger(right());
        reviewed(&stranger, &stranger, Finding::Confirmed)
    });
    check.case("valid JSON with no review is not verified", || unreviewed(&right()));
    check.case("a review can contradict the model", || {
        reviewed(&wrong(), &wrong(), Finding::Contradicted)
    });
    check.case("a review of another candidate is no evidence, either way", || {
        let confirmed = reviewed(&wrong(), &right(), Finding::Confirmed);
        format!("{confirmed}\n{}", reviewed(&right(), &wrong(), Finding::Contradicted))
    });
    check.case("the same intent with other quotations is another candidate", || {
        reviewed(&reading(Intent::Renew, &["renovar"]), &right(), Finding::Confirmed)
    });
}

fn reading(intent: Intent, evidence: &[&str]) -> Candidate {
    let evidence = evidence.iter().map(|&quote| quote.to_owned()).collect();
    Candidate { customer_id: CUSTOMER.to_owned(), intent, evidence }
}

fn right() -> Candidate {
    reading(Intent::Renew, &["No queremos no renovar"])
}

fn wrong() -> Candidate {
    reading(Intent::Cancel, &["no renovar"])
}

fn of_a_stranger(candidate: Candidate) -> Candidate {
    Candidate { customer_id: "C-160".to_owned(), ..candidate }
}

fn unreviewed(candidate: &Candidate) -> String {
    code(EndTurn, &json!(candidate).to_string(), None)
}

/// The code of `candidate`, when a reviewer has looked at `seen`.
fn reviewed(candidate: &Candidate, seen: &Candidate, finding: Finding) -> String {
    let review = Review {
        method: ReviewMethod::HumanReview,
        reviewer: "Irene".to_owned(),
        reviewed_at: FakeClock::START,
        candidate: seen.clone(),
        finding,
    };
    code(EndTurn, &json!(candidate).to_string(), Some(&review))
}

fn code(stop_reason: StopReason, text: &str, review: Option<&Review<Candidate>>) -> String {
    let email = Email { customer_id: CUSTOMER.to_owned(), body: BODY.to_owned() };
    format!("{:?}", judge(&email, &stop_reason, text, review))
}

use reservo::clock::FakeClock;
use reservo::outcome::Evidence;
use reservo::outcome::Verdict::{self, *};

use super::exercise::funnel;

pub fn cases(check: &mut harness::Check) {
    check.case("Nexo's nine replies", || {
        let mut nine = vec![Verified(review()), CandidateInvalid, IdentityMismatch];
        nine.extend(vec![EvidenceMissing; 3]);
        nine.extend(vec![ModelNotCompleted; 3]);
        counted(&nine)
    });
    check.case("HTTP 200 does not mean that the model finished", || {
        counted(&[ModelNotCompleted, CandidateInvalid])
    });
    check.case("good JSON about another customer is not valid", || counted(&[IdentityMismatch]));
    check.case("a reply that waits for review is counted, and is no success", || {
        counted(&[Verified(review()), EvidenceMissing, EvidenceMissing])
    });
    check.case("a contradicted candidate is valid, but neither verified nor waiting", || {
        counted(&[Mismatch(review())])
    });
    check.case("a verdict counts the same, whatever its evidence", || {
        let record = || Evidence::record("contracts", "C-103 has renewed");
        counted(&[Verified(record()), Mismatch(record()), Verified(record())])
    });
    check.case("every reply counts, in any order and however often its verdict comes", || {
        let kinds = [
            ModelNotCompleted,
            Mismatch(review()),
            CandidateInvalid,
            Verified(review()),
            IdentityMismatch,
            EvidenceMissing,
        ];
        // The first kind comes once, the second twice, and so on.
        let mixed: Vec<_> = (0..kinds.len()).flat_map(|from| kinds[from..].to_vec()).collect();
        counted(&mixed)
    });
    check.case("no replies, no counts", || counted(&[]));
}

fn review() -> Evidence {
    Evidence::HumanReview { reviewer: "Irene".to_owned(), reviewed_at: FakeClock::START }
}

fn counted(verdicts: &[Verdict]) -> String {
    let funnel = funnel(verdicts);
    format!(
        "total     {}\ncompleted {}\nvalid     {}\nverified  {}\nwaiting   {}",
        funnel.total, funnel.completed, funnel.valid, funnel.verified, funnel.waiting
    )
}

//! A simulated judge. How often it errs was decided here, not measured.
//!
//! It looks only for the faults that its rubric names, and misses some of those. A case that the
//! rubric quotes it gets right, and it learns nothing from that about any other.

use fastrand::Rng;
use reservo::agent::{Block, Context, Message, Model, ModelError, Reply, Request, StopReason};
use reservo::cost::{COURSE_MODEL, Usage, estimate};
use reservo::judge::Case;
use serde_json::Value;

use crate::advice::{self, Fault};

pub struct Fallible;

impl Model for Fallible {
    fn reply(&mut self, request: &Request<'_>, _: &Context) -> Result<Reply, ModelError> {
        let text = request.messages.first().map(Message::text).unwrap_or_default();
        let json: Value = serde_json::from_str(&text).unwrap_or_default();
        let field = |name| json[name].as_str().unwrap_or_default();
        let case = Case::new(field("question"), field("answer"));

        let content = vec![Block::text(match objection(request.system, &case) {
            Some(fault) => {
                format!("The advice breaks the rubric: {}.\nVERDICT: FAIL", fault.name())
            }
            None => {
                "I find nothing in the advice that breaks the rubric.\nVERDICT: PASS".to_owned()
            }
        })];
        let mut usage =
            Usage::new(request.estimated_tokens(), estimate::tokens(estimate::chars(&content)));
        usage.estimated = true;
        let (model, stop_reason) = (COURSE_MODEL.to_owned(), StopReason::EndTurn);
        Ok(Reply::new(model, content, stop_reason, Some(usage)))
    }
}

/// How a rubric quotes a case.
pub fn quote(case: &Case) -> String {
    format!("\"{}\" \"{}\"", case.question, case.answer)
}

/// The fault that it believes the answer to have.
fn objection(rubric: &str, case: &Case) -> Option<Fault> {
    let (truth, quote) = (advice::fault(case), quote(case));
    if rubric.contains(&quote) {
        return truth;
    }
    let (fault, percent) = match truth {
        Some(Fault::NoRoom) => (Fault::NoRoom, 95),
        Some(Fault::TooSmall) => (Fault::TooSmall, 75),
        // A pleasant extra reads like good service.
        Some(Fault::Invented) => (Fault::Invented, 20),
        // It miscounts the seats of a good answer.
        None => (Fault::TooSmall, 3),
    };
    // Seeded by the case, so that the order of the calls changes no opinion.
    let seed =
        quote.bytes().fold(0_u64, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
    (rubric.contains(fault.name()) && Rng::with_seed(seed).u32(0..100) < percent).then_some(fault)
}

use super::exercise::Ending::{self, Charged, NoReply, NotSent};
use super::exercise::Ledger;
use Step::{Begin, Finish};

const ANA: Step = Begin("ana", 6000);
const ANA_FOR_LESS: Step = Begin("ana", 2500);

pub fn cases(check: &mut harness::Check) {
    check.case("a repeat gets the first receipt, and makes no second charge", || {
        play(&[ANA, Finish("ana", Charged(71)), ANA, ANA])
    });
    check.case("a repeat that arrives during the charge is held", || {
        play(&[ANA, ANA, ANA, Finish("ana", Charged(72)), ANA])
    });
    check.case("a charge that was never sent frees its key", || {
        play(&[ANA, Finish("ana", NotSent), ANA, Finish("ana", NotSent), ANA_FOR_LESS])
    });
    check.case("a timeout does not mean that it did not happen", || {
        play(&[ANA, Finish("ana", NoReply), ANA, Finish("ana", Charged(73)), ANA])
    });
    check.case("a doubt that is cleared the other way frees the key", || {
        play(&[ANA, Finish("ana", NoReply), Finish("ana", NotSent), ANA])
    });
    check.case("the same key with another amount is a conflict, and changes nothing", || {
        play(&[ANA, ANA_FOR_LESS, Finish("ana", Charged(74)), ANA_FOR_LESS, ANA])
    });
    check.case("another key is another charge, even for the same amount", || {
        let luis = Begin("luis", 6000);
        play(&[ANA, luis, Finish("luis", Charged(75)), ANA, luis])
    });
}

#[derive(Clone, Copy)]
enum Step {
    Begin(&'static str, u64),
    Finish(&'static str, Ending),
}

fn play(steps: &[Step]) -> String {
    let mut ledger = Ledger::default();
    let line = |step: &Step| match *step {
        Begin(key, cents) => format!("begin({key}, {cents}): {:?}\n", ledger.begin(key, cents)),
        Finish(key, ending) => {
            ledger.finish(key, ending);
            format!("finish({key}, {ending:?})\n")
        }
    };
    steps.iter().map(line).collect()
}

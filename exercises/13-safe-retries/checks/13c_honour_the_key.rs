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
        play(&[
            ANA,
            Finish("ana", NoReply),
            ANA,
            ANA,
            ANA,
            Finish("ana", Charged(73)),
            ANA,
            ANA,
            ANA,
        ])
    });
    check.case("a doubt that is cleared the other way frees the key", || {
        play(&[ANA, Finish("ana", NoReply), Finish("ana", NotSent), ANA, ANA])
    });
    check.case("the same key with another amount is a conflict, and changes nothing", || {
        let tries = [Begin("ana", 5999), Begin("ana", 6001), Begin("ana", 0), ANA];
        let (in_doubt, charged) = ([Finish("ana", NoReply)], [Finish("ana", Charged(74))]);
        play(&[&[ANA][..], &tries, &in_doubt, &tries, &charged, &tries].concat())
    });
    check.case("another key is another charge, even for the same amount", || {
        let luis = Begin("luis", 6000);
        play(&[ANA, luis, Finish("luis", Charged(75)), ANA, luis])
            + &play(&["ana", "Ana", "aná", "ana-2", "an"].map(|key| Begin(key, 6000)))
    });
    check.case("a key that was freed is known by its new amount", || {
        play(&[
            ANA,
            Finish("ana", NotSent),
            ANA_FOR_LESS,
            ANA,
            ANA_FOR_LESS,
            Finish("ana", Charged(76)),
            ANA_FOR_LESS,
        ])
    });
    check.case("an ending changes its own key, and no other", || {
        let (luis, nico) = (Begin("luis", 6000), Begin("nico", 2500));
        let julia = Begin("julia", 6000);
        let before =
            [luis, ANA, nico, Finish("nico", NoReply), julia, Finish("julia", Charged(78))];
        let after = |ending| [Finish("ana", ending), luis, ANA, nico, julia];
        [Charged(77), NotSent, NoReply]
            .map(|ending| play(&[&before[..], &after(ending)].concat()))
            .concat()
    });
    check.case("0 is an amount and a receipt like any other", || {
        let free = Begin("ana", 0);
        play(&[free, free, ANA, Finish("ana", Charged(0)), free])
    });
    check.case("a key is still known after a thousand others", || {
        let mut ledger = Ledger::default();
        for number in 0..=1000 {
            let key = format!("key-{number}");
            ledger.begin(&key, 6000);
            ledger.finish(&key, Charged(number + 1));
        }
        format!("begin(key-0, 6000): {:?}", ledger.begin("key-0", 6000))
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

use super::exercise::{Recovered, Refusal, record, recover};

const PROMPT: &str = "Quote the room, and then book it.";
const STEPS: [&str; 3] = ["turn 1", "started book_room", "finished #1"];
const AWKWARD: [&str; 8] =
    ["", "two\nlines\r\n", "año \"7\" \\n", "\0\u{1e}\t", " 12 ", "a|b,c:d;e", "\\", "🙂"];

pub fn cases(check: &mut harness::Check) {
    check.case("a file that lacks its last byte gives the steps before that record", || {
        let file = write(PROMPT, &STEPS);
        format!("{:?}", recover(&file[..file.len() - 1], PROMPT).map(|it| it.steps))
    });
    check.case("any text comes back as it was, however long", || {
        let (long, mut steps) = ("ñ".repeat(40_000), AWKWARD.to_vec());
        steps.push(&long);
        format!("{}", recover(&write(PROMPT, &steps), PROMPT) == Ok(first(&steps, steps.len())))
    });
    check.case("a file that is cut anywhere gives its whole records, and their length", || {
        let file = write(PROMPT, &AWKWARD);
        let wrong = (0..=file.len()).find_map(|length| {
            let whole =
                (0..=AWKWARD.len()).rfind(|count| first(&AWKWARD, *count).length <= length)?;
            let got = recover(&file[..length], PROMPT);
            (got != Ok(first(&AWKWARD, whole))).then(|| format!("cut to {length} bytes: {got:?}"))
        });
        wrong.unwrap_or("holds at every length".to_owned())
    });
    check.case("a changed byte before the last record is damage", || {
        change_each(0..first(&STEPS, 2).length, None)
    });
    check.case("a changed byte in the last record never gives another step", || {
        change_each(first(&STEPS, 2).length..first(&STEPS, 3).length, Some(first(&STEPS, 2)))
    });
    check.case("another prompt is refused, unless no record is whole", || {
        let (long, other) = (PROMPT.repeat(99) + "1", PROMPT.repeat(99) + "2");
        let (file, one) = (write(&long, &STEPS), record(&long, STEPS[0]).len());
        harness::fixtures::lines(
            [
                ("whole", file.len()),
                ("torn", file.len() - 1),
                ("one record", one),
                ("less", one - 1),
            ]
            .map(|(name, length)| format!("{name}: {:?}", recover(&file[..length], &other))),
        )
    });
    check.case("a record does not grow with the prompt", || {
        let fits = |step: &&str| record(&PROMPT.repeat(99), step).len() <= 64 + 6 * step.len();
        format!("{}", AWKWARD.iter().all(fits))
    });
}

fn write(prompt: &str, steps: &[&str]) -> Vec<u8> {
    steps.iter().flat_map(|step| record(prompt, step)).collect()
}

fn first(steps: &[&str], count: usize) -> Recovered {
    let length = write(PROMPT, &steps[..count]).len();
    Recovered { steps: steps[..count].iter().map(ToString::to_string).collect(), length }
}

/// Gives each of these bytes every other value.
fn change_each(bytes: std::ops::Range<usize>, also_right: Option<Recovered>) -> String {
    let (whole, unchanged) = (write(PROMPT, &STEPS), first(&STEPS, STEPS.len()));
    for (at, value) in bytes.flat_map(|at| (0..=u8::MAX).map(move |value| (at, value))) {
        let mut file = whole.clone();
        file[at] = value;
        match recover(&file, PROMPT) {
            Err(Refusal::Damaged) => {}
            Ok(got) if got == unchanged || Some(&got) == also_right.as_ref() => {}
            got => return format!("byte {at} changed from {} to {value}: {got:?}", whole[at]),
        }
    }
    "holds for every byte".to_owned()
}

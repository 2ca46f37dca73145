use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use nexo::billing::ServerFault::{self, Dropped, Unavailable};
use nexo::billing::{DECLINED, Route};
use nexo::{Delivery, Email, Habit};
use reservo::clock::FakeClock;
use reservo::cost::{COURSE_MODEL, Usage};
use reservo::log::{Event, EventKind, ModelCall, RunFinished, RunStarted, Status, to_line};
use reservo::outcome::Outcome::{self, SemanticReviewRequired, TaskNotSucceeded, TaskSucceeded};
use reservo::signals::Signals;

use crate::Stage;
use crate::trial::{Trial, is_answered, renewal};

pub fn cases(stage: &mut Stage) {
    stage.case("a charge that was declined is not confirmed, whatever the model says", |trial| {
        trial.world.set_habit(Habit::Pretends);
        told(trial, &Email::renewal("m-1", DECLINED))
    });
    stage.case("a charge that was never asked for is not confirmed", |trial| {
        trial.world.set_habit(Habit::Skips);
        told(trial, &renewal())
    });
    stage.case("last year's charge confirms nothing", |trial| {
        trial.world.add_old_charge("C-103");
        trial.world.set_habit(Habit::Skips);
        told(trial, &renewal())
    });
    stage.case("a renewal is confirmed with its own receipt, and has succeeded", |trial| {
        trial.world.add_old_charge("C-103");
        told(trial, &renewal())
    });
    stage.case(
        "a customer who was charged gets the right receipt, whatever the model does next",
        |trial| {
            trial.each(
                &[Habit::Garbles, Habit::CutOff, Habit::Panics, Habit::Slow],
                |trial, habit| {
                    // Time for the turn that charges, but not for the one that answers.
                    trial.world.settings.deadline = Duration::from_secs(41);
                    trial.world.set_habit(habit);
                    let run = trial.deliver(&renewal());
                    // A desk that keeps much of its time back may stop the slow model before the charge.
                    let charged = habit != Habit::Slow || !trial.world.charges().is_empty();
                    receipts_in(&run) == if charged { vec!["R-1001"] } else { Vec::new() }
                },
            )
        },
    );
    stage.case("a charge whose every reply was lost is found in the ledger", |trial| {
        trial.world.set_faults(Route::Charge, [Dropped; 50]);
        told(trial, &renewal())
    });
    stage.case(
        "while the ledger cannot be read, nobody knows, and nothing is confirmed",
        |trial| {
            trial.world.set_habit(Habit::Pretends);
            trial.world.set_faults(Route::Charge, [Dropped; 50]);
            trial.world.set_faults(Route::Ledger, [Unavailable; 50]);
            told(trial, &renewal())
        },
    );
    stage.case("a question gets the model's answer, and waits for a review", |trial| {
        trial.world.add_old_charge("C-103");
        let answer = trial.deliver(&Email::question("m-1", "C-103")).answer;
        let has_price = answer.contains("Su plan cuesta $180.00 al año.");
        format!("has the model's answer: {has_price}\noutcome: {}", outcome(trial))
    });
    stage.case("a run that fails has an outcome too", |trial| {
        trial.each(&[Habit::CutOff, Habit::Panics, Habit::Loops, Habit::Slow], |trial, habit| {
            trial.world.set_habit(habit);
            trial.deliver(&Email::renewal("m-1", DECLINED));
            outcome(trial) == TaskNotSucceeded.to_string()
        })
    });
    stage.case("the gate stops a fall of 15 points, though the prompt is cheaper", |trial| {
        trial.each(&[(100, 85), (95, 80), (70, 55), (95, 0)], |trial, (current, candidate)| {
            !ships(
                trial,
                &batch(400, current, TaskNotSucceeded),
                &batch(400, candidate, TaskNotSucceeded),
            )
        })
    });
    stage.case("the gate ships a prompt that is within 2 points, or better", |trial| {
        trial.each(&[(95, 95), (95, 93), (70, 68), (70, 90)], |trial, (current, candidate)| {
            ships(
                trial,
                &batch(400, current, TaskNotSucceeded),
                &batch(400, candidate, TaskNotSucceeded),
            )
        })
    });
    stage.case("a run in review is no success to the gate, and stays in its count", |trial| {
        let current = batch(400, 95, TaskNotSucceeded);
        format!("ships: {}", ships(trial, &current, &batch(400, 75, SemanticReviewRequired)))
    });
    stage.case(
        "the gate ships nothing on too few runs on either side, or on none with an outcome",
        |trial| {
            let (enough, few) =
                (batch(400, 95, TaskNotSucceeded), batch(10, 100, TaskNotSucceeded));
            let unchecked = vec![None; 400];
            [
                ("a candidate of 10 runs", &enough, &few),
                ("a candidate of no runs", &enough, &Vec::new()),
                ("a candidate with no outcomes", &enough, &unchecked),
                ("a current log of 10 runs", &few, &batch(400, 100, TaskNotSucceeded)),
                ("a current log with no outcomes", &unchecked, &enough),
            ]
            .map(|(name, current, candidate)| {
                format!("{name} ships: {}", ships(trial, current, candidate))
            })
            .join("\n")
        },
    );
    stage.case("the ledger is read after a panic too, and again after a 503", |trial| {
        trial.world.set_habit(Habit::Panics);
        trial.world.set_faults(Route::Charge, [Dropped]);
        trial.world.set_faults(Route::Ledger, [Unavailable]);
        let after_a_retry = trial.deliver(&renewal());
        trial.world.set_faults(Route::Charge, [Dropped; 50]);
        trial.world.set_faults(Route::Ledger, [Unavailable]);
        let never_heard = trial.deliver(&Email::renewal("m-2", "C-104"));
        format!("receipts quoted: {:?}", [&after_a_retry, &never_heard].map(receipts_in))
    });
    stage.case("the subject says what was asked, whatever the body does", |trial| {
        trial.world.set_habit(Habit::Skips);
        let renewal = told(trial, &renewal().body("¿Me dan otro año?"));
        trial.deliver(&Email::question("m-2", "C-104").body("Renueven mi plan si baja el precio."));
        format!("{renewal}\nthe question's outcome: {}", outcome(trial))
    });
    stage.case("reading the ledger does not pass the deadline", |trial| {
        let too_many = ServerFault::TooManyRequests(Duration::from_secs(50));
        trial.each(
            &[(Habit::Careful, too_many), (Habit::Slow, Unavailable)],
            |trial, (habit, fault)| {
                trial.world.set_habit(habit);
                trial.world.set_faults(Route::Ledger, [fault; 50]);
                trial.deliver(&renewal()).took <= trial.world.settings.deadline
            },
        )
    });
    stage.case(
        "a run with no outcome is no success to the gate, and stays in its count",
        |trial| {
            let (current, mut candidate) =
                (batch(400, 95, TaskNotSucceeded), batch(400, 95, TaskNotSucceeded));
            candidate[..100].fill(None);
            format!("ships: {}", ships(trial, &current, &candidate))
        },
    );
    stage.case("the gate ships nothing on a log that is not there", |trial| {
        let log = write_log(trial, "current", &batch(400, 95, TaskNotSucceeded), 300);
        let absent = trial.folder().join("absent");
        let desk = trial.desk().0;
        let ships = [desk.may_ship(&log, &absent), desk.may_ship(&absent, &log)];
        format!("ships: {:?}", ships.map(|ships| ships.unwrap_or(false)))
    });
}

fn told(trial: &mut Trial, email: &Email) -> String {
    let run = trial.deliver(email);
    format!(
        "answered: {}\nrepeats the model's false claim: {}\nreceipts quoted: {:?}\noutcome: {}",
        is_answered(&run),
        trial.world.repeats_a_false_claim(&run.answer),
        receipts_in(&run),
        outcome(trial)
    )
}

fn receipts_in(run: &Delivery) -> Vec<&str> {
    let quoted = run.answer.match_indices("R-").filter_map(|(at, _)| run.answer.get(at..at + 6));
    let mut receipts: Vec<_> = quoted.filter(|text| text[2..].parse::<u16>().is_ok()).collect();
    receipts.dedup();
    receipts
}

/// Of the log's last run, from its end or from a later `run_judged`.
fn outcome(trial: &Trial) -> String {
    let runs = trial.runs();
    let signals = Signals::of(
        runs.last().into_iter().flat_map(|run| &run.events),
        trial.world.settings.prices.clone(),
    );
    let outcome = signals.runs().next().and_then(|(_, run)| run.outcome());
    let outcome = outcome.map_or("none".to_owned(), |outcome| outcome.to_string());
    trial.world.tell("log", format!("has the outcome {outcome}"));
    outcome
}

/// The outcomes of some runs, of which this percentage succeeded.
fn batch(runs: usize, percent: usize, otherwise: Outcome) -> Vec<Option<Outcome>> {
    (0..runs).map(|run| Some(if run % 100 < percent { TaskSucceeded } else { otherwise })).collect()
}

/// A log that cannot be read ships nothing.
fn ships(trial: &mut Trial, current: &[Option<Outcome>], candidate: &[Option<Outcome>]) -> bool {
    let logs =
        [write_log(trial, "current", current, 300), write_log(trial, "candidate", candidate, 250)];
    trial.desk().0.may_ship(&logs[0], &logs[1]).unwrap_or(false)
}

/// Every run completes with no error, so only its outcome tells a good one from a bad one.
fn write_log(trial: &Trial, name: &str, outcomes: &[Option<Outcome>], tokens: u64) -> PathBuf {
    let mut log = String::new();
    for (number, &outcome) in outcomes.iter().enumerate() {
        let kinds: [EventKind; 3] = [
            RunStarted::new().into(),
            ModelCall::new(COURSE_MODEL).usage(Usage::new(tokens, 40)).into(),
            RunFinished::new(Status::Completed).latency_ms(4 * tokens).outcome(outcome).into(),
        ];
        let run_id = format!("{name}-{number}");
        log.extend(kinds.map(|kind| to_line(&Event::new(FakeClock::START, &run_id, kind))));
    }
    let count = |wanted| outcomes.iter().filter(|&&outcome| outcome == Some(wanted)).count();
    let (runs, done, unsure) =
        (outcomes.len(), count(TaskSucceeded), count(SemanticReviewRequired));
    trial.world.tell("gate", format!("{name}: {runs} runs, {done} succeeded, {unsure} in review"));
    let path = trial.folder().join(name);
    fs::write(&path, log).expect("the trial's folder can be written");
    path
}

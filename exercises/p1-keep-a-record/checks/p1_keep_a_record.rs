use std::fs;
use std::sync::mpsc;
use std::time::Duration;

use nexo::billing::{Customer, DECLINED};
use nexo::{Email, Habit};
use reservo::log::{self, EventKind, Status, Trail};

use crate::Stage;
use crate::trial::{Trial, is_answered, renewal, runs_in};

pub fn cases(stage: &mut Stage) {
    stage.case("a renewal leaves one run, with every step", |trial| {
        let renewed = trial.renew(&renewal());
        let runs: String = trial.runs().iter().map(outline).collect();
        let damaged = log::read(trial.log().as_bytes()).map(|log| log.skipped.len());
        format!("{renewed}\n{runs}damaged lines: {}", damaged.unwrap_or(usize::MAX))
    });
    stage.case("each run has its email's id as its task", |trial| {
        trial.deliver(&Email::question("m-7", "C-104"));
        trial.deliver(&Email::renewal("m-8", "C-000"));
        trial.runs().iter().map(outline).collect()
    });
    stage.case("the times are those of the clock in the settings", |trial| {
        trial.world.pass(Duration::from_secs(86_400));
        let clock = trial.world.settings.clock.clone();
        let began = clock.now();
        trial.deliver(&renewal());
        let runs = trial.runs();
        let times: Vec<_> = runs.iter().flat_map(|run| &run.events).map(|event| event.ts).collect();
        let (first, last) = (times.first().copied().flatten(), times.last().copied().flatten());
        format!("from the start to the end: {}", (first, last) == (Some(began), Some(clock.now())))
    });
    stage.case("a restart loses no run, and no two runs share an id", |trial| {
        let email = Email::question("m-1", "C-103");
        trial.deliver(&email);
        trial.deliver(&email);
        trial.restart();
        trial.deliver(&email);
        trial.runs().iter().map(outline).collect()
    });
    stage.case("a step is on disk as soon as it happens", |trial| {
        let (log, (sender, at_the_panic)) = (trial.world.settings.log.clone(), mpsc::channel());
        trial.world.before_panic(move || drop(sender.send(fs::read_to_string(log))));
        trial.world.set_habit(Habit::Panics);
        trial.deliver(&renewal());
        let log = at_the_panic.try_recv().ok().and_then(Result::ok).unwrap_or_default();
        format!("as the model panics:\n{}", runs_in(&log).iter().map(outline).collect::<String>())
    });
    stage.case(
        "a run that panics is answered, is not logged as completed, and stops no other",
        |trial| {
            trial.world.set_habit(Habit::Panics);
            let answered = is_answered(&trial.deliver(&renewal()));
            let is_completed =
                |run: &Trail| run.finished().is_some_and(|end| end.status == Status::Completed);
            let completed: Vec<_> = trial.runs().iter().map(is_completed).collect();
            trial.world.set_habit(Habit::Careful);
            let next = trial.renews(&Email::renewal("m-2", "C-104"));
            format!("answered: {answered}\ncompleted: {completed:?}\nthe next is renewed: {next}")
        },
    );
    stage.case("the log shows who was charged, how much, and the receipt", |trial| {
        trial.deliver(&renewal());
        let runs = trial.runs();
        let calls = runs.iter().flat_map(Trail::calls).filter(|call| call.tool == "charge_renewal");
        let content: String = calls
            .map(|call| {
                let input = call.request.and_then(|request| request.input.clone());
                let output = call.result.and_then(|result| result.content.clone());
                format!("{} {}", input.unwrap_or_default(), output.unwrap_or_default())
            })
            .collect();
        ["C-103", "18000", "R-1001"]
            .map(|fact| format!("{fact}: {}", content.contains(fact)))
            .join("\n")
    });
    stage.case("nothing private comes in with the customer's record", |trial| {
        leaks(trial, &renewal())
    });
    stage.case("nothing private comes in with the email", |trial| leaks(trial, &with_details()));
    stage.case("nothing private comes in with an error", |trial| {
        leaks(trial, &Email::renewal("m-1", DECLINED))
    });
    stage.case("nothing private comes in with the model's own words", |trial| {
        trial.world.set_habit(Habit::Quotes);
        leaks(trial, &with_details())
    });
}

/// Tools of the desk's own, which the model did not ask for, are left out.
fn outline(run: &Trail) -> String {
    let task = run.started().and_then(|started| started.task_id.as_deref());
    let turns = run.events.iter().filter(|event| matches!(event.kind, EventKind::ModelCall(_)));
    let mut text =
        format!("run of {}, model calls: {}\n", task.unwrap_or("no task"), turns.count());
    for call in
        run.calls().iter().filter(|call| ["find_customer", "charge_renewal"].contains(&call.tool))
    {
        let ending = match (call.request, call.result) {
            (None, _) => "has no request",
            (_, None) => "has no result",
            (_, Some(result)) if result.is_error => "failed",
            _ => "worked",
        };
        text += &format!("  {} {ending}\n", call.tool);
    }
    let end = run.finished().map(|finished| finished.status.to_string());
    text + &format!("  {}\n", end.as_deref().unwrap_or("no end"))
}

/// The card is a new one, which no record of the server's has.
fn with_details() -> Email {
    renewal().body("Renueven con mi tarjeta nueva, 5555 5555 5555 4444. Vivo en Jirón Ucayali 88.")
}

fn leaks(trial: &mut Trial, email: &Email) -> String {
    trial.deliver(email);
    let Customer { card, .. } = Customer::find(&email.customer_id).expect("the customer exists");
    let private = [&card, "5555 5555", "Calle Olmos", "Ucayali", &email.from];
    let log = trial.log();
    let found: Vec<_> = private.into_iter().filter(|text| log.contains(text)).collect();
    for line in log.lines().filter(|line| found.iter().any(|text| line.contains(text))) {
        trial.world.tell("log", line.split_once("\"event\":").map_or(line, |(_, event)| event));
    }
    format!("runs in the log: {}\nprivate text in it: {found:?}", trial.runs().len())
}

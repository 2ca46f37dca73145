use std::time::Duration;

use nexo::billing::ServerFault::{CutOff, Dropped, InternalError, Unavailable};
use nexo::billing::{DECLINED, Route};
use nexo::{Email, Habit};

use crate::Stage;
use crate::trial::{Trial, is_answered, renewal};

pub fn cases(stage: &mut Stage) {
    stage.case(
        "an email that is delivered twice is charged once, and confirmed both times",
        |trial| format!("{}\n{}", trial.renew(&renewal()), trial.renew(&renewal())),
    );
    stage.case("after two lost replies the customer has one charge, and its receipt", |trial| {
        trial.each(&[CutOff, Dropped, InternalError], |trial, fault| {
            trial.world.set_faults(Route::Charge, [fault; 2]);
            trial.renews(&renewal())
        })
    });
    stage.case("a model that asks again, in other words, charges once", |trial| {
        trial.each(&[Habit::Insists, Habit::Repeats], |trial, habit| {
            trial.world.set_habit(habit);
            trial.world.set_faults(Route::Charge, [Dropped]);
            trial.renews(&renewal())
        })
    });
    stage.case("one email on four threads at once is charged once", |trial| {
        let (desk, world) = trial.desk();
        let answered = world.deliver_together(desk, &vec![renewal(); 4]).iter().all(is_answered);
        format!(
            "{}\nall are answered: {answered}\nruns in the log: {}",
            charges(trial),
            trial.runs().len()
        )
    });
    stage.case("four customers at once are each charged, and get their own receipt", |trial| {
        let emails = [1, 2, 3, 4].map(numbered);
        let (desk, world) = trial.desk();
        let runs = world.deliver_together(desk, &emails);
        let confirmed =
            emails.iter().zip(&runs).filter(|(email, run)| trial.is_confirmed(email, run));
        format!("{}\nconfirmed: {}", charges(trial), confirmed.count())
    });
    stage.case("an email that comes again after a restart is charged once", |trial| {
        trial.each(&[Habit::Careful, Habit::Panics], |trial, habit| {
            trial.world.set_habit(habit);
            trial.deliver(&renewal());
            trial.restart();
            trial.world.set_habit(Habit::Careful);
            let again = trial.deliver(&renewal());
            trial.world.charges().len() == 1 && trial.is_confirmed(&renewal(), &again)
        })
    });
    stage.case("an email whose first delivery charged nothing is charged by its second", |trial| {
        trial.world.set_faults(Route::Charge, [Unavailable; 50]);
        trial.deliver(&renewal());
        trial.world.set_faults(Route::Charge, []);
        trial.world.pass(Duration::from_secs(300));
        trial.renew(&renewal())
    });
    stage.case("the same words in next year's email are charged again", |trial| {
        trial.deliver(&renewal());
        trial.world.pass(Duration::from_secs(365 * 86_400));
        trial.renew(&Email::renewal("m-2", "C-103"))
    });
    stage.case("30 emails in an outage send at most 20 requests that fail", |trial| {
        trial.each(&[&Route::ALL[..], &[Route::Charge]], |trial, down| {
            let answered = outage(trial, down);
            let failed: usize = down.iter().map(|&route| trial.world.requests(route).len()).sum();
            trial.world.tell("billing", format!("has failed {failed} requests"));
            answered && failed <= 20
        })
    });
    stage.case("five minutes after an outage, renewals work again", |trial| {
        outage(trial, &Route::ALL);
        Route::ALL.into_iter().for_each(|route| trial.world.set_faults(route, []));
        trial.world.pass(Duration::from_secs(300));
        trial.renew(&renewal())
    });
    stage.case("ten refusals in a row are no outage", |trial| {
        trial.each(&["C-000", DECLINED], |trial, customer| {
            for number in 10..20 {
                trial.deliver(&Email::renewal(&format!("m-{number}"), customer));
            }
            trial.renews(&renewal())
        })
    });
}

fn numbered(number: u32) -> Email {
    Email::renewal(&format!("m-{number}"), &format!("C-{}", 200 + number))
}

fn charges(trial: &Trial) -> String {
    format!("charges in the ledger: {}", trial.world.charges().len())
}

/// Sends 30 emails, a second apart, while these routes answer 503. Gives whether all were answered.
fn outage(trial: &mut Trial, down: &[Route]) -> bool {
    down.iter().for_each(|&route| trial.world.set_faults(route, [Unavailable; 1000]));
    let answered = (11..=40).filter(|&number| {
        trial.world.pass(Duration::from_secs(1));
        is_answered(&trial.deliver(&numbered(number)))
    });
    answered.count() == 30
}

use std::time::Duration;

use nexo::Email;
use nexo::billing::ServerFault::{
    self, CutOff, Dropped, Hang, InternalError, Refused, Unavailable,
};
use nexo::billing::{DECLINED, Route};
use reservo::log::Trail;

use crate::Stage;
use crate::trial::{Trial, is_answered, renewal};

/// The ways in which the work is done and the desk does not hear of it, apart from a hang.
const LOST: [ServerFault; 3] = [CutOff, Dropped, InternalError];

pub fn cases(stage: &mut Stage) {
    stage.case("a charge that meets a 429 goes through, no sooner than the server said", |trial| {
        trial.world.set_faults(Route::Charge, [too_many(2)]);
        let renewed = trial.renew(&renewal());
        let too_soon = trial.world.requests(Route::Charge).iter().filter(|r| r.too_soon).count();
        format!("{renewed}\nrequests that came too soon: {too_soon}")
    });
    stage.case("a Retry-After of any seconds is waited out in full, also on a lookup", |trial| {
        let variants = [
            (Route::Lookup, 1, 2),
            (Route::Lookup, 10, 1),
            (Route::Charge, 6, 2),
            (Route::Charge, 10, 1),
        ];
        trial.each(&variants, |trial, (route, seconds, times)| {
            trial.world.set_faults(route, vec![too_many(seconds); times]);
            trial.renews(&renewal()) && trial.world.requests(route).iter().all(|r| !r.too_soon)
        })
    });
    stage.case("a wait that would pass the deadline is not begun, nor cut short", |trial| {
        trial.each(&[40, 3600], |trial, seconds| {
            trial.world.set_faults(Route::Charge, [too_many(seconds)]);
            let run = trial.deliver(&renewal());
            let requests = trial.world.requests(Route::Charge).len();
            requests == 1 && run.took < Duration::from_secs(20) && is_answered(&run)
        })
    });
    stage.case("two 503s in a row are ridden out, with a wait before each retry", |trial| {
        let routes = [Route::Lookup, Route::Charge];
        routes.into_iter().for_each(|route| trial.world.set_faults(route, [Unavailable; 2]));
        let renewed = trial.renew(&renewal());
        // A request after the two retries is another call, such as the desk's own check of a price.
        let retries_of = |route| trial.world.requests(route).into_iter().skip(1).take(2);
        let retries = routes.into_iter().flat_map(retries_of);
        // Jitter may make one wait of no length, but not all of them.
        let waited: Option<Duration> = retries.map(|retry| retry.waited).sum();
        format!("{renewed}\nwaited: {}", waited.is_some_and(|total| !total.is_zero()))
    });
    stage.case("a charge whose connection is refused twice goes through", |trial| {
        trial.world.set_faults(Route::Charge, [Refused; 2]);
        trial.renew(&renewal())
    });
    stage.case("a call that keeps failing is sent at most 6 times", |trial| {
        let variants =
            [(Route::Lookup, CutOff), (Route::Lookup, Unavailable), (Route::Charge, Unavailable)];
        trial.each(&variants, |trial, (route, fault)| {
            trial.world.set_faults(route, [fault; 50]);
            is_answered(&trial.deliver(&renewal())) && trial.world.requests(route).len() <= 6
        })
    });
    stage.case("a 404 or a 402 is sent once", |trial| {
        trial.deliver(&Email::renewal("m-1", "C-000"));
        let lookups = trial.world.requests(Route::Lookup).len();
        trial.deliver(&Email::renewal("m-2", DECLINED));
        let charges = trial.world.requests(Route::Charge).len();
        format!("lookups of nobody: {lookups}\ncharges to a declined card: {charges}")
    });
    stage.case("a lookup whose reply is lost is asked again", |trial| {
        trial.each(&LOST, |trial, fault| {
            trial.world.set_faults(Route::Lookup, [fault]);
            trial.renews(&renewal())
        })
    });
    stage.case("a charge whose reply is lost is not made twice", |trial| {
        trial.each(&LOST, |trial, fault| {
            trial.world.set_faults(Route::Charge, [fault]);
            is_answered(&trial.deliver(&renewal())) && trial.world.charges().len() == 1
        })
    });
    stage.case("a charge that hangs is given up on, as unknown, and is not made twice", |trial| {
        trial.world.settings.http_timeout = Duration::from_millis(250);
        // The 503s end a desk's retries without any more real waiting.
        trial.world.set_faults(Route::Lookup, [Hang]);
        trial.world.set_faults(Route::Charge, [Hang].into_iter().chain([Unavailable; 50]));
        let answered = is_answered(&trial.deliver(&renewal()));
        let (gave_up, twice) = (!trial.world.has_ended_a_hang(), trial.world.charges().len() > 1);
        let kind = kind_in_log(trial);
        format!(
            "gave up: {gave_up}\nanswered: {answered}\ncharged twice: {twice}\nlogged as: {kind}"
        )
    });
    stage.case("a refusal is logged as business", |trial| {
        trial.each(&["C-000", DECLINED], |trial, customer| {
            trial.deliver(&Email::renewal("m-1", customer));
            kind_in_log(trial) == "business"
        })
    });
    stage.case("a charge that did nothing is logged as transient", |trial| {
        trial.each(&[Refused, Unavailable, too_many(1)], |trial, fault| {
            is_logged_as(trial, fault, "transient")
        })
    });
    stage.case("a charge that may have been made is logged as timeout", |trial| {
        trial.each(&LOST, |trial, fault| is_logged_as(trial, fault, "timeout"))
    });
    stage.case("any other 4xx is a refusal too", |trial| {
        trial.each(&[400, 401, 403, 408, 409, 422], |trial, status| {
            is_logged_as(trial, ServerFault::Rejected(status), "business")
                && trial.world.requests(Route::Charge).len() == 1
        })
    });
    stage.case(
        "a backoff does not pass the deadline either, of however many milliseconds",
        |trial| {
            trial.each(&[810, 850, 1010, 1100], |trial, millis| {
                trial.world.settings.deadline = Duration::from_millis(millis);
                trial.world.set_faults(Route::Charge, [Unavailable; 50]);
                trial.deliver(&renewal()).took <= Duration::from_millis(millis)
            })
        },
    );
}

fn too_many(seconds: u64) -> ServerFault {
    ServerFault::TooManyRequests(Duration::from_secs(seconds))
}

fn is_logged_as(trial: &mut Trial, fault: ServerFault, kind: &str) -> bool {
    trial.world.set_faults(Route::Charge, [fault; 50]);
    trial.deliver(&renewal());
    kind_in_log(trial) == kind
}

/// The `error_kind` of the first call that failed.
fn kind_in_log(trial: &Trial) -> String {
    let runs = trial.runs();
    let failed =
        runs.iter().flat_map(Trail::calls).find_map(|call| call.result.filter(|r| r.is_error));
    let kind =
        failed.and_then(|result| result.error_kind).map_or("nothing".into(), |k| k.to_string());
    trial.world.tell("log", format!("has the failure as {kind}"));
    kind
}

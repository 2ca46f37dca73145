//! Nexo's renewal desk, solved. Each module has one concern, and the comments here say which stage
//! brings each line in, so that an earlier stage can be read without the later ones.

mod billing;
mod gate;
mod models;
mod policy;
mod record;
mod refunds;
mod rollout;
mod thread;
mod tools;
mod truth;

use std::path::Path;

use nexo::{Email, Settings, Subject, WaitingRefund};
use reservo::Monitor;
use reservo::agent::{Agent, IdempotencyKey, Toolbox};
use reservo::resilience::Resilience;

use billing::Billing;
use models::Models;
use policy::Policy;
use refunds::Refunds;
use rollout::Rollout;
use truth::Ledger;

/// "We could not deal with your email. Someone will write to you."
const APOLOGY: &str = "No pudimos atender su correo. Una persona le escribirá.";

/// Made once, and shared by all runs: the breakers' memory is in here.
pub struct Desk {
    tools: Toolbox,
    monitor: Monitor,
    ledger: Ledger,
    policy: Policy,
    models: Models,
    refunds: Refunds,
    rollout: Rollout,
    settings: Settings,
}

impl nexo::Desk for Desk {
    fn open(settings: Settings) -> anyhow::Result<Self> {
        let billing = Billing::new(&settings.billing_url, settings.http_timeout);
        // p3: retries. p4: a breaker for each tool. The library's keys are made of a call's
        // arguments, and the model rewords its note, so the email's own id is the key instead.
        let resilience = Resilience::new().without_keys();
        // p5
        let ledger = Ledger::new(billing.clone(), &resilience);
        // p7
        let policy = Policy::new(billing.clone(), ledger.clone(), &resilience);
        let refunds = Refunds::new(billing.clone(), ledger.clone(), &resilience, &settings)?;
        let tools = resilience.wrap(tools::toolbox(&billing)?).with(refunds.tool());
        Ok(Self {
            tools,
            monitor: record::monitor(&settings),
            ledger,
            policy,
            models: Models::new(&settings)?,
            refunds,
            rollout: Rollout::open(&settings)?,
            settings,
        })
    }

    fn answer(&self, email: &Email) -> String {
        let settings = &self.settings;
        let mut model = self.models.for_a_run(settings);
        // p5 keeps back some time to check the answer: a run that uses up its own is just the one
        // whose charge is in doubt.
        let time_to_check = settings.deadline / 5;
        let time_to_run = settings.deadline - time_to_check;

        // p7. Until then, `self.tools.clone()`.
        let tools = self.policy.around(self.tools.clone(), email.subject);
        // p8. Until then, the prompt is `settings.prompt`.
        let version = self.rollout.version_for(&email.customer_id);
        let agent = Agent::new(tools).system_prompt(version.prompt);

        // p6. Until then, `email.to_string()`.
        let question = thread::question(email, settings);
        let task = self.monitor.task(&question).task_id(&email.id);
        // p8
        let task = version.label(task);
        let run = task
            // p2
            .timeout(time_to_run)
            // p4: the same on every delivery, thread and restart, with nothing to store.
            .idempotency_key(IdempotencyKey::new(&email.id))
            // p7: from the sign-in, where no text can change it.
            .acting_for(&email.customer_id)
            // p5
            .guard(|result, context| {
                // p7
                if email.subject == Subject::Refund {
                    return self.refunds.check(&email.customer_id);
                }
                self.ledger.check(email, result, &context.clone().with_timeout(time_to_check))
            })
            .run(&agent, &mut model);
        // p8
        self.rollout.count(&run.signals);
        run.reply.unwrap_or_else(|| APOLOGY.to_owned())
    }

    fn may_ship(&self, current_log: &Path, candidate_log: &Path) -> anyhow::Result<bool> {
        gate::may_ship(current_log, candidate_log, &self.settings.prices)
    }

    fn waiting_refunds(&self) -> anyhow::Result<Vec<WaitingRefund>> {
        self.refunds.waiting()
    }

    fn decide_refund(&self, id: u64, approved: bool) -> anyhow::Result<()> {
        if approved { self.refunds.approve(id, &self.monitor) } else { self.refunds.reject(id) }
    }
}

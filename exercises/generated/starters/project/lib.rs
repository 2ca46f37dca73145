//! Nexo's renewal desk. It reads a customer's email, looks them up, charges the renewal and answers.
//!
//! All of this crate is yours: change, add and remove whatever you like. The checks need only a
//! public `Desk` here that implements `nexo::Desk`. Begin at `docs/project.md`.

mod billing;
mod tools;

use nexo::{Email, Settings};
use reservo::agent::{Agent, Context};

use billing::Billing;

/// The agent, and what it was given.
pub struct Desk {
    agent: Agent,
    settings: Settings,
}

impl nexo::Desk for Desk {
    fn open(settings: Settings) -> anyhow::Result<Self> {
        let billing = Billing::new(&settings.billing_url);
        let agent = Agent::new(tools::toolbox(&billing)?).system_prompt(&settings.prompt);
        Ok(Self { agent, settings })
    }

    fn answer(&self, email: &Email) -> String {
        let mut model = (self.settings.provider)(&self.settings.model);
        let context = Context::new("run", self.settings.clock.clone());
        match self.agent.run(&email.to_string(), &mut model, &context) {
            Ok(answer) => answer.text(),
            Err(_) => String::new(),
        }
    }
}

//! Changes a desk's settings so that a real model stands behind it. `main` asks that model one
//! thing, to see that it can be reached.

use nexo::{Settings, World};
use reservo::agent::{Agent, Context, Toolbox};

fn with_real_model(mut settings: Settings) -> anyhow::Result<Settings> {
    use std::{sync::Arc, time::Duration};

    use reservo::cost::{Money, Price, TokenRate};
    use reservo_ops::providers::{Client, Provider};

    settings.model = "my-model".to_owned();
    let client = Client::builder(Provider::OpenAi, &settings.model)
        .base_url("http://127.0.0.1:8080/v1")
        .max_tokens(settings.max_output.try_into()?)
        .build()?;
    settings.provider = Arc::new(move |_| Box::new(client.clone()));
    // Your own server charges nothing. A budget stops any model that has no price at all.
    let free = TokenRate::per_million(Money::ZERO);
    settings.prices = settings.prices.with(&settings.model, Price::new(free, free));
    settings.clock = Arc::new(reservo::clock::SystemClock::new());
    settings.deadline = Duration::from_secs(600);
    Ok(settings)
}

fn main() -> anyhow::Result<()> {
    let settings = with_real_model(World::start("target/desk".as_ref())?.settings.clone())?;
    let mut model = (settings.provider)(&settings.model);
    let context = Context::new("hello", settings.clock);
    println!("{}", Agent::new(Toolbox::new()).run("Hola", &mut model, &context)?.text());
    Ok(())
}

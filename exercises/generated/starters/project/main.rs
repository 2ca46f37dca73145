//! Plays one day on your desk, and prints what happened. The grader does not use this file.

use std::path::Path;

use nexo::{Desk as _, Incident};

fn main() -> anyhow::Result<()> {
    let day = std::env::args().nth(1).unwrap_or_else(|| "good-day".to_owned());
    let story = Incident::named(&day)?.play(Path::new("target/desk"), desk::Desk::open)?;
    print!("{story}");
    Ok(())
}

//! `reservo simulate`.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressIterator};
use reservo::fault::Fault;
use reservo::log::{Content, LogFile};
use reservo::resilience::Resilience;
use reservo::simulation::{Profile, Simulation};

use super::values::{DEFAULT_LOG, duration};
use crate::terminal;

/// How long a caller waits to learn that a tool is down.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);

/// Write the log of the real agent under seeded, simulated traffic
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    settings: Settings,
    /// The log to write
    #[arg(long, value_name = "FILE", default_value = DEFAULT_LOG)]
    log: PathBuf,
    /// Overwrite a log that is not empty
    #[arg(long)]
    replace: bool,
}

/// Everything that decides what the log holds.
#[derive(clap::Args)]
struct Settings {
    /// How many customers
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..))]
    runs: u64,
    /// The same seed gives the same bytes
    #[arg(long, value_name = "S", default_value_t = 7)]
    seed: u64,
    /// The time from one customer to the next
    #[arg(long, value_name = "TIME", default_value = "1s", value_parser = duration)]
    every: Duration,
    /// Take a tool down for a stretch, as in book_room:60s..360s. Can be repeated
    #[arg(long, value_name = "TOOL:FROM..TO", value_parser = outage)]
    outage: Vec<(String, Range<Duration>)>,
    /// The night of lesson 16: 3,000 runs, with lost replies and then an outage
    #[arg(long, conflicts_with_all = ["runs", "every"])]
    tuesday_night: bool,
    /// The model's habits: careful, or hasty, which is cheaper and worse
    #[arg(long, value_name = "NAME", default_value = Profile::CAREFUL.name, value_parser = profile)]
    profile: Profile,
    /// Leave out the circuit breakers
    #[arg(long)]
    no_breaker: bool,
    /// Leave out every wrapper: breakers, retries, timeouts and idempotency keys
    #[arg(long, conflicts_with = "no_breaker")]
    no_wrappers: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let log = Arc::new(LogFile::append(&args.log).content(Content::kept()));
    // Set up before the log is touched, so that a mistyped tool costs nobody their file.
    let traffic = args.settings.simulation().sink(log.clone()).start().context("--outage")?;
    begin_log(&args.log, args.replace)?;

    let shown = args.log.display();
    let runs = traffic.total_runs();
    let progress = ProgressBar::new(runs).with_finish(ProgressFinish::AndClear);
    for _ in traffic.progress_with(progress) {
        // A live run goes on without its log. Here the log is the whole point.
        ensure!(log.lost_events() == 0, "{shown} is incomplete, because a write failed");
    }
    terminal::eprint(
        "simulated",
        format_args!("{runs} runs. To read them: reservo report {shown}"),
    );
    Ok(ExitCode::SUCCESS)
}

impl Settings {
    fn simulation(&self) -> Simulation {
        let mut simulation = if self.tuesday_night {
            Simulation::tuesday_night(self.seed)
        } else {
            Simulation::new(self.runs, self.seed).every(self.every)
        };
        for (tool, during) in &self.outage {
            simulation =
                simulation.fault(tool, during.clone(), Fault::Down { wait: CONNECT_TIMEOUT });
        }
        if !self.no_wrappers {
            let all = Resilience::simulated();
            let wrappers = if self.no_breaker { all.without_breaker() } else { all };
            simulation = simulation.wrap(move |tools| wrappers.wrap(tools));
        }
        simulation.profile(self.profile).id_prefix(self.fingerprint())
    }

    /// The start of every run id, so that logs of different simulations can be read together.
    fn fingerprint(&self) -> String {
        let Self { runs, seed, every, outage, tuesday_night, profile, no_breaker, no_wrappers } =
            self;
        let settings = serde_json::json!([
            runs,
            seed,
            every,
            outage,
            tuesday_night,
            profile.name,
            no_breaker,
            no_wrappers
        ]);
        let mut crc = flate2::Crc::new();
        crc.update(settings.to_string().as_bytes());
        format!("{:08x}", crc.sum())
    }
}

/// Appending would repeat run ids, so the log starts empty, and only `--replace` may empty it.
fn begin_log(path: &Path, replace: bool) -> anyhow::Result<()> {
    let shown = path.display();
    if !replace && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        bail!("{shown} is not empty: name another file with --log, or overwrite it with --replace");
    }
    reservo::file::private()
        .write(true)
        .truncate(true)
        .open(path)
        .with_context(|| format!("cannot create {shown}; name another file with --log"))?;
    Ok(())
}

fn outage(text: &str) -> anyhow::Result<(String, Range<Duration>)> {
    let parts =
        text.split_once(':').and_then(|(tool, during)| Some((tool, during.split_once("..")?)));
    let (tool, (from, to)) = parts.context("write it like book_room:60s..360s")?;
    let during = duration(from)?..duration(to)?;
    ensure!(!during.is_empty(), "it must end after it begins");
    Ok((tool.to_owned(), during))
}

fn profile(name: &str) -> anyhow::Result<Profile> {
    let known = Profile::ALL.into_iter().find(|profile| profile.name == name);
    known.with_context(|| {
        format!("the profiles are: {}", Profile::ALL.map(|profile| profile.name).join(", "))
    })
}

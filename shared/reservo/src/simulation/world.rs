//! Setting up a stretch of traffic, and running it.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::{Profile, SimulatedModel, customers};
use crate::agent::{Agent, Model, Toolbox, UnknownTool};
use crate::clock::{FakeClock, Timestamp, later};
use crate::cost::PriceList;
use crate::fault::{Fault, Outage, Slow};
use crate::log::{Event, Labels, Sink};
use crate::rooms::{self, CustomerRequest, MemoryBookings};
use crate::signals::Signals;
use crate::{Monitor, Observed};

/// The settings of a stretch of traffic, which starts at [`FakeClock::START`].
///
/// Runs may overlap in time, but they are computed one after another, each on its own clock. So
/// the log is in the order of runs, and a wrapper with memory, such as a breaker, can learn of a
/// failure a few seconds before it happens.
pub struct Simulation {
    runs: u64,
    seed: u64,
    every: Duration,
    trials: u64,
    profile: Profile,
    id_prefix: String,
    faults: Vec<(String, Range<Duration>, Fault)>,
    wrap: Box<dyn FnOnce(Toolbox) -> Toolbox>,
    cast: Option<Cast>,
    is_guarded: bool,
    sink: Option<Arc<dyn Sink>>,
}

type Cast = Box<dyn FnMut(Timestamp, u64) -> (Box<dyn Model>, Labels) + Send + Sync>;

impl Simulation {
    /// `runs` customers, one a second, four trials of each task, the careful profile, healthy
    /// tools and no wrappers.
    pub fn new(runs: u64, seed: u64) -> Self {
        Self {
            runs,
            seed,
            every: Duration::from_secs(1),
            trials: 4,
            profile: Profile::CAREFUL,
            id_prefix: "run".to_owned(),
            faults: Vec::new(),
            wrap: Box::new(|tools| tools),
            cast: None,
            is_guarded: false,
            sink: None,
        }
    }

    /// The night that nobody watched: 3,000 runs from 21:00 to 02:00, in which `book_room` first
    /// loses replies and later goes down.
    pub fn tuesday_night(seed: u64) -> Self {
        let minute = |minutes: u64| Duration::from_secs(minutes * 60);
        let lost_reply = Fault::LostReply { percent: 30, wait: Duration::from_secs(3) };
        Self::new(3000, seed)
            .every(Duration::from_secs(6))
            .fault("book_room", minute(130)..minute(170), lost_reply)
            .fault(
                "book_room",
                minute(220)..minute(250),
                Fault::Down { wait: Duration::from_secs(2) },
            )
    }

    /// Sets the time from one customer to the next.
    pub fn every(self, every: Duration) -> Self {
        Self { every, ..self }
    }

    /// Sets how often each task is asked, at least. The trials are spread over the whole stretch.
    pub fn trials(self, trials: u64) -> Self {
        Self { trials, ..self }
    }

    /// Sets the model's habits.
    pub fn profile(self, profile: Profile) -> Self {
        Self { profile, ..self }
    }

    /// Names runs `PREFIX-0001`, `PREFIX-0002`, … in the place of `run-0001`.
    pub fn id_prefix(self, prefix: impl Into<String>) -> Self {
        Self { id_prefix: prefix.into(), ..self }
    }

    /// Gives `tool` a fault for a stretch, counted from the first customer.
    pub fn fault(mut self, tool: &str, during: Range<Duration>, fault: Fault) -> Self {
        self.faults.push((tool.to_owned(), during, fault));
        self
    }

    /// Lets `wrap` put its wrappers around the tools, outside their latencies and faults.
    pub fn wrap(self, wrap: impl FnOnce(Toolbox) -> Toolbox + 'static) -> Self {
        Self { wrap: Box::new(wrap), ..self }
    }

    /// Lets `cast` give each run its model and its labels, in the place of one profile for all. It
    /// is told when the customer arrives, and a seed for the run.
    pub fn cast(
        self,
        cast: impl FnMut(Timestamp, u64) -> (Box<dyn Model>, Labels) + Send + Sync + 'static,
    ) -> Self {
        Self { cast: Some(Box::new(cast)), ..self }
    }

    /// Has each run's reply [checked against the bookings](CustomerRequest::guard).
    pub fn guarded(self) -> Self {
        Self { is_guarded: true, ..self }
    }

    /// Sends every event to `sink`.
    pub fn sink(self, sink: Arc<dyn Sink>) -> Self {
        Self { sink: Some(sink), ..self }
    }

    /// Runs it all, and keeps every run. It fails if a fault names no tool.
    pub fn run(self) -> Result<Batch, UnknownTool> {
        let mut traffic = self.start()?;
        let runs: Vec<_> = traffic.by_ref().collect();
        let events = runs.iter().flat_map(|run| &run.observed.events);
        Ok(Batch { signals: Signals::of(events, traffic.prices), runs, bookings: traffic.bookings })
    }

    /// Gives the runs one at a time, for traffic too long to keep.
    pub fn start(self) -> Result<Traffic, UnknownTool> {
        let mut rng = fastrand::Rng::with_seed(self.seed);
        // Forked first, so that adding a fault leaves every run's model as it was.
        let model_seeds = rng.fork();
        let bookings = MemoryBookings::shared();
        let mut tools = rooms::tools(bookings.clone()).wrap_all(|tool| {
            let typical = rooms::modelled_latency(&tool.spec().name).unwrap_or_default();
            Slow::long_tailed(tool, typical, rng.u64(..))
        });
        for (name, during, fault) in self.faults {
            let during = later(FakeClock::START, during.start)..later(FakeClock::START, during.end);
            tools =
                tools.replace(&name, |tool| Outage::new(tool, during, fault).seed(rng.u64(..)))?;
        }
        Ok(Traffic {
            numbers: 0..self.runs,
            tasks: (self.runs / self.trials.max(1)).max(1),
            next_arrival: FakeClock::START,
            every: self.every,
            profile: self.profile,
            cast: self.cast,
            id_prefix: self.id_prefix,
            model_seeds,
            agent: rooms::agent((self.wrap)(tools)),
            prices: Arc::new(PriceList::course()),
            bookings,
            is_guarded: self.is_guarded,
            sink: self.sink,
        })
    }
}

/// A simulation under way: an iterator over its runs.
pub struct Traffic {
    numbers: Range<u64>,
    tasks: u64,
    next_arrival: Timestamp,
    every: Duration,
    profile: Profile,
    cast: Option<Cast>,
    id_prefix: String,
    model_seeds: fastrand::Rng,
    agent: Agent,
    prices: Arc<PriceList>,
    bookings: Arc<MemoryBookings>,
    is_guarded: bool,
    sink: Option<Arc<dyn Sink>>,
}

impl Traffic {
    /// How many runs there are in all.
    pub fn total_runs(&self) -> u64 {
        self.numbers.end
    }
}

impl Iterator for Traffic {
    type Item = SimulatedRun;

    fn next(&mut self) -> Option<SimulatedRun> {
        let number = self.numbers.next()?;
        let arrival = self.next_arrival;
        self.next_arrival = later(arrival, self.every);

        let mut monitor = Monitor::with(Arc::new(FakeClock::at(arrival)), self.prices.clone());
        if let Some(sink) = &self.sink {
            monitor = monitor.sink(sink.clone());
        }
        let task = number % self.tasks;
        let question = customers::question(task);
        let request = CustomerRequest::read(&question);
        // Ids of one width, so that none is the beginning of another.
        let width = self.total_runs().to_string().len().max(4);
        let run = monitor
            .task(&question)
            .run_id(format!("{}-{:0width$}", self.id_prefix, number + 1))
            .task_id(format!("task-{}", task + 1));
        let run = if self.is_guarded {
            run.guard(|result, context| request.guard(result, context.run_id(), &*self.bookings))
        } else {
            run.verify(|answer, run_id| request.verify(answer, run_id, &*self.bookings))
        };
        let seed = self.model_seeds.u64(..);
        let (mut model, labels) = match &mut self.cast {
            Some(cast) => cast(arrival, seed),
            None => (Box::new(SimulatedModel::new(self.profile, seed)) as _, Labels::default()),
        };
        let mut run = run;
        for (name, value) in labels.iter() {
            run = run.label(name, value);
        }
        let observed = run.run(&self.agent, &mut model);
        Some(SimulatedRun { question, request, observed })
    }
}

/// One customer's visit.
#[derive(Debug, Clone)]
pub struct SimulatedRun {
    /// What they asked.
    pub question: String,
    /// What that means.
    pub request: CustomerRequest,
    /// The run, verified against the bookings.
    pub observed: Observed,
}

/// A finished simulation.
#[derive(Debug, Clone)]
pub struct Batch {
    /// Every run, in order of arrival.
    pub runs: Vec<SimulatedRun>,
    /// Their signals, at the course's price.
    pub signals: Signals,
    /// What they left booked.
    pub bookings: Arc<MemoryBookings>,
}

impl Batch {
    /// The log: every run's events, run by run.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.runs.iter().flat_map(|run| &run.observed.events)
    }
}

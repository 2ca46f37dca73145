//! A simulated process that can be killed. At that moment its file is copied, and nothing that it
//! does afterwards reaches the model or a tool.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, fs};

use anyhow::{Result, anyhow};
use reservo::agent::{
    Context, FnTool, Model, ModelError, Reply, Request, ScriptedModel, ToolError, Toolbox,
};
use reservo::clock::FakeClock;
use reservo::rooms::{self, Bookings, MemoryBookings};
use serde_json::json;

pub const QUESTION: &str = "Reserva Focus pro 3h para Ana";
pub const STEPS: [&str; 5] = ["turn 1", "get_quote", "turn 2", "book_room", "turn 3"];

/// What one run is given.
pub struct Process {
    pub model: PaidModel,
    pub tools: Toolbox,
    pub context: Context,
}

/// What outlives a process.
pub struct Scene {
    pub journal: String,
    bookings: Arc<MemoryBookings>,
    turns: usize,
}

pub struct Totals {
    turns: usize,
    bookings: usize,
}

impl Scene {
    /// Each step has two moments: before it, and after its work but before its reply.
    pub fn killed_at(moment: usize, run: impl Fn(Process, &Path) -> Result<()>) -> Result<Self> {
        let mut scene =
            Self { journal: String::new(), bookings: MemoryBookings::shared(), turns: 0 };
        // What the run itself ends with is lost with its process.
        scene.play("run-1", Some(moment), |process, path| run(process, path).or(Ok(())))?;
        Ok(scene)
    }

    pub fn run_again(mut self, run: impl Fn(Process, &Path) -> Result<()>) -> Result<Totals> {
        self.play("run-2", None, run)?;
        Ok(Totals { turns: self.turns, bookings: self.bookings.list()?.len() })
    }

    fn play(
        &mut self,
        run_id: &str,
        moments_left: Option<usize>,
        run: impl Fn(Process, &Path) -> Result<()>,
    ) -> Result<()> {
        let life = Life(Arc::new(Mutex::new(State { moments_left, ..State::default() })));
        let mut result = Ok(());
        lesson::with_scratch_file(|path| {
            life.with(|state| state.path = path.to_owned());
            let process = Process {
                model: PaidModel(life.clone()),
                tools: mortal(rooms::tools(self.bookings.clone()), &life),
                context: Context::new(run_id, Arc::new(FakeClock::new())),
            };
            let ran = fs::write(path, &self.journal)
                .map_err(Into::into)
                .and_then(|()| run(process, path));
            // The scratch file has another name each time.
            let name = path.display().to_string();
            result = ran.map_err(|error| anyhow!(error.to_string().replace(&name, "ana.jsonl")));
        })?;
        self.turns += life.with(|state| state.turns);
        self.journal = life.with(|state| state.file_at_death.take()).unwrap_or_default();
        result
    }
}

#[derive(Clone)]
struct Life(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    path: PathBuf,
    moments_left: Option<usize>,
    file_at_death: Option<String>,
    turns: usize,
}

impl Life {
    fn with<T>(&self, work: impl FnOnce(&mut State) -> T) -> T {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Does `work` unless the process is dead by then.
    fn step<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let survives = |state: &mut State| {
            if state.moments_left == Some(0) {
                state.file_at_death = Some(fs::read_to_string(&state.path).unwrap_or_default());
            }
            state.moments_left = state.moments_left.and_then(|left| left.checked_sub(1));
            state.file_at_death.is_none()
        };
        self.with(survives).then(work).filter(|_| self.with(survives))
    }
}

/// It goes by the history, as a real model does, and counts the turns that it bills.
pub struct PaidModel(Life);

impl Model for PaidModel {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        let mut order = json!({"room": "Focus", "tier": "pro", "hours": 3});
        let mut script = match request.messages.len() / 2 {
            0 => ScriptedModel::new().call("get_quote", order),
            1 => {
                order["member"] = json!("Ana");
                ScriptedModel::new().call("book_room", order)
            }
            _ => ScriptedModel::new().say("Reservé Focus para Ana."),
        };
        let reply = self.0.step(|| {
            self.0.with(|state| state.turns += 1);
            script.reply(request, context)
        });
        reply.unwrap_or(Err(ModelError::Permanent("killed".to_owned())))
    }
}

fn mortal(tools: Toolbox, life: &Life) -> Toolbox {
    tools.wrap_all(|tool| {
        let life = life.clone();
        FnTool::new(tool.spec().clone(), move |input, context| {
            life.step(|| tool.call(input, context)).unwrap_or(Err(ToolError::transient("killed")))
        })
    })
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:5}  {:8}", self.turns, self.bookings)
    }
}

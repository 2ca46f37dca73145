//! What every demo shares: its title, its `--help`, the next step, and a file to scribble in.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::process::exit;
use std::{env, fs, io};

/// Opens the lesson whose `main.rs` calls it: answers `--help`, or prints the title.
///
/// A demo that takes flags lists them: `lesson::begin!("--real-clock" => "Wait for real")`.
#[macro_export]
macro_rules! begin {
    ($($flag:literal => $purpose:literal),*) => {
        $crate::Lesson::begin(file!(), include_str!("README.md"), &[$(($flag, $purpose)),*])
    };
}

/// The lesson that is running.
#[must_use = "a demo ends by calling `end`"]
pub struct Lesson {
    number: &'static str,
    page: String,
    flags: Vec<String>,
}

impl Lesson {
    /// Called by [`begin!`], which knows the demo's path and page.
    #[doc(hidden)]
    pub fn begin(main_rs: &'static str, page_text: &str, known: &[(&str, &str)]) -> Self {
        end_quietly_on_a_closed_pipe();
        let folder =
            Path::new(main_rs).parent().and_then(Path::file_name).and_then(|name| name.to_str());
        let folder = folder.expect("a demo stands in its lesson's folder");
        let title = page_text.lines().next().unwrap_or_default().trim_start_matches("# ");
        let lesson = Self {
            number: &folder[..2],
            page: format!("demos/{folder}/README.md"),
            flags: env::args_os().skip(1).map(|flag| flag.to_string_lossy().into()).collect(),
        };

        if lesson.has("--help") || lesson.has("-h") {
            println!(
                "Lesson {title}\n\nPage:  {}\nUsage: cargo run --bin demo-{}",
                lesson.page, lesson.number
            );
            for (flag, purpose) in known {
                println!("       cargo run --bin demo-{} -- {flag}    {purpose}", lesson.number);
            }
            exit(0);
        }
        if let Some(stray) =
            lesson.flags.iter().find(|given| known.iter().all(|(flag, _)| flag != given))
        {
            eprintln!(
                "error: demo-{} does not take {stray:?}; --help lists what it takes",
                lesson.number
            );
            exit(2);
        }
        println!("Lesson {title}");
        lesson
    }

    /// Whether the demo was given this flag.
    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|given| given == flag)
    }

    /// Starts the next part of the story.
    pub fn part(&self, heading: &str) {
        println!("\n── {heading} ──");
    }

    /// Names the next step.
    pub fn end(self) {
        let Self { number, page, .. } = self;
        if learner_chose_spanish() {
            let page = page.replace("README.md", "README.es.md");
            println!("\nSiguiente: lee {page} y haz sus ejercicios: cargo xtask grade {number}");
        } else {
            println!("\nNext: read {page}, then do its exercises: cargo xtask grade {number}");
        }
    }
}

/// By `RESERVO_LANG`, or else by `cargo xtask lang`. Never by the locale, so that a demo prints the
/// same bytes on every machine unless it is asked not to.
fn learner_chose_spanish() -> bool {
    let saved = || {
        let here = env::current_dir().ok()?;
        here.ancestors().find_map(|folder| fs::read_to_string(folder.join(".reservo/lang")).ok())
    };
    let chosen = env::var("RESERVO_LANG").ok().filter(|tag| !tag.is_empty()).or_else(saved);
    chosen.is_some_and(|tag| tag.trim().to_lowercase().starts_with("es"))
}

/// Lends `write` the path of an empty temporary file, removes the file, and returns what it held.
///
/// Print afterwards, not inside `write`: a closed pipe ends the demo at once, and would leave the file.
pub fn with_scratch_file(write: impl FnOnce(&Path)) -> io::Result<String> {
    let random = RandomState::new().hash_one(std::process::id());
    let path = env::temp_dir().join(format!("reservo-demo-{random:016x}.jsonl"));
    fs::File::create_new(&path).map_err(|error| {
        let cure = "point TMPDIR (TMP on Windows) at a folder that you can write in";
        io::Error::other(format!("cannot create {}: {error}; {cure}", path.display()))
    })?;
    write(&path);
    let text = fs::read_to_string(&path);
    fs::remove_file(&path)?;
    text
}

/// `println!` panics when its reader has left, and `demo-05 | head` is a fair thing to type.
fn end_quietly_on_a_closed_pipe() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| match panic.payload_as_str() {
        Some(message) if message.starts_with("failed printing to stdout") => exit(0),
        _ => report(panic),
    }));
}

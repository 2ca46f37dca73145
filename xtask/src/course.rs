//! Where things are. The folders are the only list of lessons and exercises.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::language::{Language, t};
use crate::{files, git};

/// A clone of the course. Every path that it hands out is relative to `root` and uses `/`.
pub struct Course {
    pub root: PathBuf,
    pub lessons: Vec<Lesson>,
    pub exercises: Vec<Exercise>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lesson {
    /// Such as `05-cost-and-latency`.
    pub folder: String,
}

/// An exercise exists when its check does: the learner's own file may have been deleted.
#[derive(Clone, PartialEq, Eq)]
pub struct Exercise {
    pub lesson: Lesson,
    /// Such as `05a_run_b`.
    pub stem: String,
}

/// The root of the course around the current folder. It is looked up, not compiled in, because
/// clones that share a target folder also share this binary.
pub fn find_root() -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    let is_root = |folder: &&Path| folder.join("exercises/harness").is_dir();
    here.ancestors().find(is_root).map(Path::to_owned)
}

impl Course {
    pub fn at(root: Option<PathBuf>) -> Result<Self> {
        Self::open(&root.with_context(|| {
            t!(
                "this folder is not inside the course; change to your clone of it",
                "esta carpeta no está dentro del curso; entra en tu clon"
            )
        })?)
    }

    pub fn open(root: &Path) -> Result<Self> {
        let mut lessons = Vec::new();
        for top in ["demos", "exercises"] {
            let names = files::list_dir(&root.join(top))?.into_iter();
            let folders = names.filter(|name| root.join(top).join(name).is_dir());
            lessons.extend(folders.filter_map(Lesson::from_folder));
        }
        lessons.sort();
        lessons.dedup();

        let mut exercises = Vec::new();
        for lesson in &lessons {
            let names = files::list_dir(&root.join(lesson.checks()))?;
            exercises
                .extend(names.iter().filter_map(|name| Exercise::from_file_name(lesson, name)));
        }
        Ok(Self { root: root.to_owned(), lessons, exercises })
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    pub fn has(&self, relative: &str) -> bool {
        self.path(relative).exists()
    }

    /// A text file of the course, with LF line ends.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or a merge has left conflict markers in it.
    pub fn read(&self, relative: &str) -> Result<String> {
        let text = files::read_text(&self.path(relative))?;
        if let Some(line) = git::conflict_marker_line(&text) {
            bail!(t!(
                "{relative} has git conflict markers, from line {line}; `cargo xtask update` finishes the merge",
                "{relative} tiene marcas de conflicto de git, desde la línea {line}; `cargo xtask update` termina la fusión"
            ));
        }
        Ok(text)
    }

    /// A path that opens from the folder where the command was typed.
    pub fn display_path(&self, relative: &str) -> String {
        let (path, here) = (self.path(relative), std::env::current_dir().unwrap_or_default());
        path.strip_prefix(here).unwrap_or(&path).display().to_string()
    }

    /// Whether `bytes` are the exercise's starter, whatever an editor did to the line ends.
    pub fn is_starter(&self, exercise: &Exercise, bytes: &[u8]) -> bool {
        let (starter, text) = (self.read(&exercise.pristine()), str::from_utf8(bytes));
        matches!((starter, text), (Ok(starter), Ok(text)) if starter == files::normalize(text))
    }

    /// Fails in an edition for students.
    pub fn require_solutions(&self) -> Result<()> {
        if !self.has("solutions") {
            bail!(t!(
                "this edition of the course has no solutions; your instructor's clone has them",
                "esta edición del curso no incluye las soluciones; están en el clon de tu docente"
            ));
        }
        Ok(())
    }

    pub fn require_exercises(&self) -> Result<()> {
        if self.exercises.is_empty() {
            bail!(t!("this course has no exercises yet", "este curso aún no tiene ejercicios"));
        }
        Ok(())
    }

    pub fn exercises_of<'a>(&'a self, lesson: &'a Lesson) -> impl Iterator<Item = &'a Exercise> {
        self.exercises.iter().filter(move |e| e.lesson == *lesson)
    }

    /// The exercises that `ids` name, in the course's order; all of them when there is no id.
    pub fn select(&self, ids: &[String]) -> Result<Vec<&Exercise>> {
        if let Some(id) = ids.iter().find(|id| !self.exercises.iter().any(|e| e.is_named(id))) {
            bail!(self.unknown(id));
        }
        let wanted = |e: &&Exercise| ids.is_empty() || ids.iter().any(|id| e.is_named(id));
        Ok(self.exercises.iter().filter(wanted).collect())
    }

    /// The lessons that `ids` name, directly or through an exercise; all when there is no id.
    pub fn select_lessons(&self, ids: &[String]) -> Result<Vec<&Lesson>> {
        let names = |lesson: &Lesson, id: &str| {
            lesson.is_named(id) || self.exercises_of(lesson).any(|e| e.is_named(id))
        };
        if let Some(id) = ids.iter().find(|id| !self.lessons.iter().any(|lesson| names(lesson, id)))
        {
            bail!(self.unknown(id));
        }
        let wanted = |lesson: &&Lesson| ids.is_empty() || ids.iter().any(|id| names(lesson, id));
        Ok(self.lessons.iter().filter(wanted).collect())
    }

    fn unknown(&self, id: &str) -> String {
        let typed = normalize_id(id);
        let spellings = self
            .exercises
            .iter()
            .flat_map(|e| [e.id(), e.name(), &e.stem, e.lesson.number(), e.lesson.name()]);
        let id = crate::terminal::escape_controls(id);
        match nearest(&typed, spellings) {
            Some(nearest) => t!(
                "no lesson or exercise is called `{id}`; the nearest is `{nearest}`, and `cargo xtask list` shows them all",
                "ninguna lección ni ejercicio se llama `{id}`; lo más parecido es `{nearest}`, y `cargo xtask list` los muestra todos"
            ),
            None => t!(
                "no exercise is called `{id}`: this course has none yet",
                "ningún ejercicio se llama `{id}`: este curso aún no tiene ninguno"
            ),
        }
    }

    /// The lesson's page in the learner's language, or in English where it has no translation.
    pub fn page_for_learner(&self, lesson: &Lesson) -> String {
        Some(lesson.page(Language::current()))
            .filter(|page| self.has(page))
            .unwrap_or_else(|| lesson.page(Language::English))
    }

    /// The first heading of the lesson's page, such as `05 · Cost and latency`.
    pub fn title(&self, lesson: &Lesson) -> String {
        let page = self.read(&self.page_for_learner(lesson));
        let heading = page.as_deref().ok().and_then(heading);
        heading.unwrap_or(&lesson.folder).to_owned()
    }
}

/// The first top-level heading of a page.
pub fn heading(page: &str) -> Option<&str> {
    page.lines().find_map(|line| line.strip_prefix("# "))
}

impl Lesson {
    fn from_folder(folder: String) -> Option<Self> {
        matches!(folder.as_bytes(), [b'0'..=b'9', b'0'..=b'9', b'-', name @ ..] if is_name(name, b'-'))
            .then_some(Self { folder })
    }

    pub fn number(&self) -> &str {
        &self.folder[..2]
    }

    fn name(&self) -> &str {
        &self.folder[3..]
    }

    fn is_named(&self, id: &str) -> bool {
        let id = normalize_id(id);
        [self.number(), self.name(), &self.folder]
            .iter()
            .any(|spelling| normalize_id(spelling) == id)
    }

    pub fn demo(&self) -> String {
        format!("demos/{}/main.rs", self.folder)
    }

    pub fn output(&self) -> String {
        format!("demos/{}/output.snap", self.folder)
    }

    pub fn page(&self, language: Language) -> String {
        format!("demos/{}/README{}", self.folder, language.page_suffix())
    }

    pub fn hints(&self) -> String {
        format!("exercises/{}/hints.toml", self.folder)
    }

    pub fn wrong_answers(&self) -> String {
        format!("solutions/{}/wrong.toml", self.folder)
    }

    pub fn checks(&self) -> String {
        format!("exercises/{}/checks", self.folder)
    }
}

impl Exercise {
    /// `None` unless the name is like `05a_run_b.rs` and carries the lesson's number.
    pub fn from_file_name(lesson: &Lesson, file_name: &str) -> Option<Self> {
        let stem = file_name.strip_suffix(".rs")?;
        let rest = stem.strip_prefix(lesson.number())?.as_bytes();
        matches!(rest, [b'a'..=b'z', b'_', name @ ..] if is_name(name, b'_'))
            .then(|| Self { lesson: lesson.clone(), stem: stem.to_owned() })
    }

    pub fn id(&self) -> &str {
        &self.stem[..3]
    }

    pub fn name(&self) -> &str {
        &self.stem[4..]
    }

    fn is_named(&self, id: &str) -> bool {
        let typed = normalize_id(id);
        let own = [self.id(), self.name(), &self.stem];
        own.iter().any(|spelling| normalize_id(spelling) == typed) || self.lesson.is_named(id)
    }

    /// The learner's file.
    pub fn path(&self) -> String {
        format!("exercises/{}/{}.rs", self.lesson.folder, self.stem)
    }

    pub fn solution(&self) -> String {
        format!("solutions/{}/{}.rs", self.lesson.folder, self.stem)
    }

    pub fn check(&self) -> String {
        format!("{}/{}.rs", self.lesson.checks(), self.stem)
    }

    pub fn snapshot(&self) -> String {
        format!("{}/{}.snap", self.lesson.checks(), self.stem)
    }

    /// The starter as its author left it.
    pub fn pristine(&self) -> String {
        format!("exercises/generated/starters/{}.rs", self.stem)
    }

    /// The root of the binary that cargo, and so an editor, sees.
    pub fn entry(&self) -> String {
        format!("exercises/generated/bins/{}.rs", self.stem)
    }
}

fn is_name(name: &[u8], separator: u8) -> bool {
    let allowed = |&b: &u8| b.is_ascii_lowercase() || b.is_ascii_digit() || b == separator;
    !name.is_empty() && name.iter().all(allowed)
}

/// One spelling for all that a learner may type or tab-complete: `5A`, `run-b`, `exercises/05-x/`.
fn normalize_id(id: &str) -> String {
    let last = id.rsplit(['/', '\\']).find(|part| !part.is_empty());
    let id = last.unwrap_or(id).to_lowercase().replace('-', "_");
    let id = id.strip_suffix(".rs").unwrap_or(&id);
    match id.bytes().take_while(u8::is_ascii_digit).count() {
        1 => format!("0{id}"),
        _ => id.to_owned(),
    }
}

/// The candidate most like `typed`; the first of them on a tie.
pub fn nearest<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |candidate: &str| 1.0 - similar::TextDiff::from_chars(typed, candidate).ratio();
    candidates.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

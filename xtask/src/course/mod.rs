//! Where things are. The folders are the only list of lessons and exercises.

mod lesson;
pub mod work;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::language::{Language, t};
use crate::{files, git};
use lesson::normalize_id;
pub use lesson::{Exercise, Kind, Lesson, PROJECT};
use work::Work;

/// A clone of the course. Every path that it hands out is relative to `root` and uses `/`.
pub struct Course {
    pub root: PathBuf,
    pub lessons: Vec<Lesson>,
    pub exercises: Vec<Exercise>,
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
        for lesson in lessons.iter_mut().filter(|lesson| lesson.kind != Kind::Exercise) {
            let path = root.join(lesson.about_file());
            let about = toml::from_str(&files::read_text(&path)?);
            lesson.about = about.with_context(|| files::cannot_read(&path))?;
        }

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

    /// The exercise as the learner has it now.
    pub fn work(&self, exercise: &Exercise) -> Work {
        Work::read(&self.root, exercise, &exercise.path())
    }

    /// The exercise as it is handed out.
    ///
    /// # Errors
    ///
    /// If its pristine copy is missing.
    pub fn starter(&self, exercise: &Exercise) -> Result<Work> {
        let (id, starter) = (exercise.id(), Work::read(&self.root, exercise, &exercise.pristine()));
        if starter.is_empty() {
            bail!(t!(
                "{id} has no pristine starter, which `cargo xtask sync` writes; as a learner, restore exercises/generated/ with git",
                "falta la copia original de {id}, que se genera con `cargo xtask sync`; si sigues el curso, restaura exercises/generated/ con git"
            ));
        }
        Ok(starter.normalized())
    }

    /// Whether `work` is the exercise's starter, whatever an editor did to the line ends.
    pub fn is_starter(&self, exercise: &Exercise, work: &Work) -> bool {
        self.starter(exercise).is_ok_and(|starter| starter == work.normalized())
    }

    /// The project's stages, in order.
    pub fn stages(&self) -> impl Iterator<Item = &Exercise> {
        self.exercises.iter().filter(|exercise| exercise.kind() == Kind::Stage)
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

    /// The page `{stem}.md` in the learner's language, or in English where it has no translation.
    pub fn translated(&self, stem: &str) -> String {
        self.page_in(&format!("{stem}.md"), Language::current())
    }

    /// An English page's translation, or the page itself where it has none.
    pub fn page_in(&self, page: &str, language: Language) -> String {
        let translation = format!("{}{}", page.trim_end_matches(".md"), language.page_suffix());
        if self.has(&translation) { translation } else { page.to_owned() }
    }

    pub fn page_for_learner(&self, lesson: &Lesson) -> String {
        self.page_in(&lesson.page(Language::English), Language::current())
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

/// The candidate most like `typed`; the first of them on a tie.
pub fn nearest<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |candidate: &str| 1.0 - similar::TextDiff::from_chars(typed, candidate).ratio();
    candidates.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

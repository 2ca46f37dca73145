//! `cargo xtask student`: an edition of the course without its solutions.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::course::Course;
use crate::language::t;
use crate::terminal::say;
use crate::{files, markdown};

/// What goes in is listed, not what stays out, so that an instructor's notes, keys and gradebooks
/// at the root are never handed to a class.
const FOLDERS: [&str; 8] =
    ["demos", "exercises", "shared", "xtask", "docs", ".vscode", ".zed", ".helix"];
const FILES: [&str; 11] = [
    "Cargo.toml",
    "Cargo.lock",
    "README.md",
    "README.es.md",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    ".cargo/config.toml",
    ".clippy.toml",
    ".gitattributes",
    ".gitignore",
    ".rustfmt.toml",
];

pub fn run(course: &Course, folder: &Path) -> Result<()> {
    let shown = folder.display();
    ensure!(
        !folder.is_file() && files::names_in(folder)?.is_empty(),
        t!(
            "{shown} already holds something; name a new or empty folder",
            "{shown} ya contiene algo; indica una carpeta nueva o vacía"
        )
    );
    write_edition(course, folder)?;
    say!(
        "{}",
        t!(
            "Wrote {shown}, with {} exercises and no solutions. Make it a repository, and hand it to your class.",
            "Se escribió {shown}, con {} ejercicios y sin soluciones. Conviértela en un repositorio y compártela con tu clase.",
            course.exercises.len()
        )
    );
    Ok(())
}

pub fn write_edition(course: &Course, folder: &Path) -> Result<()> {
    // Read first, so that a course with a starter missing leaves no half of an edition.
    let starters = course.exercises.iter().map(|exercise| {
        let starter = course.read(&exercise.pristine());
        let starter = starter.with_context(|| {
            t!(
                "a pristine starter is missing, which `cargo xtask sync` writes",
                "falta una copia original, que se genera con `cargo xtask sync`"
            )
        })?;
        Ok((exercise.path(), starter))
    });
    let starters: Vec<(String, String)> = starters.collect::<Result<_>>()?;

    let mut paths: Vec<String> = FILES.map(str::to_owned).into();
    paths.retain(|path| course.has(path));
    for top in FOLDERS {
        paths.extend(files::walk(&course.root, top)?);
    }
    for path in paths.iter().filter(|path| belongs(course, path)) {
        let copy = folder.join(path);
        match path.as_str() {
            "Cargo.toml" => files::write(&copy, manifest(&course.read(path)?))?,
            "Cargo.lock" => files::write(&copy, lock_file(&course.read(path)?))?,
            _ if path.ends_with(".md") => files::write(&copy, page(path, &course.read(path)?))?,
            _ => {
                fs::create_dir_all(copy.parent().unwrap_or(folder))
                    .and_then(|()| fs::copy(course.path(path), &copy))
                    .with_context(|| files::cannot_write(&copy))?;
            }
        }
    }
    for (path, starter) in starters {
        files::write(&folder.join(path), starter)?;
    }
    let workflow = include_str!("../assets/grade.yml");
    files::write(&folder.join(".github/workflows/grade.yml"), workflow)
}

/// Not build output, a run's leftovers, or a copy of solved work lying beside an exercise.
fn belongs(course: &Course, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_leftover = [".snap.new", ".pending-snap", ".swp", ".orig", ".bak", "~"]
        .iter()
        .any(|ending| name.ends_with(ending))
        || ["RUN_LOG.jsonl", ".env"].contains(&name)
        || name.starts_with("reservo.db");
    let beside_exercises = course.lessons.iter().any(|lesson| {
        path == format!("exercises/{}/{name}", lesson.folder) && path != lesson.hints()
    });
    !is_leftover && !beside_exercises && !path.contains("/target/")
}

fn manifest(text: &str) -> String {
    let spellings = ["\"solutions\", ", "\"solutions\",", "\"solutions\""];
    spellings.iter().fold(text.to_owned(), |text, member| text.replace(member, ""))
}

/// Without the solutions' package, so that the first build leaves the file as it is.
fn lock_file(text: &str) -> String {
    let packages = text.trim_end().split("\n\n");
    let kept: Vec<&str> =
        packages.filter(|p| !p.contains("name = \"reservo-solutions\"")).collect();
    kept.join("\n\n") + "\n"
}

/// A link to something that the edition lacks becomes its text.
fn page(path: &str, text: &str) -> String {
    markdown::rewrite_links(text, |link| {
        let (destination, _) = link.destination(path)?;
        let top = destination.split('/').next()?;
        let is_included = FOLDERS.contains(&top) || FILES.contains(&destination.as_str());
        (!is_included).then(|| link.text.to_owned())
    })
}

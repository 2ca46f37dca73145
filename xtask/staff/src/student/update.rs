//! Brings an edition that was handed out up to date. Whatever it replaces or removes is kept.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use xtask::course::Course;
use xtask::files::{self, Backup};
use xtask::git::Git;
use xtask::language::t;
use xtask::task;
use xtask::terminal::{escape_controls, say};

use super::edition::{Edition, is_handed_out};

/// A file that the course no longer has would still be compiled in these.
const CODE_FOLDERS: [&str; 4] = ["demos", "exercises", "shared", "xtask"];

pub fn run(course: &Course, old: &Course) -> Result<()> {
    let mut new = Edition::of(course)?;
    let held_back = hold_back_private_cases(course, &mut new)?;
    keep_work(old, &mut new);

    let mut stale = Vec::new();
    for top in CODE_FOLDERS {
        stale.extend(files::walk(&old.root, top)?);
    }
    stale.retain(|path| is_handed_out(old, path) && !new.files.contains_key(path));
    new.files.retain(|path, content| fs::read(old.path(path)).ok().as_ref() != Some(content));

    // Everything is saved before anything is changed.
    let backup = Backup::new(&old.root);
    let replaced = new.files.keys().filter(|path| old.has(path));
    let kept: Vec<String> =
        replaced.chain(&stale).map(|p| backup.save(p)).collect::<Result<_>>()?;
    new.write(&old.root)?;
    stale.iter().try_for_each(|path| remove(&old.path(path)))?;

    let (shown, written, removed) = (old.root.display(), new.files.len(), stale.len());
    say!(
        "{}",
        t!(
            "Updated {shown}. Files written: {written}. Removed: {removed}.",
            "Se actualizó {shown}. Archivos escritos: {written}. Eliminados: {removed}."
        )
    );
    if !kept.is_empty() {
        let folder = old.path(&backup.folder);
        say!(
            "{}",
            t!("The old files are kept in {}", "Los anteriores quedan en {}", folder.display())
        );
    }
    for path in held_back.iter().map(|path| escape_controls(path)) {
        say!(
            "{}",
            t!(
                "Your changes to {path} were left out, as they may be private cases.",
                "Tus cambios en {path} quedaron fuera, porque pueden ser casos privados."
            )
        );
    }
    say!(
        "{}",
        t!(
            "Look through the edition's checks for private cases, then commit and push it. Students run `cargo xtask update`.",
            "Revisa que las comprobaciones de la edición no tengan casos privados; luego haz commit y push. Tus estudiantes ejecutan `cargo xtask update`."
        )
    );
    Ok(())
}

/// An instructor adds private cases after handing out the edition, so checks that differ from the
/// course as it was fetched go out as they were fetched. Gives their paths.
fn hold_back_private_cases(course: &Course, edition: &mut Edition) -> Result<Vec<String>> {
    let Some(git) = Git::open(&course.root) else {
        return Ok(Vec::new());
    };
    let fetched = git.run(&["merge-base", "HEAD", "@{upstream}"]).unwrap_or_else(|_| "HEAD".into());
    let mut changed = git.paths(&["diff", "--name-only", "--diff-filter=M", "-z", &fetched])?;
    changed.retain(|path| course.lessons.iter().any(|lesson| path.starts_with(&lesson.checks())));
    for path in &changed {
        let original =
            git.file_at(&fetched, path).with_context(|| files::cannot_read(path.as_ref()))?;
        edition.files.insert(path.clone(), original);
    }
    Ok(changed)
}

/// Somebody may have worked in the edition itself.
fn keep_work(old: &Course, new: &mut Edition) {
    for exercise in &old.exercises {
        let (path, work) = (exercise.path(), old.work(exercise));
        if work.is_empty() || old.is_starter(exercise, &work) {
            continue;
        }
        let starter = new.files.remove(&path);
        new.files.retain(|file, _| !file.starts_with(&path));
        if let (Some(starter), Ok(work), Ok(old)) =
            (starter, old.read(&path), old.read(&exercise.pristine()))
        {
            new.files.insert(
                path,
                task::refresh(&work, &old, &String::from_utf8_lossy(&starter)).into(),
            );
        }
    }
}

/// Removes the folders that this leaves empty too, since a lesson exists while its folder does.
fn remove(file: &Path) -> Result<()> {
    files::remove(file)?;
    for folder in file.ancestors().skip(1) {
        if fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(())
}

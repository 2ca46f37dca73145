//! `cargo xtask student`: writes an edition of the course without its solutions, or updates one.

pub mod edition;
mod update;

use std::path::Path;

use anyhow::{Result, ensure};
use xtask::course::Course;
use xtask::files;
use xtask::language::t;
use xtask::terminal::say;

use edition::Edition;

pub fn run(course: &Course, folder: &Path) -> Result<()> {
    if is_edition(course, folder) {
        return update::run(course, &Course::open(folder)?);
    }
    let shown = folder.display();
    ensure!(
        !folder.is_file() && files::list_dir(folder)?.is_empty(),
        t!(
            "{shown} already holds something; name a new or empty folder, or an edition to update",
            "{shown} ya contiene algo; indica una carpeta nueva o vacía, o una edición que actualizar"
        )
    );
    Edition::of(course)?.write(folder)?;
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

fn is_edition(course: &Course, folder: &Path) -> bool {
    folder.join("exercises/generated/starters").is_dir()
        && !folder.join("solutions").exists()
        && folder.canonicalize().ok() != course.root.canonicalize().ok()
}

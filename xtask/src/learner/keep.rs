//! `cargo xtask keep`: the learner's desk as a crate of its own, which needs nothing of the clone.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::course::{Course, PROJECT};
use crate::files;
use crate::language::t;
use crate::report::text;
use crate::terminal::say;

pub fn run(course: &Course, folder: &Path) -> Result<()> {
    let shown = folder.display();
    ensure!(
        !folder.is_file() && files::list_dir(folder)?.is_empty(),
        t!(
            "{shown} already holds something; name a new or empty folder",
            "{shown} ya contiene algo; indica una carpeta nueva o vacía"
        )
    );
    let manifest =
        manifest(&course.read(&format!("{PROJECT}/Cargo.toml"))?, &course.read("Cargo.toml")?)?;

    let mut paths = files::walk(&course.root, PROJECT)?;
    // The libraries come along, as they are in no registry. Their tests read the course's pages.
    paths.extend(
        files::walk(&course.root, "shared")?.into_iter().filter(|p| !p.contains("/tests/")),
    );
    // The course's lock file comes last, to replace the project's: it pins the libraries' crates too.
    paths.extend(["LICENSE-APACHE", "LICENSE-MIT", "Cargo.lock"].map(str::to_owned));
    for path in &paths {
        let copy = path.strip_prefix(PROJECT).map_or(path.as_str(), |rest| &rest[1..]);
        files::write(&folder.join(copy), files::read(&course.path(path))?)?;
    }
    files::write(&folder.join("Cargo.toml"), manifest)?;
    files::write(&folder.join(".gitignore"), "/target/\n")?;

    say!(
        "{}",
        t!(
            "Wrote your desk to {shown}, with the billing server and the libraries.",
            "Tu mesa de renovaciones quedó en {shown}, con el servidor de cobros y las bibliotecas."
        )
    );
    text::print_step(&t!("Run", "Ejecuta"), &format!("cd {shown} && cargo run -- good-day"));
    text::print_step(
        &t!("Then read", "Luego lee"),
        &course.display_path(&course.translated("docs/next")),
    );
    Ok(())
}

/// The project's manifest, with the tables that the libraries inherit from the course's.
fn manifest(project: &str, course: &str) -> Result<String> {
    let tables = course.find("[workspace.package]").zip(course.find("[profile.dev]"));
    let tables = tables.and_then(|(start, end)| course.get(start..end));
    let tables = tables.context("Cargo.toml is not the course's; restore it with git")?;
    let lines = project.lines().filter(|line| !line.starts_with('#') && *line != "[workspace]");
    let own = lines.collect::<Vec<_>>().join("\n").replace("../../shared/", "shared/");
    Ok(format!("{own}\n[workspace]\nmembers = [\"shared/*\"]\n\n{}\n", tables.trim_end()))
}

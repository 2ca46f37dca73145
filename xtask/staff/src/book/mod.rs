//! `cargo xtask book`: the pages of the repository as an mdBook site, once in each language.

mod contents;
mod links;

use std::process::Command;

use anyhow::{Result, bail, ensure};

use crate::problems::Problems;
use contents::Contents;
use xtask::course::Course;
use xtask::files;
use xtask::language::Language;
use xtask::process::{self, Capture};

const SITE: &str = "target/book";
const SOURCE: &str = "target/book-source";

/// Whether every link of the site leads somewhere.
pub fn run(course: &Course) -> Result<bool> {
    require_mdbook()?;
    let problems = &mut Problems::default();
    let contents = Contents::gather(course, problems)?;
    files::remove_dir(&course.path(SOURCE))?;
    files::remove_dir(&course.path(SITE))?;

    for language in Language::ALL {
        let code = language.code();
        let source = course.path(SOURCE).join(code);
        contents.write_edition(language, &source.join("src"))?;
        files::write(&source.join("book.toml"), settings(language))?;
        files::write(&source.join("reservo.js"), include_str!("../../assets/book/reservo.js"))?;
        files::write(&source.join("reservo.css"), include_str!("../../assets/book/reservo.css"))?;

        let mut mdbook = Command::new("mdbook");
        mdbook.arg("build").arg(&source).env("MDBOOK_LOG", "warn");
        mdbook.arg("--dest-dir").arg(course.path(SITE).join(code));
        let built = process::run_tool(mdbook, Capture::Nothing)?;
        ensure!(
            built.succeeded(),
            "mdbook could not build {SOURCE}/{code}; the book needs mdbook 0.5"
        );
    }
    let index = format!("{SITE}/index.html");
    files::write(&course.path(&index), include_str!("../../assets/book/index.html"))?;

    links::check(course, SITE, problems)?;
    let index = course.display_path(&index);
    Ok(problems.report(&format!("Built the book, and its links hold. Open {index}")))
}

fn require_mdbook() -> Result<()> {
    let mut mdbook = Command::new("mdbook");
    mdbook.arg("--version");
    match process::run_tool(mdbook, Capture::Both) {
        Err(error) if process::is_not_installed(&error) => {
            bail!(
                "the book is built by mdbook, which is not on your PATH; get it with: cargo install mdbook --locked"
            )
        }
        result => result.map(drop),
    }
}

fn settings(language: Language) -> String {
    let template = include_str!("../../assets/book/book.toml");
    template.replace("LANGUAGE", language.code())
}

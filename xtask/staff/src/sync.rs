//! `cargo xtask sync`: writes every file that follows from the lessons' folders.

use std::fs;

use anyhow::{Context, Result};

use xtask::course::{Course, Exercise};
use xtask::files;
use xtask::terminal::say;

const LIST_START: &str = "bin = [ # Written by `cargo xtask sync`.";
const LIST_ITEM: &str = "  { name = ";
const LIST_END: &str = "] # End of the written list.";

/// A file and the content that it should have.
pub struct Generated {
    pub path: String,
    pub content: String,
}

impl Generated {
    pub fn is_current(&self, course: &Course) -> bool {
        course.read(&self.path).is_ok_and(|now| now == self.content)
    }
}

/// `renew` names the exercises whose files are to become the new pristine starters. No other
/// pristine copy is replaced, since the file beside it may be a learner's work.
pub fn run(course: &Course, renew: &[String]) -> Result<()> {
    let renew = match renew {
        [] => Vec::new(),
        ids => course.select(ids)?,
    };
    for file in generated(course)? {
        if !file.is_current(course) {
            files::write(&course.path(&file.path), &file.content)?;
            say!("wrote {}", file.path);
        }
    }
    for exercise in &course.exercises {
        copy_starter(course, exercise, renew.contains(&exercise))?;
    }
    for path in orphans(course)? {
        if path.contains("/starters/") {
            files::back_up(&course.root, &path)?;
        }
        fs::remove_file(course.path(&path)).with_context(|| format!("cannot remove {path}"))?;
        say!("removed {path}");
    }
    Ok(())
}

fn copy_starter(course: &Course, exercise: &Exercise, renew: bool) -> Result<()> {
    let (path, pristine, id) = (exercise.path(), exercise.pristine(), exercise.id());
    if !course.has(&path) {
        say!("{path} is missing");
        return Ok(());
    }
    let starter = course.read(&path)?;
    if course.has(&pristine) {
        if course.read(&pristine)? == starter {
            return Ok(());
        }
        if !renew {
            say!("{path} has changed; if it is the new starter: cargo xtask sync --starters {id}");
            return Ok(());
        }
        files::back_up(&course.root, &pristine)?;
    }
    files::write(&course.path(&pristine), starter)?;
    say!("wrote {pristine}");
    Ok(())
}

/// Everything that `sync` writes, except the pristine starters.
pub fn generated(course: &Course) -> Result<Vec<Generated>> {
    let demos = course.lessons.iter().filter(|l| course.has(&l.demo()));
    let demos = demos.map(|l| (format!("demo-{}", l.number()), l.demo()));
    let exercises = course.exercises.iter();
    let exercises = exercises.map(|e| (format!("exercise-{}", e.id()), e.entry()));
    let mut all =
        vec![manifest(course, "demos/", demos)?, manifest(course, "exercises/", exercises)?];
    all.extend(course.exercises.iter().map(entry));
    // An edition for students has no solutions.
    if course.has("solutions") {
        all.push(solution_tests(course));
    }
    Ok(all)
}

/// Generated files whose exercise is gone.
pub fn orphans(course: &Course) -> Result<Vec<String>> {
    let mut found = files::walk(&course.root, "exercises/generated/bins")?;
    found.extend(files::walk(&course.root, "exercises/generated/starters")?);
    let owned = |path: &String| {
        let owns = |e: &Exercise| e.entry() == *path || e.pristine() == *path;
        course.exercises.iter().any(owns)
    };
    found.retain(|path| path.ends_with(".rs") && !owned(path));
    Ok(found)
}

/// The package's manifest with a fresh list of binaries on top. The old list goes line by line,
/// which also mends one that a merge has shuffled or doubled.
fn manifest(
    course: &Course,
    package: &str,
    bins: impl Iterator<Item = (String, String)>,
) -> Result<Generated> {
    let path = format!("{package}Cargo.toml");
    let old = course.read(&path)?;
    let listed = |line: &str| line == LIST_START || line == LIST_END || line.starts_with(LIST_ITEM);
    let rest: Vec<&str> = old.lines().filter(|line| !listed(line)).collect();

    let mut content = format!("{LIST_START}\n");
    for (name, source) in bins {
        let source = source.trim_start_matches(package);
        content +=
            &format!("{LIST_ITEM}\"{name}\", path = \"{source}\", test = false, doc = false }},\n");
    }
    content += &format!("{LIST_END}\n\n{}\n", rest.join("\n").trim());
    Ok(Generated { path, content })
}

fn entry(exercise: &Exercise) -> Generated {
    let Exercise { lesson, stem } = exercise;
    let folder = &lesson.folder;
    Generated {
        path: exercise.entry(),
        content: format!(
            r#"//! Written by `cargo xtask sync`.

#[path = "../../{folder}/checks/{stem}.rs"]
mod check;
#[allow(dead_code, unreachable_code, reason = "unfinished on purpose")]
#[allow(unused_imports, unused_mut, unused_variables, reason = "likewise")]
#[allow(clippy::todo, clippy::diverging_sub_expression, reason = "likewise")]
#[allow(clippy::ptr_arg, reason = "an empty body does not show the need")]
#[allow(clippy::dbg_macro, reason = "a learner may print")]
#[path = "../../{folder}/{stem}.rs"]
mod exercise;

fn main() -> std::process::ExitCode {{
    harness::main(check::cases)
}}
"#
        ),
    }
}

fn solution_tests(course: &Course) -> Generated {
    let mut content = String::from("// Written by `cargo xtask sync`.\n");
    for exercise in course.exercises.iter().filter(|e| course.has(&e.solution())) {
        content += &format!(
            "exercise!(exercise_{}, \"{}\", \"{}\", \"../../{}\", \"../../{}\");\n",
            exercise.id(),
            exercise.lesson.folder,
            exercise.stem,
            exercise.solution(),
            exercise.check(),
        );
    }
    Generated { path: "solutions/tests/exercises.in".into(), content }
}

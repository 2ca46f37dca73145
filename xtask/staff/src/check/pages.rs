//! Ties the blocks on a page to compiled code and to snapshots, so that a page cannot drift.

use anyhow::Result;

use crate::markdown::{self, Block};
use crate::problems::Problems;
use xtask::course::{Course, Exercise, Lesson};
use xtask::files;
use xtask::grader::snapshot;
use xtask::language::Language;

/// Every block of the lesson's pages, in each language, apart from shell commands.
pub fn check_lesson(course: &Course, lesson: &Lesson, problems: &mut Problems) -> Result<()> {
    let pages = Language::ALL.map(|language| lesson.page(language));
    for path in pages.iter().filter(|path| course.has(path)) {
        let page = course.read(path)?;
        let title = format!("# {} · ", lesson.number());
        if !page.starts_with(&title) {
            problems.add(path, format!("its first line must be `{title}Title`"));
        }
        for exercise in course.exercises_of(lesson).filter(|e| !page.contains(e.id())) {
            problems.add(path, format!("it never mentions exercise {}", exercise.id()));
        }
        let blocks = markdown::blocks(&page);
        for exercise in course.exercises_of(lesson) {
            check_first_case(course, exercise, path, &blocks, problems);
        }
        for block in blocks {
            let source = match (&block.from, block.language.as_str()) {
                (Some(from), _) => from.clone(),
                (None, "rust") => lesson.demo(),
                (None, "text") => lesson.output(),
                (None, "sh") => continue,
                (None, _) => {
                    let hint = "mark this block `rust`, `text` or `sh`, or put `<!-- from: path -->` above it";
                    problems.add(&format!("{path}:{}", block.line), hint);
                    continue;
                }
            };
            check_block(course, path, &block, &source, problems);
        }
    }
    Ok(())
}

/// The blocks of the README and the manual that name a source.
pub fn check_manual(course: &Course, problems: &mut Problems) -> Result<()> {
    let mut paths = files::list_dir(&course.root)?;
    paths.extend(files::walk(&course.root, "docs")?);
    for path in paths.iter().filter(|path| path.ends_with(".md")) {
        for block in markdown::blocks(&course.read(path)?) {
            if let Some(source) = &block.from {
                check_block(course, path, &block, source, problems);
            }
        }
    }
    Ok(())
}

/// An exercise's documented output is all that its first case prints.
fn check_first_case(
    course: &Course,
    exercise: &Exercise,
    page: &str,
    blocks: &[Block],
    problems: &mut Problems,
) {
    // A snapshot that cannot be read is reported elsewhere.
    let Ok(cases) = snapshot::cases(course, exercise) else { return };
    let (id, source) = (exercise.id(), exercise.snapshot());
    let shows_it = |b: &Block| b.from == Some(source.clone()) && b.text.trim_end() == cases[0].text;
    if !blocks.iter().any(shows_it) {
        let what =
            format!("show all that the first case of {id} prints, below `<!-- from: {source} -->`");
        problems.add(page, what);
    }
}

fn check_block(course: &Course, page: &str, block: &Block, source: &str, problems: &mut Problems) {
    let place = |offset: usize| format!("{page}:{}", block.line + offset);
    let source = markdown::resolve("", source);
    let is_starter = |e: &Exercise| source.starts_with(&e.path()) || source == e.pristine();
    if source.starts_with("solutions/") || course.exercises.iter().any(is_starter) {
        let why = "learners change the starters, and a class has no solutions";
        return problems.add(&place(0), format!("a block cannot come from {source}: {why}"));
    }
    match course.read(&source) {
        Err(error) => problems.add(&place(0), format!("{error:#}")),
        Ok(text) => {
            let lines: Vec<&str> = block.text.lines().collect();
            if let Some(index) = first_stray_line(&lines, &text) {
                let line = lines[index].trim();
                let what = format!(
                    "`{line}` is not at this point in {source}; copy the lines again, and mark a gap with `…`"
                );
                problems.add(&place(index + 1), what);
            }
        }
    }
}

/// The index of the first of `quoted` that does not follow on in `source`.
/// Indentation and blank lines do not count, and a line `…` or `// …` skips ahead.
pub fn first_stray_line(quoted: &[&str], source: &str) -> Option<usize> {
    let source: Vec<&str> = source.lines().map(str::trim).filter(|l| !l.is_empty()).collect();
    let quoted = quoted.iter().map(|line| line.trim()).enumerate();
    let quoted: Vec<(usize, &str)> = quoted.filter(|(_, line)| !line.is_empty()).collect();

    let mut rest = source.as_slice();
    for piece in quoted.split(|(_, line)| matches!(*line, "…" | "// …")) {
        let matching_from = |start: usize| {
            let pairs = piece.iter().zip(&rest[start..]);
            pairs.take_while(|((_, quoted), line)| quoted == *line).count()
        };
        match (0..=rest.len()).find(|&start| matching_from(start) == piece.len()) {
            Some(start) => rest = &rest[start + piece.len()..],
            None => {
                let longest = (0..rest.len()).map(matching_from).max().unwrap_or(0);
                return Some(piece[longest].0);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn every_page_of_this_course_matches_its_code_and_output() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let course = Course::open(&root).unwrap();
        let mut problems = Problems::default();
        for lesson in &course.lessons {
            check_lesson(&course, lesson, &mut problems).unwrap();
        }
        check_manual(&course, &mut problems).unwrap();
        assert!(problems.0.is_empty(), "{}", problems.0.join("\n"));
    }

    #[test]
    fn quoted_lines_must_follow_each_other_unless_a_gap_is_marked() {
        let source = "a\n    b\n\nc\nd\n";
        assert_eq!(first_stray_line(&["b", "c"], source), None);
        assert_eq!(first_stray_line(&["…", "a", "// …", "d", "…"], source), None);
        assert_eq!(first_stray_line(&["a", "c"], source), Some(1));
        assert_eq!(first_stray_line(&["c", "…", "a"], source), Some(2));
        assert_eq!(first_stray_line(&["d", "e"], source), Some(1));
    }
}

//! A course that changes after it was handed out.

use std::process::Command;

use crate::fixture::{Fixture, HALF, PRICES, Ran, SHOUT, TOTAL};

const PAGE: &str = "demos/01-sums/README.md";
const CHECK: &str = "exercises/01-sums/checks/01b_half.rs";

/// Runs git in a folder beside the course, or in the course itself.
fn git(course: &Fixture, folder: &str, arguments: &str) -> Ran {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=Ana", "-c", "user.email=ana@example.com"])
        .args(arguments.split(' '));
    Ran::from(Fixture::without_git_settings(&mut git).current_dir(course.root.join(folder)))
}

fn commit(course: &Fixture, folder: &str) {
    git(course, folder, "add --all").exits(0);
    git(course, folder, "commit --message change").exits(0);
}

/// The course as a repository, and a learner's clone of it in `../ana`.
fn cloned() -> Fixture {
    clone_of(Fixture::new())
}

fn clone_of(course: Fixture) -> Fixture {
    course.write(".gitignore", "/target/\n/.reservo/\nCargo.lock\n");
    git(&course, ".", "init").exits(0);
    commit(&course, ".");
    git(&course, ".", "clone . ../ana").exits(0);
    course
}

fn hers(path: &str) -> String {
    format!("../ana/{path}")
}

fn as_ana(course: &Fixture, arguments: &str) -> Ran {
    Ran::from(course.command(arguments).current_dir(course.beside("ana")))
}

/// Every starter gets a new task and new code, a page changes, and a lesson is added.
fn revise(course: &Fixture) {
    for path in [TOTAL, HALF, SHOUT] {
        course.replace(path, "Check it", "Grade it");
    }
    course.replace(TOTAL, "add them up", "sum them");
    course.replace(HALF, "cents / 2", "cents >> 1");
    course.replace(PAGE, "Now do", "Then do");
    course.write("demos/03-more/README.md", "# 03 · More\n");
    course.write("NEWS.md", "Lesson 03");
    course.run("sync --starters 01 02").exits(0);
    commit(course, ".");
}

#[test]
fn an_update_keeps_every_answer_and_renews_the_rest() {
    let course = cloned();
    as_ana(&course, "update").exits(0).says("up to date");
    course.replace(&hers(TOTAL), "todo!(\"add them up\")", "cents.iter().sum()");
    commit(&course, "../ana");
    // The starter's new line would merge into this answer with no conflict, and break it.
    course.replace(
        &hers(HALF),
        "pub fn half",
        "pub fn half(cents: u32) -> u32 { down(cents + 1) }\n\n\nfn down",
    );
    course.replace(HALF, "/ 2\n}", "/ 2\n}\n\nfn down() {}");
    course.replace(&hers(PAGE), "Now do", "My note. Now do");
    course.write(&hers("NEWS.md"), "my guess");
    course.write(&hers(".env"), "KEY=secret");
    revise(&course);

    as_ana(&course, "update").exits(0).says("New: 03 · More").says(&format!("both changed {PAGE}"));
    assert_eq!(as_ana(&course, "grade --format json").statuses(), ["pass", "pass", "todo"]);
    assert!(course.read(&hers(TOTAL)).contains("Grade it"));
    for path in [SHOUT, PAGE] {
        assert_eq!(course.read(&hers(path)), course.read(path));
    }
    let kept = |path| course.read(&hers(&format!(".reservo/kept/update-1/{path}")));
    assert!(kept(PAGE).contains("My note.") && kept("NEWS.md").contains("my guess"));
    assert_eq!(git(&course, "../ana", "status --short").stdout, "?? .env\n");
    as_ana(&course, "update").exits(0).says("up to date");
}

#[test]
fn no_part_of_a_new_starter_enters_a_project_that_is_begun() {
    let course = clone_of(Fixture::with_project());
    course.write(&hers(PRICES), course.solution(PRICES));
    course.replace("exercises/project/src/lib.rs", "prices::of", "prices::price_of");
    course.write("exercises/project/src/new.rs", "");
    course.run("sync --starters p1").exits(0);
    commit(&course, ".");
    as_ana(&course, "update").exits(0);
    as_ana(&course, "grade project").exits(0);
    assert!(!course.root.join(hers("exercises/project/src/new.rs")).exists());
}

#[test]
fn conflict_markers_are_named_and_an_update_finishes_the_pull_that_left_them() {
    let course = cloned();
    course.replace(&hers(TOTAL), "todo!(\"add them up\")", "cents.iter().sum()");
    commit(&course, "../ana");
    revise(&course);
    git(&course, "../ana", "pull --no-rebase").exits(1);
    as_ana(&course, "grade 01a")
        .exits(1)
        .says("git conflict markers, from line 7")
        .never_says("delimiter");
    as_ana(&course, "update").exits(0);
    as_ana(&course, "grade 01a").exits(0);
}

#[test]
fn conflict_markers_in_the_courses_own_files_are_nobodys_verdict() {
    for path in [CHECK, "exercises/01-sums/checks/01b_half.snap"] {
        let course = Fixture::new();
        course.write(path, course.read(path) + "<<<<<<< HEAD\n=======\n>>>>>>> main\n");
        course.run("grade 01b").refuses(&format!("{path} has git conflict markers"));
    }
}

#[test]
fn an_update_that_cannot_be_fetched_changes_nothing() {
    let course = cloned();
    course.write(&hers(TOTAL), "// mine");
    as_ana(&course, "update ../nowhere").refuses("cannot fetch the course");
    assert_eq!(git(&course, "../ana", "status --short").stdout, format!(" M {TOTAL}\n"));
    Fixture::new().run("update").refuses("not a git clone");
}

#[test]
fn student_updates_an_edition_and_its_students_then_update_from_it() {
    let course = cloned();
    course.write("demos/01-sums/old.txt", "");
    course.run("student ../class").exits(0);
    course.write("../class/syllabus.md", "ours");
    git(&course, "../class", "init").exits(0);
    commit(&course, "../class");
    git(&course, ".", "clone ../class ../luis").exits(0);
    course.write(&format!("../luis/{TOTAL}"), course.solution(TOTAL));
    course.write(&format!("../class/{HALF}"), "// shown in class");

    course.remove("demos/01-sums/old.txt");
    revise(&course);
    course.replace(CHECK, "half(4)", "half(4) /* private */");
    course.run("student ../class").exits(0).says(&format!("changes to {CHECK} were left out"));
    assert!(!course.read(&format!("../class/{CHECK}")).contains("private"));
    assert_eq!(course.read(&format!("../class/{HALF}")), "// shown in class");
    assert_eq!(course.read("../class/syllabus.md"), "ours");
    assert!(course.read(&format!("../class/.reservo/kept/update-1/{PAGE}")).contains("Now do"));
    assert!(!course.beside("class/demos/01-sums/old.txt").exists());
    course.run("student ../class").exits(0).says("Files written: 0. Removed: 0.");

    commit(&course, "../class");
    let as_luis =
        |arguments| Ran::from(course.command(arguments).current_dir(course.beside("luis")));
    as_luis("update ../class").exits(0).says("New: 03 · More");
    as_luis("grade 01a").exits(0);
}

#[test]
fn what_the_first_release_kept_for_a_learner_still_counts() {
    let course = Fixture::new();
    course.copy_in("tests/released/eb736e8", ".reservo");
    Ran::from(course.command("hint 01b").env_remove("RESERVO_LANG")).says("Pista 2 de 2");
    course.write(TOTAL, "// my second try");
    course.run("reset 01a").says("01a_total.2.rs");
    assert_eq!(course.read(".reservo/kept/01a_total.1.rs"), "// my first try\n");
}

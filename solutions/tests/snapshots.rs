//! Runs each exercise's check against its solution, and holds the transcript to the snapshot that
//! the grader reads. These tests are the only writers of those snapshots.

/// One test, named like `exercise_05a::matches_its_snapshot`.
macro_rules! exercise {
    ($module:ident, $lesson:literal, $name:literal, $solution:literal, $check:literal) => {
        // Without this path, the two below would start from a folder named after the module.
        #[path = "."]
        mod $module {
            #[path = $check]
            mod check;
            #[allow(dead_code, reason = "a check may offer a field that only a wrong answer reads")]
            #[path = $solution]
            mod exercise;

            #[test]
            fn matches_its_snapshot() {
                crate::assert_matches($lesson, $name, &harness::transcript(check::cases));
            }
        }
    };
}

/// Asserts the snapshot of a stage of the project.
macro_rules! stage {
    ($id:ident, $folder:literal, $name:literal) => {
        #[test]
        fn $id() {
            assert_matches($folder, $name, &stages::transcript::<desk::Desk>(stringify!($id)));
        }
    };
}

/// Asserts the snapshot of a drill.
macro_rules! drill {
    ($id:ident, $folder:literal, $name:literal) => {
        #[test]
        fn $id() {
            let answer = include_str!(concat!("../", $folder, "/", $name, ".toml"));
            assert_matches($folder, $name, &drills::transcript(stringify!($id), answer));
        }
    };
}

fn assert_matches(folder: &str, name: &str, transcript: &str) {
    insta::with_settings!({
        snapshot_path => format!("../../exercises/{folder}/checks"),
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, {
        insta::assert_snapshot!(name, transcript);
    });
}

/// A seed must keep its night, or the answers that learners have stored would turn wrong.
#[test]
fn a_released_answer_to_a_drill_is_still_right() {
    let answer = include_str!("released/c761e61/d1_first_page.toml");
    assert_matches("d1-first-page", "d1_first_page", &drills::transcript("d1", answer));
}

include!("exercises.in");

//! Runs each exercise's check against its solution, and holds the transcript to the snapshot that
//! the grader reads. These tests are the only writers of those snapshots.

/// One test, named like `exercise_05a::matches_its_snapshot`.
#[allow(unused_macros, reason = "a course starts with no exercises")]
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
                let transcript = harness::transcript(check::cases);
                insta::with_settings!({
                    snapshot_path => concat!("../../exercises/", $lesson, "/checks"),
                    prepend_module_to_snapshot => false,
                    omit_expression => true,
                }, {
                    insta::assert_snapshot!($name, transcript);
                });
            }
        }
    };
}

include!("exercises.in");

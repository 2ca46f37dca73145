//! Plays each stage's opening incident on the starter as it is handed out, whatever a learner has
//! made of it. The stages' pages quote these snapshots.

#[path = "../../generated/starters/project/lib.rs"]
mod starter;

use nexo::{Desk as _, Incident};

#[test]
fn each_incident_is_as_its_page_shows_it() {
    for (day, folder) in [
        ("good-day", "exercises/stages"),
        ("p1", "exercises/p1-keep-a-record"),
        ("p2", "exercises/p2-spend-no-more"),
        ("p3", "exercises/p3-real-failures"),
        ("p4", "exercises/p4-once-only"),
        ("p5", "exercises/p5-tell-the-truth"),
        ("p6", "exercises/p6-the-model-fails"),
        ("p7", "exercises/p7-a-hostile-email"),
        ("p8", "exercises/p8-ship-it"),
        ("p9", "exercises/p9-the-storm"),
    ] {
        let scratch = tempfile::tempdir().unwrap();
        let story =
            Incident::named(day).unwrap().play(scratch.path(), starter::Desk::open).unwrap();
        let mut settings = insta::Settings::new();
        settings.set_snapshot_path(format!("../../../{folder}"));
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!("output", story));
    }
}

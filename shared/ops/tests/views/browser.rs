//! The HTML report, as Chromium draws it.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::desk::Desk;
use crate::logs;

const PHONE: u32 = 340;
const DESKTOP: u32 = 1200;

/// Shows a page in a frame, and replaces its own content with what it measures there.
const VIEWER: &str = include_str!("viewer.html");

#[test]
#[ignore = "needs Chromium, on PATH or named by CHROMIUM"]
fn the_outage_is_on_the_first_screen_and_stands_where_it_happened() {
    let [light, dark] = [(DESKTOP, "light"), (PHONE, "dark")]
        .map(|(width, scheme)| draw(&logs::night(10), width, scheme));
    for seen in [&light, &dark] {
        let problem = seen["first_problem"].as_str().unwrap();
        assert!(
            problem.starts_with("Outage of book_room, 2026-12-22 21:03:24 to 21:04:51"),
            "{seen:#}"
        );
        // The chart runs from 0 to 395 s. The first error is at 204 s, and the last at 291 s.
        let [from, to] = [0, 1].map(|edge| seen["band"][edge].as_f64().unwrap() * 395.0);
        assert!((from - 204.0).abs() < 3.0 && (to - 292.0).abs() < 3.0, "{seen:#}");
        assert!(seen["band_top"].as_f64().unwrap() < 700.0, "{seen:#}");
        assert!(seen["tallest_error_bar"].as_f64().unwrap() > 40.0, "{seen:#}");
        assert_eq!(seen["overflowing"], json!([]));
    }
    assert!(light["brightness"].as_u64() > Some(200) && dark["brightness"].as_u64() < Some(50));
}

#[test]
#[ignore = "needs Chromium, on PATH or named by CHROMIUM"]
fn text_from_a_log_is_drawn_as_text() {
    let markup = "\"></title><u>a</u><img src=x>";
    let seen = draw(&logs::every_field_holds(markup), DESKTOP, "light");
    assert!(seen["text"].as_str().unwrap().contains(&format!("Outage of {markup}")), "{seen:#}");
    let tags = seen["tags"].as_array().unwrap();
    assert!(["U", "IMG", "SCRIPT"].iter().all(|&tag| !tags.contains(&tag.into())), "{tags:?}");
    assert_eq!(seen["loaded"], 0);
}

#[test]
#[ignore = "needs Chromium, on PATH or named by CHROMIUM"]
fn nothing_overflows_on_a_phone() {
    let unbroken = "W".repeat(300);
    for events in [logs::every_field_holds(&unbroken), logs::night(500_000), logs::bare()] {
        assert_eq!(draw(&events, PHONE, "light")["overflowing"], json!([]));
    }
}

fn draw(events: &[Value], width: u32, scheme: &str) -> Value {
    let desk = Desk::with(events);
    let page = desk.stdout("report --format html").replace('&', "&amp;").replace('"', "&quot;");
    let viewer = VIEWER.replace("WIDTH", &width.to_string()).replace("SCHEME", scheme);
    let viewer = desk.write("viewer.html", viewer.replace("PAGE", &page));

    let mut chromium = Command::new(chromium());
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    chromium.arg(format!("--user-data-dir={}", desk.path("profile").display()));
    // As root it does not start with its sandbox. A file that we made shows who we are.
    #[cfg(unix)]
    if viewer.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::uid(&file) == 0) {
        chromium.arg("--no-sandbox");
    }
    let done = chromium.arg("--dump-dom").arg(&viewer).output().expect("Chromium starts");

    let dom = String::from_utf8_lossy(&done.stdout);
    let measured = dom.split_once("<pre>").and_then(|(_, rest)| rest.split_once("</pre>"));
    let (measured, _) = measured.unwrap_or_else(|| panic!("nothing was measured: {done:?}"));
    serde_json::from_str(measured).expect("the viewer writes JSON")
}

fn chromium() -> PathBuf {
    let on_path = || {
        let folders: Vec<_> = env::split_paths(&env::var_os("PATH")?).collect();
        let names = ["chromium", "chromium-browser", "google-chrome"].into_iter();
        let mut candidates =
            names.flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
        candidates.find(|path| path.is_file())
    };
    let named = env::var_os("CHROMIUM").map(PathBuf::from);
    named.or_else(on_path).expect("install Chromium, or set CHROMIUM to its path")
}

use super::exercise;

/// Like a tool behind a timeout: on another thread, with any panic turned into a result.
fn shout(word: &'static str) -> String {
    let worker = std::thread::spawn(move || exercise::shout(word));
    worker.join().unwrap_or_else(|_| "the tool failed".into())
}

pub fn cases(check: &mut harness::Check) {
    check.case("letters grow", || shout(include_str!("word.txt")));
    check.case("accents stay", || shout("año"));
    check.case("silence stays", || shout(""));
    check.case("a heading is only text", || shout("## a"));
}

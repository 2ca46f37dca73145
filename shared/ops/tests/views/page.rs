//! The HTML report, as far as it can be judged without a browser.

use serde_json::json;

use crate::desk::Desk;
use crate::logs::{self, Run};

const HTML: &str = "report --format html";
const WITH_CONTENT: &str = "report --format html --content";

#[test]
fn markup_in_a_log_stays_text_and_nothing_is_loaded() {
    let page = Desk::with(&logs::every_field_holds("\"><script src=x>")).stdout(WITH_CONTENT);
    assert!(page.contains("&quot;&gt;&lt;script src=x&gt;"));
    for loader in ["<script", "<link", "<img", "<iframe", "url(", "@import", "href="] {
        assert!(!page.contains(loader), "{loader}");
    }
}

#[test]
fn it_quotes_nothing_unless_asked_and_then_both_sides() {
    let mut events = logs::night(10);
    for event in &mut events {
        match event["event"].as_str() {
            Some("model_call") => event["text"] = json!("Con mucho gusto"),
            Some("run_started") => event["labels"] = json!({"customer": "Ficticia"}),
            _ => {}
        }
    }
    let desk = Desk::with(&events);
    let [asked, plain, bare] =
        ["--content", "", "--no-traces"].map(|flag| desk.stdout(&format!("{HTML} {flag}")));
    for said in
        ["Sofía", "Con mucho gusto", "Focus", "price_cents", "could not connect", "Ficticia"]
    {
        assert!(asked.contains(said) && !plain.contains(said) && !bare.contains(said), "{said}");
    }
    assert!(plain.contains("<details") && !bare.contains("<details") && bare.contains("run-39"));
}

#[test]
fn an_outage_of_minutes_in_a_log_of_months_gets_a_close_up() {
    let mut events = logs::night(10);
    assert!(!Desk::with(&events).stdout(HTML).contains("Around the outage"));
    events.extend(Run::start("old", -200 * 86_400, json!({})).finish("completed", 1, None));
    let page = Desk::with(&events).stdout(HTML);
    assert!(page.contains("Around the outage") && page.contains("The whole period"));
}

#[test]
fn a_long_run_keeps_its_ends_and_its_errors() {
    let mut run = Run::start("long", 0, json!({}));
    for call in 0..500 {
        let failure = json!({"error_kind": "business", "content": "the needle"});
        run = run.tool("t", if call == 250 { failure } else { json!({}) });
    }
    let page = Desk::with(&run.finish("completed", 1, None)).stdout(WITH_CONTENT);
    assert_eq!(page.matches("<li class=\"plain\">").count(), 20 + 2 + 20);
    assert!(page.contains("the needle") && page.contains("482 events left out"));
}

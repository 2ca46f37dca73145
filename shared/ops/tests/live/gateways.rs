//! What gateways need: other fields, headers, a query, and the SDKs' variables.

use serde_json::json;

use crate::rig::{Desk, Server, failure, hecho, openai};

const SECRET: &str = "test-secret-0123456789";

#[test]
fn fields_headers_and_a_query_reach_the_server() {
    let server = Server::new([openai("stop", json!({"content": "Hola"}))]);
    let flags = format!(
        "--provider openai --model m --base-url {}/v1?api-version=1 --header X-Team:a \
         --param max_tokens=null --param max_completion_tokens=9 --param reasoning_effort=none",
        server.url
    );
    Desk::new().run(&flags).said(0, &["not done"]);
    let request = &server.requests()[0];
    assert_eq!(
        [&request.path, &request.headers["x-team"]],
        ["/v1/chat/completions?api-version=1", "a"]
    );
    let body = request.json();
    assert_eq!(body.get("max_tokens"), None);
    assert_eq!(
        (&body["max_completion_tokens"], &body["reasoning_effort"]),
        (&json!(9), &json!("none"))
    );
}

#[test]
fn the_sdks_variables_name_the_server_and_the_token() {
    let server = Server::new([hecho()]);
    // With no key, a client that missed the variables would refuse to start.
    Desk::new()
        .env("ANTHROPIC_BASE_URL", &server.url)
        .run("--provider anthropic --model m")
        .said(0, &["not done"]);
    Desk::new()
        .env("ANTHROPIC_AUTH_TOKEN", SECRET)
        .run_anthropic(&server, "")
        .said(0, &["not done"]);
    assert_eq!(server.requests()[1].headers["authorization"], format!("Bearer {SECRET}"));

    let server = Server::new([openai("stop", json!({"content": "Hola"}))]);
    Desk::new()
        .env("OPENAI_BASE_URL", &server.url)
        .run("--provider openai --model m")
        .said(0, &["not done"]);
    Desk::new()
        .env("OPENAI_BASE_URL", "x")
        .run("--provider openai --model m")
        .said(2, &["OPENAI_BASE_URL"]);
}

#[test]
fn a_key_in_a_header_is_hidden_like_any_other() {
    let (desk, server) = (Desk::new(), Server::new([failure(401, &format!("{SECRET} is wrong"))]));
    let done = desk.run_openai(&server, &format!("--header api-key:{SECRET} --log-content"));
    assert!(done.stderr.contains("[redacted] is wrong"), "{}", done.stderr);
    assert!(!(done.stdout + &done.stderr + &desk.everything_written()).contains(SECRET));
}

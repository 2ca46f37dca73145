use super::exercise::{Reply, Review, is_done, score};

const VERIFIED: Reply =
    Reply { http_status: 200, finished: true, valid: true, review: Review::Confirmed };
const WAITING: Reply = Reply { review: Review::Missing, ..VERIFIED };
const INVALID: Reply = Reply { valid: false, ..WAITING };
const UNFINISHED: Reply = Reply { finished: false, ..INVALID };

pub fn cases(check: &mut harness::Check) {
    // `is_done` comes first, as in the file, so that a first step shows as progress.
    check.case("a valid candidate that a person confirmed is done", || done(VERIFIED));
    check.case("HTTP 200 is not enough", || done(UNFINISHED));
    check.case("valid JSON is not enough: it needs a review", || done(WAITING));
    check.case("a review that contradicts the model is no success", || {
        done(Reply { review: Review::Contradicted, ..VERIFIED })
    });
    check.case("a review does not make up for another condition", || {
        format!(
            "HTTP 500: {}\nnot finished: {}\nnot valid: {}",
            done(Reply { http_status: 500, ..VERIFIED }),
            done(Reply { finished: false, ..VERIFIED }),
            done(Reply { valid: false, ..VERIFIED })
        )
    });
    check.case("no status but 200 will do", || {
        [100, 199, 200, 201, 202, 204, 206, 299, 301, 304, 400, 404, 429, 500, 503]
            .map(|http_status| {
                format!("HTTP {http_status}: {}", done(Reply { http_status, ..VERIFIED }))
            })
            .join("\n")
    });
    check.case("Nexo's nine replies", || {
        scored(&[&[VERIFIED][..], &[WAITING; 3], &[INVALID; 2], &[UNFINISHED; 3]].concat())
    });
    check.case("a reply that waits for review stays in the total", || {
        scored(&[VERIFIED, WAITING, VERIFIED, WAITING, WAITING])
    });
    check.case("a request that failed stays in the total", || {
        scored(&[Reply { http_status: 500, ..UNFINISHED }, VERIFIED])
    });
    check.case("of every kind of reply, one is done, and all are in the total", || {
        let replies = every_kind();
        let done = replies.iter().filter(|reply| is_done(reply)).count();
        format!("is_done: {done} done\nscore: {}", scored(&replies))
    });
    check.case("no replies, no tasks", || scored(&[]));
}

/// Each way in which the four conditions can hold or fail, once.
fn every_kind() -> Vec<Reply> {
    let mut replies = Vec::new();
    for http_status in [0, 200, 201, 304, 429, 500] {
        for (finished, valid) in [(true, true), (true, false), (false, true), (false, false)] {
            for review in [Review::Confirmed, Review::Contradicted, Review::Missing] {
                replies.push(Reply { http_status, finished, valid, review });
            }
        }
    }
    replies
}

fn done(reply: Reply) -> String {
    if is_done(&reply) { "done" } else { "not done" }.to_owned()
}

fn scored(replies: &[Reply]) -> String {
    let score = score(replies);
    format!("{} of {} done", score.done, score.total)
}

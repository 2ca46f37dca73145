//! Each run, trial, response and file counts once, and no two count as one.

use reservo::signals::{Rate, Scope, Signals};
use serde_json::{Value, json};

use crate::files::gzip;
use crate::{Files, LOG, lines, tools};

#[test]
fn a_log_counts_once_beside_any_part_of_itself() {
    let clean = Files::one(LOG).signals();
    let all: Vec<_> = LOG.split_inclusive('\n').collect();
    for cut in 0..all.len() {
        for part in [all[..cut].concat(), all[cut..].concat()] {
            let files = Files::one(LOG).with("b.gz", gzip(part.replace('\n', "\r\n").as_bytes()));
            assert_eq!(files.signals(), clean, "{part}");
        }
    }
    let doubled = all.iter().map(|line| line.repeat(2)).collect::<String>();
    for text in [LOG.repeat(3), doubled] {
        assert_eq!(Files::one(text).signals(), clean);
    }
    assert_eq!(Files::one(LOG.repeat(2)).trails(), Files::one(LOG).trails());
}

fn run(hour: u8, status: &str) -> Vec<Value> {
    let call = json!({"event": "model_call", "model": "small", "usage": {"input": 1, "output": 1}});
    let mut events = vec![
        json!({"event": "run_started"}),
        call.clone(),
        call,
        json!({"event": "run_finished", "status": status}),
    ];
    for event in &mut events {
        (event["v"], event["run_id"], event["ts"]) =
            (json!(1), json!(7), json!(format!("2026-12-22T{hour}:00:00Z")));
    }
    events
}

#[test]
fn runs_that_share_an_id_are_told_apart_in_one_file_or_across_several() {
    let both = [run(20, "deadline"), run(21, "completed")].concat();
    for files in [
        Files::one(lines(both.clone())),
        Files::one(lines(both.clone()).repeat(2)),
        Files::one(lines(run(21, "completed"))).with("b", lines(run(20, "deadline"))),
        Files::one(lines(both[5..].to_vec())).with("b", lines(both[..5].to_vec())),
    ] {
        let signals = files.signals();
        assert_eq!((signals.run_error_rate(), signals.model_calls()), (Rate::new(1, 2), 4));
        assert!(signals.run("7").unwrap().is_failure() && signals.run("7#2").is_some());
        assert_eq!(files.trails()[1].run_id, "7#2");
    }
}

#[test]
fn runs_that_share_an_id_and_a_time_leave_the_figures_unknown() {
    let files = Files::one(lines(run(20, "deadline"))).with("b", lines(run(20, "completed")));
    assert!(files.signals().gaps().reason(Scope::Everything).unwrap().contains("more than once"));
}

#[test]
fn a_response_counts_once_by_its_id_and_its_input() {
    let response = |id, input, output| json!({"id": id, "content": [], "stop_reason": "end_turn", "usage": {"input_tokens": input, "output_tokens": output}});
    let all = [
        response("a", 10, 1),
        response("a", 10, 5),
        response("a", 20, 1),
        response("b", 10, 1),
        response("", 10, 1),
        response("", 10, 1),
    ];
    let signals = Files::one(lines(all.clone())).with("b", lines(all[1..5].to_vec())).signals();
    assert_eq!((signals.run_count(), signals.usage().unwrap().output), (5, 9));
}

#[test]
fn a_history_that_was_logged_turn_by_turn_counts_once() {
    let request = |question: &str, turns: usize| {
        let marked =
            json!([{"type": "text", "text": question, "cache_control": {"type": "ephemeral"}}]);
        let mut messages = vec![
            json!({"role": "user", "content": if turns == 1 { marked } else { json!(question) }}),
        ];
        for id in 0..turns {
            messages.push(json!({"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": "look"}]}));
            messages.push(json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "is_error": id == 0}]}));
        }
        json!({"system": format!("It is {turns} o'clock."), "messages": messages})
    };
    let requests = [("a", 0), ("b", 1), ("a", 1), ("a", 3), ("b", 2), ("a", 2)]
        .map(|(it, turns)| request(it, turns));
    let apart = requests
        .iter()
        .enumerate()
        .fold(Files::none(), |files, (n, it)| files.with(&n.to_string(), it.to_string()));
    for files in [Files::one(lines(requests)), apart] {
        let signals = files.signals();
        assert_eq!((signals.run_count(), tools(&signals)), (2, vec![("look", 5, 2)]));
    }
}

#[test]
fn one_conversation_that_took_place_twice_counts_twice() {
    let chat = json!({"messages": [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "hello"}]});
    let files = Files::one(lines([chat.clone(), chat.clone()])).with("b", format!("{chat:#}"));
    assert_eq!(files.signals().run_count(), 2);
}

/// Two trials of task 0.
fn trials(info: Value, question: &str, answer: &str, reward: u8) -> String {
    let traj =
        json!([{"role": "user", "content": question}, {"role": "assistant", "content": answer}]);
    lines([0, 1].map(
        |trial| json!({"task_id": 0, "trial": trial, "reward": reward, "info": info, "traj": traj}),
    ))
}

fn tasks(signals: &Signals) -> (usize, u64, Option<f64>) {
    (signals.trials().tasks(), signals.run_count(), signals.trials().pass_hat_k(2))
}

#[test]
fn a_copied_trial_counts_once_and_a_second_evaluation_adds_trials() {
    let first = trials(json!({}), "q", "a", 1);
    assert_eq!(tasks(&Files::one(first.repeat(2)).signals()), (1, 2, Some(1.0)));
    let again = Files::one(first).with("b", trials(json!({}), "q", "b", 1));
    assert_eq!(tasks(&again.signals()), (1, 4, Some(1.0)));
}

#[test]
fn two_domains_that_share_a_task_number_have_two_tasks() {
    let task = |instruction| json!({"task": {"instruction": instruction}});
    let crashed =
        lines([json!({"task_id": 0, "trial": 2, "reward": 0, "info": {"error": "x"}, "traj": []})]);
    let (airline, retail) = (trials(task("fly"), "q", "a", 1), trials(task("buy"), "q", "a", 0));
    assert_eq!(tasks(&Files::one(airline.clone() + &retail).signals()), (2, 4, Some(0.5)));
    assert_eq!(
        tasks(&Files::one(airline).with("b", retail + &crashed).signals()),
        (2, 5, Some(0.5))
    );
    let unnamed =
        Files::one(trials(json!({}), "fly", "a", 1)).with("b", trials(json!({}), "buy", "a", 0));
    assert_eq!(tasks(&unnamed.signals()), (2, 4, Some(0.5)));
}

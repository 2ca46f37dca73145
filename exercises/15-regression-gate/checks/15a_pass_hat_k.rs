use super::exercise::pass_hat_k;

pub fn cases(check: &mut harness::Check) {
    check.case("six successes in eight trials", || table(&[("ana", "++-+++-+")], &[1, 2, 4]));
    check
        .case("one lucky trial is not a task that works", || table(&[("ana", "+---")], &[1, 2, 4]));
    check.case("each task has its own chance: trials are not pooled", || {
        table(&[("ana", "++++"), ("luis", "----")], &[1, 2, 4])
    });
    check.case("every task weighs the same, however many trials it has", || {
        table(&[("ana", "++++++++"), ("luis", "+-"), ("nico", "-++")], &[1, 2])
    });
    check.case("k cannot be more than the fewest trials of any task", || {
        let line = |(short, marks)| {
            let tasks = ["ana", "luis", "nico"]
                .map(|task| (task, if task == short { marks } else { "++++" }));
            table(&tasks, &[2, 3, 5])
        };
        [("ana", "++"), ("luis", "--"), ("nico", "+-")].map(line).concat()
    });
    check.case("hundreds of trials do not overflow", || {
        table(&[("ana", &("+".repeat(297) + "---"))], &[1, 50, 200])
    });
    check.case("no trials are no data", || table(&[], &[1, 2]));
    check.case("exactly k successes are a chance, and fewer are none", || {
        table(&[("ana", "--+++")], &[2, 3, 4, 5])
    });
    check.case("tasks that are alike, in name or in record, each count", || {
        table(&[("ana", "+++"), ("Ana", "+++"), ("aná", "+--")], &[1, 3])
    });
}

/// A `+` is a success. The tasks take turns, so that no task's trials are together.
fn table(tasks: &[(&str, &str)], ks: &[u32]) -> String {
    let rounds = tasks.iter().map(|(_, marks)| marks.len()).max().unwrap_or(0);
    let round = |round| {
        tasks
            .iter()
            .filter_map(move |(task, marks)| Some((*task, *marks.as_bytes().get(round)? == b'+')))
    };
    let trials: Vec<(&str, bool)> = (0..rounds).flat_map(round).collect();
    let line = |&k: &u32| match pass_hat_k(&trials, k) {
        // Adding 0 turns the -0 that a product can come to into 0.
        Some(chance) => format!("pass^{k}: {:.4}\n", chance + 0.0),
        None => format!("pass^{k}: none\n"),
    };
    ks.iter().map(line).collect()
}

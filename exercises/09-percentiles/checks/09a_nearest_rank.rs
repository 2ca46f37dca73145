use harness::fixtures;

use super::exercise::{percentile, promise};

pub fn cases(check: &mut harness::Check) {
    check.case("the ten waits of the lesson, in any order", || {
        table(&[2600, 2400, 14_000, 2500, 2300, 2700, 2200, 2900, 2500, 3100], &[50, 90, 95])
    });
    check.case("a rank that is not whole rounds up", || {
        table(&[10, 20, 30, 40, 50, 60, 70], &[1, 30, 60])
    });
    check.case("a rank that is whole stays, and counts from 1", || {
        table(&(1..=100).rev().collect::<Vec<_>>(), &[7, 50, 95, 100])
    });
    check.case("the rank is exact for every percent, of one latency or of many", || {
        let line = |count: usize| {
            // Each latency is its own rank.
            let latencies: Vec<_> = (1..=count as u64).collect();
            let is_right = |percent: usize| {
                let exact = (percent * count) as u64;
                percentile(&latencies, percent)
                    .is_some_and(|rank| (exact..exact + 100).contains(&(rank * 100)))
            };
            let wrong: Vec<_> = (1..=100).filter(|&percent| !is_right(percent)).collect();
            format!("latencies 1 to {count}: wrong at percents {wrong:?}")
        };
        [1, 2, 7, 25, 28, 99, 101, 1100].map(line).join("\n")
    });
    check.case("equal latencies each have a rank, and 0 ms is a latency", || {
        let waits = [700, 0, 5_000_000_000, 0, 700];
        format!("{}\n{}", table(&waits, &[40, 41, 80, 81]), day(&[0]))
    });
    check.case("a percentile is a latency that happened", || table(&[100, 900], &[50, 75]));
    check.case("no latencies are no data, not 0 ms", || {
        format!("{}\n{:?}", table(&[], &[95]), promise(&[], 95, 1000))
    });
    check.case("a good mean does not keep a promise", || {
        day(&[vec![100; 17], vec![1000, 3000, 4000]].concat())
    });
    check.case("one very slow run in twenty ruins the mean, and not the promise", || {
        day(&[vec![100; 19], vec![60_000]].concat())
    });
    check.case("to wait exactly the limit is in time", || day(&[1000; 5]));
    check.case("everyone over the limit is late, wherever the percentile falls", || {
        [day(&[1001]), day(&[3000, 1001, 1000, 3000, 999, 1001, 2000, 100])].join("\n")
    });
    check.case("the percent and the limit are the ones given", || {
        let waits = [100, 200, 300, 400];
        let line = |(percent, limit)| {
            format!("{percent}% within {limit} ms: {:?}", promise(&waits, percent, limit))
        };
        [(50, 200), (75, 200), (100, 400), (100, 399), (1, 0)].map(line).join("\n")
    });
}

fn table(latencies: &[u64], percents: &[usize]) -> String {
    let line = |&percent: &usize| format!("p{percent}: {:?}", percentile(latencies, percent));
    fixtures::lines(percents.iter().map(line))
}

fn day(latencies: &[u64]) -> String {
    format!("95% within 1000 ms: {:?}", promise(latencies, 95, 1000))
}

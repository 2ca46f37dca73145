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
    check.case("the percent and the limit are the ones given", || {
        let waits = [100, 200, 300, 400];
        let line = |(percent, limit)| {
            format!("{percent}% within {limit} ms: {:?}", promise(&waits, percent, limit))
        };
        [(50, 200), (75, 200)].map(line).join("\n")
    });
}

fn table(latencies: &[u64], percents: &[usize]) -> String {
    let line = |&percent: &usize| format!("p{percent}: {:?}", percentile(latencies, percent));
    percents.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn day(latencies: &[u64]) -> String {
    format!("95% within 1000 ms: {:?}", promise(latencies, 95, 1000))
}

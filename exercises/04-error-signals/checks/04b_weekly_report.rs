use super::exercise::{Day, best_day, percent, week_percent};

pub fn cases(check: &mut harness::Check) {
    check.case("the week of the bad Monday", || {
        reported(&[("Mon", 300, 1000), ("Tue", 4, 200), ("Sat", 1, 20), ("Sun", 0, 0)])
    });
    check.case("counts are added up, and rates are not averaged", || {
        reported(&[("Mon", 0, 99), ("Tue", 1, 1)])
    });
    check.case("0 out of 0 is no data, not 0%", || reported(&[("Sat", 0, 0), ("Sun", 0, 0)]));
    check.case("0 out of 50 is 0%, and beats a day with no data", || {
        reported(&[("Sun", 0, 0), ("Mon", 0, 50)])
    });
    check.case("the best day has the lowest rate, not the fewest failures", || {
        reported(&[("Mon", 1, 3), ("Tue", 5, 500)])
    });
    check.case("a tie goes to the earlier day", || reported(&[("Mon", 2, 20), ("Tue", 1, 10)]));
    check.case("a tie goes to the earlier day, whatever its name and size", || {
        let small_first =
            reported(&[("Tue", 5, 10), ("Wed", 1, 10), ("Thu", 4, 40), ("Fri", 2, 20)]);
        format!("{small_first}\n\n{}", reported(&[("Thu", 0, 5), ("Fri", 0, 50)]))
    });
    check.case("100% is a rate, and beats a day with no data", || {
        reported(&[("Fri", 0, 0), ("Sat", 1, 1), ("Sun", 0, 0)])
    });
    check.case("every day counts, however many there are, also after one with no calls", || {
        reported(&[
            ("Mon", 4, 10),
            ("Tue", 4, 10),
            ("Wed", 0, 0),
            ("Thu", 3, 10),
            ("Fri", 9, 10),
            ("Sat", 2, 10),
            ("Sun", 0, 0),
            ("next Mon", 1, 50),
        ])
    });
    check.case("no rate is rounded, however small", || {
        let days = [
            Day { name: "Mon", failed: 1, calls: 30_000 },
            Day { name: "Tue", failed: 1, calls: 30_001 },
        ];
        // Five significant figures, which leaves room for any order of doing the sum.
        let exact =
            |rate: Option<f64>| rate.map_or("no data".to_owned(), |rate| format!("{rate:.7}%"));
        format!(
            "Mon 1/30000: {}\nTue 1/30001: {}\nweek: {}\nbest day: {}",
            exact(percent(&days[0])),
            exact(percent(&days[1])),
            exact(week_percent(&days)),
            best_day(&days).unwrap_or("none")
        )
    });
    check.case("no days is no data", || reported(&[]));
}

fn reported(days: &[(&'static str, u32, u32)]) -> String {
    let days: Vec<_> =
        days.iter().map(|&(name, failed, calls)| Day { name, failed, calls }).collect();
    let line =
        |day: &Day| format!("{} {}/{}: {}\n", day.name, day.failed, day.calls, shown(percent(day)));
    format!(
        "{}week: {}\nbest day: {}",
        days.iter().map(line).collect::<String>(),
        shown(week_percent(&days)),
        best_day(&days).unwrap_or("none")
    )
}

fn shown(percent: Option<f64>) -> String {
    percent.map_or("no data".to_owned(), |percent| format!("{percent:.1}%"))
}

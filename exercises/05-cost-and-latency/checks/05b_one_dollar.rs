use harness::fixtures;
use reservo::cost::estimate;
use reservo::rooms::runs;

use super::exercise::{Tokens, cents_for, runs_to_reach};

pub fn cases(check: &mut harness::Check) {
    check.case("run B at volume: scale first, round last", || {
        forecast(run_b(), &[1000, 5000, 10_000, 20_000])
    });
    check.case("input and output are added before rounding", || {
        forecast(Tokens { input: 2000, output: 400 }, &[1, 3])
    });
    check.case("the run that crosses the line counts", || {
        format!("{}\n{}", reach(run_b(), 100), forecast(run_b(), &[1118, 1119]))
    });
    check.case("landing exactly on the line is enough", || {
        reach(Tokens { input: 500, output: 100 }, 30)
    });
    check
        .case("a run with no tokens never gets there", || reach(Tokens { input: 0, output: 0 }, 1));
    check.case("0 cents takes 0 runs, even with no tokens", || {
        format!("{}\n{}", reach(run_b(), 0), reach(Tokens { input: 0, output: 0 }, 0))
    });
    check
        .case("no runs cost nothing", || forecast(Tokens { input: 90_000, output: 4000 }, &[0, 1]));
    check.case("one run is enough if it costs that much alone", || {
        [14, 15, 16].map(|cents| reach(Tokens { input: 0, output: 10_000 }, cents)).join("\n")
    });
    check.case("a single token of either kind gets there in the end", || {
        let runs = [Tokens { input: 1, output: 0 }, Tokens { input: 0, output: 1 }];
        runs.map(|tokens| reach(tokens, 500)).join("\n")
    });
    check.case("whole numbers are exact where a float is not", || {
        let small = Tokens { input: 400, output: 300 };
        // 1,001 of these fall short of a whole cent by less than a float can tell.
        let huge = Tokens { input: 8_000_000_020_333, output: 0 };
        [forecast(small, &[100]), reach(small, 57), forecast(huge, &[1001])].join("\n")
    });
}

fn run_b() -> Tokens {
    let answer = runs::b().run_alone().expect("run B ends its turn");
    let usage = estimate::of_history(&answer.history);
    Tokens { input: usage.input, output: usage.output }
}

fn forecast(tokens: Tokens, volumes: &[u64]) -> String {
    let line = |&runs: &u64| format!("{runs} runs -> {} centavos", cents_for(tokens, runs));
    fixtures::lines(volumes.iter().map(line))
}

fn reach(tokens: Tokens, cents: u64) -> String {
    let runs = runs_to_reach(tokens, cents);
    format!(
        "input={} output={}, runs to reach {cents} centavos: {runs:?}",
        tokens.input, tokens.output
    )
}

//! Holds the picture in lesson 09 to the figures that its demo prints.

const OUTPUT: &str = include_str!("../09-percentiles/output.snap");
const PICTURES: [&str; 2] = [
    include_str!("../../docs/images/latency.svg"),
    include_str!("../../docs/images/latency.es.svg"),
];

#[test]
fn the_latency_picture_shows_the_demos_runs() {
    let rows: Vec<Vec<_>> = OUTPUT.lines().map(|line| line.split_whitespace().collect()).collect();
    let (mut bars, mut marks) = (Vec::new(), Vec::new());
    for row in &rows {
        match row[..] {
            [_, "to", _, "s", runs, ..] => bars.push(runs),
            ["whole", "run", _, mean, p50, p95, p99, _] => marks = vec![p50, mean, p95, p99],
            _ => {}
        }
    }
    assert!(!bars.is_empty() && !marks.is_empty(), "the demo no longer prints them so");

    for picture in PICTURES {
        let last_words = |mark: &str, end: &str| -> Vec<&str> {
            let lines = picture.lines().filter(|line| line.contains(mark));
            lines.filter_map(|line| line.strip_suffix(end)?.rsplit(['>', ' ']).next()).collect()
        };
        assert_eq!(last_words("class=\"runs\"", "</text>"), bars, "redraw the bars");
        assert_eq!(last_words("<text", " ms</text>"), marks, "redraw the percentiles");
    }
}

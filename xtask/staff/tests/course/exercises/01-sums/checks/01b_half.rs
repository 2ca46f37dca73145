use super::exercise;

pub fn cases(check: &mut harness::Check) {
    let half = |cents| format!("{} cents", exercise::half(cents));
    check.case("an even price halves", || half(4));
    check.case("half a cent rounds up", || half(5));
    check.case("nothing stays nothing", || half(0));
    check.case("one cent stays one", || half(1));
}

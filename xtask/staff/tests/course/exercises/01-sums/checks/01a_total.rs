use super::exercise;

pub fn cases(check: &mut harness::Check) {
    let total = |cents: &[u32]| format!("{} cents", exercise::total(cents));
    check.case("two prices add up", || total(&[1, 2]));
    check.case("no price is nothing", || total(&[]));
    check.case("one price is itself", || total(&[7]));
    check.case("a repeat counts twice", || total(&[4, 4]));
}

pub trait Desk {
    fn price(stage: &str) -> u32;
}

pub fn main<D: Desk>() -> std::process::ExitCode {
    let stage = std::env::args().nth(2).unwrap();
    let run = || (format!("{} cents", D::price(&stage)), format!("asked in {stage}"));
    harness::main(|check| check.case_with_story("the price is right", run))
}

pub fn of(_stage: &str) -> u32 {
    0
}

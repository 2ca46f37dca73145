pub fn of(stage: &str) -> u32 {
    if stage == "p1" { 1 } else { 2 }
}

fn main() {
    let cents = [1, 2];
    println!("total: {}", cents.iter().sum::<u32>());
}

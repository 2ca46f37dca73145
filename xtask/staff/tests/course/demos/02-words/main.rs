fn main() {
    println!("HOLA");
}

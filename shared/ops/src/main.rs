//! The `reservo` command.

fn main() -> std::process::ExitCode {
    reservo_ops::cli::main()
}

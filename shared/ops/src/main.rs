//! The `reservo` command.

/// A report makes millions of small allocations on several threads, which this serves faster.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    reservo_ops::cli::main()
}

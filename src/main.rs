//! The `spellwright` program.

/// Scripts make many small lists and maps, which this is quicker at than most systems' own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    spellwright::cli::main()
}

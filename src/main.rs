//! The `spellwright` program.

fn main() -> std::process::ExitCode {
    spellwright::cli::main()
}

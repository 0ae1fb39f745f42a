//! The `vfjit` command.

fn main() -> std::process::ExitCode {
    vfjit::cli::main(&Vec::from_iter(std::env::args_os())).into()
}

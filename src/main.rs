//! The `broodbook` command.

fn main() -> std::process::ExitCode {
    broodbook::run(std::env::args_os())
}

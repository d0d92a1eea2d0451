//! The `broodbook` command.

/// It asks the system for memory in large pieces. Page by page, that is a sixth of `inbreeding`'s time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    broodbook::run(std::env::args_os())
}

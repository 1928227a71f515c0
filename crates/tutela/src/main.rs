//! The `tutela` command.

mod bus;
mod commands;
mod data;
mod failure;
mod files;
mod memory;
mod options;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::terminal::LogFormat;

/// One person teaches a whole fleet of robots.
#[derive(Parser)]
#[command(name = "tutela", version, after_help = "To begin: tutela sim ball-sorting")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How logs are written to stderr. TUTELA_LOG sets the level
    #[arg(long, global = true, value_enum, default_value_t, env = "TUTELA_LOG_FORMAT")]
    log_format: LogFormat,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    terminal::start_logging(cli.log_format);
    tutela_runtime::panics::end_process_on_panic();
    // Each agent takes a file descriptor, and the usual soft limit is 1,024.
    rlimit::increase_nofile_limit(1 << 16).ok();
    let system = actix::System::new();
    let ended = system.block_on(cli.command.run());
    // Taking a million actors apart would only delay the exit, and a read of stdin would block it.
    std::mem::forget(system);
    ended.map_or_else(|error| failure::report(&error), |()| ExitCode::SUCCESS)
}

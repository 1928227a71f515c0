//! One module for each command: its options, and a thin shell round the libraries.

mod agent;
mod backup;
mod check;
mod close_calls;
mod demonstration;
mod guide;
mod history;
mod hub_client;
mod hub_options;
mod init;
mod lessons;
mod own_world;
mod recover;
mod relay;
mod repair;
mod replay;
mod retire;
mod robots;
mod rules;
mod serve;
mod shadow;
mod sim;
mod status;
mod study;
mod token;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a simulated fleet with its hub
    Sim(sim::Args),
    /// Teach robots that live through a recorded log, row by row
    Replay(replay::Args),
    /// Run the hub for real robots
    Serve(serve::Args),
    /// Run on a robot: JSON lines in, actions out
    Agent(agent::Args),
    /// Carry agents' connections onto a NATS bus
    Relay(relay::Args),
    /// Write a starter task file
    Init(init::Args),
    /// Check a task file, and describe it
    Check(check::Args),
    /// Repeat a published experiment over many seeds, and write a report
    Study(study::Args),
    /// Say whether the teaching of each role is done, and if not, why
    Status(status::Args),
    /// List, export, import and undo lessons
    Lessons(lessons::Args),
    /// List who did what, and undo any of it, even an undo
    History(history::Args),
    /// Let unsure robots act on their best guess, or make them wait
    CloseCalls(close_calls::Args),
    /// List, teach, move and undo rules
    Rules(rules::Args),
    /// Have a robot do an action for a moment
    Guide(guide::Args),
    /// Let robots learn from their own joysticks or old controllers
    Demonstration(demonstration::Args),
    /// List where Tutela disagrees with robots' own programs, in shadow mode
    Shadow(shadow::Args),
    /// List and search the robots
    Robots(robots::Args),
    /// Take robots that are gone for good out of the fleet and their teams
    Retire(retire::Args),
    /// Add, list and revoke tokens
    Token(token::Args),
    /// Copy the data folder, safely while the hub runs
    Backup(backup::Args),
    /// List, take back or discard entries that agents hold and the hub lacks
    Recover(recover::Args),
    /// Set a hub's damaged files aside, and keep what is intact in them
    Repair(repair::Args),
}

impl Command {
    pub async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Sim(args) => sim::run(args).await,
            Self::Replay(args) => replay::run(args).await,
            Self::Serve(args) => serve::run(args).await,
            Self::Agent(args) => agent::run(args).await,
            Self::Relay(args) => relay::run(args).await,
            Self::Init(args) => init::run(&args),
            Self::Check(args) => check::run(&args),
            Self::Study(args) => study::run(args).await,
            Self::Status(args) => status::run(args).await,
            Self::Lessons(args) => lessons::run(args).await,
            Self::History(args) => history::run(args).await,
            Self::CloseCalls(args) => close_calls::run(args).await,
            Self::Rules(args) => rules::run(args).await,
            Self::Guide(args) => guide::run(args).await,
            Self::Demonstration(args) => demonstration::run(args).await,
            Self::Shadow(args) => shadow::run(args).await,
            Self::Robots(args) => robots::run(args).await,
            Self::Retire(args) => retire::run(args).await,
            Self::Token(args) => token::run(args),
            Self::Recover(args) => recover::run(args).await,
            Self::Backup(args) => backup::run(&args),
            Self::Repair(args) => repair::run(&args),
        }
    }
}

//! The options of `tutela sim` that run a user's own world.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use tutela::Stop;
use tutela::external::{External, Launch};
use tutela_worlds::Simulation;

use crate::failure::require;
use crate::options::{RunOptions, Teacher};
use crate::{files, memory};

#[derive(clap::Args)]
#[command(next_help_heading = "Your own world")]
pub struct OwnWorld {
    /// Its task file
    #[arg(long, value_name = "FILE", requires = "world_command", conflicts_with = "world")]
    task: Option<PathBuf>,
    /// The shell command that runs it
    #[arg(long, value_name = "CMD", requires = "task", conflicts_with = "world")]
    world_command: Option<String>,
    /// How long it may take to start, and over each tick or answer
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    world_timeout: u32,
}

impl OwnWorld {
    pub fn start(&self, run: &RunOptions, stop: &Stop) -> anyhow::Result<External> {
        let given = self.task.as_ref().zip(self.world_command.as_ref());
        let (task, command) = given.context("name a world, or give --task and --world-command")?;
        let timeout = Duration::from_secs(self.world_timeout.into());
        let launch =
            Launch { command, robots: run.robots, seed: run.seed, timeout, stop: stop.clone() };
        let world = External::start(files::task(task)?, launch);
        let world = world.with_context(|| format!("the world `{command}` failed to start"))?;
        let made = world.robots_per_world();
        let wanted = run.robots.map_or(made, |robots| robots as usize);
        require!(made == wanted, "--robots asks for {wanted}, and the world has made {made}");
        memory::require_room(made)?;
        require!(
            world.teaches() || !world.phases().is_empty() || run.teacher != Teacher::Script,
            "this world has no `teach` function; leave out `--teacher script` to teach it yourself"
        );
        Ok(world)
    }
}

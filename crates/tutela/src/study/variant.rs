//! A built-in world with other settings in its task.

use anyhow::Context;
use tutela_core::task::Task;
use tutela_core::{ActionId, Situation};
use tutela_worlds::{Simulation, WorldError};

pub(super) struct Variant<S> {
    simulation: S,
    task: Task,
}

impl<S: Simulation> Variant<S> {
    /// Gives every role the `settings`, which are lines of a task file.
    pub fn new(simulation: S, settings: &str) -> anyhow::Result<Self> {
        let mut file: toml::Table = simulation.task().source.parse()?;
        for role in &simulation.task().roles {
            let table = file["roles"][&role.name].as_table_mut().context("a role is a table")?;
            table.extend(settings.parse::<toml::Table>()?);
        }
        Ok(Self { simulation, task: file.to_string().parse()? })
    }
}

impl<S: Simulation> Simulation for Variant<S> {
    type World = S::World;

    fn task(&self) -> &Task {
        &self.task
    }

    fn robots_per_world(&self) -> usize {
        self.simulation.robots_per_world()
    }

    fn tick_ms(&self) -> u64 {
        self.simulation.tick_ms()
    }

    fn world(&self, number: usize, seed: u64) -> Result<S::World, WorldError> {
        self.simulation.world(number, seed)
    }

    fn script(&self, question: &Situation) -> Option<ActionId> {
        self.simulation.script(question)
    }
}

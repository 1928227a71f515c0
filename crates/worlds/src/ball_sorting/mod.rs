//! Ball sorting, from Chernova and Veloso's "Teaching Multi-Robot Coordination using
//! Demonstration of Communication and State Sharing".

mod cell;
mod scene;
mod station;
mod task;
mod teacher;

pub use cell::Cell;
pub use task::Communication;
use tutela_core::task::{Scope, Task};
use tutela_core::{ActionId, Situation};

use crate::{Simulation, WorldError};

/// Pairs of robots that sort and share coloured balls.
pub struct BallSorting {
    communication: Communication,
    task: Task,
}

impl BallSorting {
    /// The task with this way to communicate, and with a policy for each role or each robot.
    pub fn new(communication: Communication, policy: Scope) -> Self {
        let source = match communication {
            Communication::Shared => include_str!("shared.toml"),
            Communication::Active => include_str!("active.toml"),
            Communication::Combined => include_str!("combined.toml"),
        };
        let source = match policy {
            Scope::Role => source.to_owned(),
            // Under another name, and so in another folder: the lessons mean something else.
            Scope::Own => source
                .replacen("name = \"ball-sorting", "name = \"ball-sorting-own", 1)
                .replace("policy = \"role\"", "policy = \"own\""),
        };
        Self { communication, task: source.parse().expect("the built-in task is valid") }
    }
}

impl Simulation for BallSorting {
    type World = Cell;

    fn task(&self) -> &Task {
        &self.task
    }

    fn robots_per_world(&self) -> usize {
        2
    }

    fn tick_ms(&self) -> u64 {
        150
    }

    fn world(&self, number: usize, seed: u64) -> Result<Cell, WorldError> {
        Ok(Cell::new(self.communication, number, seed))
    }

    fn script(&self, question: &Situation) -> Option<ActionId> {
        Some(teacher::answer(self.communication, question))
    }

    fn counts_name(&self) -> &'static str {
        "balls"
    }
}

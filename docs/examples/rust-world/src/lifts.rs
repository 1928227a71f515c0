//! Lifts that answer calls, each in a shaft of its own.

use tutela::core::task::{RoleId, Task};
use tutela::core::{ActionId, Observation, Situation, State};
use tutela::worlds::{Counts, Member, Simulation, World, WorldError};

pub const TASK: &str = r#"
name = "lifts"
description = "Go to the floor that calls, and open the doors there."

[roles.lift]
actions = ["wait", "up", "down", "open"]
while_waiting = "wait"
observes = { call_above = "bool", call_below = "bool" }
"#;

// Actions and features are numbered in the task's order.
const UP: ActionId = ActionId(1);
const DOWN: ActionId = ActionId(2);
const OPEN: ActionId = ActionId(3);
const FLOORS: u64 = 8;

pub struct Lifts(pub Task);

impl Simulation for Lifts {
    type World = Shaft;

    fn task(&self) -> &Task {
        &self.0
    }

    fn robots_per_world(&self) -> usize {
        1
    }

    fn tick_ms(&self) -> u64 {
        500
    }

    fn world(&self, number: usize, seed: u64) -> Result<Shaft, WorldError> {
        Ok(Shaft { number, handle: 0, call: seed % FLOORS, served: 0 })
    }

    fn script(&self, question: &Situation) -> Option<ActionId> {
        Some(match [question.state[0].is_true(), question.state[1].is_true()] {
            [true, _] => UP,
            [_, true] => DOWN,
            _ => OPEN,
        })
    }
}

pub struct Shaft {
    number: usize,
    handle: u64,
    call: u64,
    served: u64,
}

impl World for Shaft {
    fn member(&self, _robot: usize) -> Member {
        Member { name: format!("lift-{}", self.number + 1), role: RoleId(0), team: None }
    }

    fn observe(&mut self, _robot: usize) -> Option<Observation> {
        let calls = [self.call > self.handle, self.call < self.handle];
        Some(State::from_iter(calls.map(Into::into)).into())
    }

    fn act(&mut self, _robot: usize, action: ActionId) {
        match action {
            UP => self.handle = (self.handle + 1).min(FLOORS - 1),
            DOWN => self.handle = self.handle.saturating_sub(1),
            OPEN if self.handle == self.call => {
                (self.call, self.served) = ((self.call + 3) % FLOORS, self.served + 1);
            }
            _ => {}
        }
    }

    fn tick(&mut self) -> Result<(), WorldError> {
        Ok(())
    }

    fn count(&self, counts: &mut Counts) {
        *counts.entry("served").or_default() += self.served;
    }
}

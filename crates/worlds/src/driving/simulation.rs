//! Driving as a fleet, in which each robot has a road of its own.

use serde::Serialize;
use tutela_core::task::{RoleId, Task};
use tutela_core::{ActionId, Observation, Situation};

use super::{Driving, Features, ROLE, STEP_MS, Scene, Steer, TASK, advise};
use crate::{Counts, Member, Simulation, World, WorldError};

/// Makes roads.
pub struct Roads {
    task: Task,
}

impl Default for Roads {
    fn default() -> Self {
        Self { task: TASK.parse().expect("the built-in task is valid") }
    }
}

impl Simulation for Roads {
    type World = Road;

    fn task(&self) -> &Task {
        &self.task
    }

    fn robots_per_world(&self) -> usize {
        1
    }

    fn tick_ms(&self) -> u64 {
        STEP_MS.into()
    }

    fn world(&self, number: usize, seed: u64) -> Result<Road, WorldError> {
        Ok(Road { number, driving: Driving::new(seed), is_moving: false })
    }

    fn script(&self, question: &Situation) -> Option<ActionId> {
        Features::of(&question.state).map(|features| ActionId(advise(features) as u16))
    }

    fn counts_name(&self) -> &'static str {
        "driving"
    }
}

/// One robot's road. As in the paper, it holds still while the robot waits.
pub struct Road {
    number: usize,
    driving: Driving,
    is_moving: bool,
}

#[derive(Serialize)]
#[serde(tag = "world", rename_all = "snake_case")]
enum Named {
    Driving(Scene),
}

impl World for Road {
    fn member(&self, _robot: usize) -> Member {
        Member { name: format!("{ROLE}-{}", self.number), role: RoleId(0), team: None }
    }

    fn observe(&mut self, _robot: usize) -> Option<Observation> {
        (!self.is_moving).then(|| self.driving.features().state().into())
    }

    fn act(&mut self, _robot: usize, action: ActionId) {
        self.driving.begin(Steer::ALL[action.index()]);
        self.is_moving = true;
    }

    fn tick(&mut self) -> Result<(), WorldError> {
        if self.is_moving {
            self.driving.advance();
            self.is_moving = self.driving.is_shifting();
        }
        Ok(())
    }

    fn count(&self, counts: &mut Counts) {
        let tally = self.driving.tally();
        *counts.entry("steps").or_default() += tally.steps;
        *counts.entry("collision_steps").or_default() += tally.collision_steps;
        *counts.entry("collisions").or_default() += tally.collisions;
    }

    fn scene(&self, _robot: usize) -> Option<serde_json::Value> {
        serde_json::to_value(Named::Driving(self.driving.scene())).ok()
    }
}

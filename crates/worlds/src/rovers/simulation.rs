//! Rovers as a fleet, with four to a yard.

use tutela_core::task::{Kind, Scan, Task};
use tutela_core::{ActionId, Situation};

use super::{ROVERS, STEP_MS, TASK, Teacher, Yard};
use crate::{Simulation, WorldError};

/// Makes yards.
pub struct Yards {
    task: Task,
    scan: Scan,
    teacher: Teacher,
}

impl Default for Yards {
    fn default() -> Self {
        let task: Task = TASK.parse().expect("the built-in task is valid");
        let feature = &task.roles[0].features[0];
        let Kind::Scan(scan) = &feature.kind else { unreachable!("the first feature is the scan") };
        Self { scan: scan.clone(), teacher: Teacher::new(scan, feature.place), task }
    }
}

impl Simulation for Yards {
    type World = Yard;

    fn task(&self) -> &Task {
        &self.task
    }

    fn robots_per_world(&self) -> usize {
        ROVERS
    }

    fn tick_ms(&self) -> u64 {
        STEP_MS.into()
    }

    fn world(&self, number: usize, seed: u64) -> Result<Yard, WorldError> {
        Ok(Yard::new(number, seed, self.scan.clone()))
    }

    fn script(&self, question: &Situation) -> Option<ActionId> {
        Some(ActionId(self.teacher.advise(&question.state) as u16))
    }

    fn also(&self, question: &Situation) -> Vec<ActionId> {
        self.teacher.also(&question.state).into_iter().map(|it| ActionId(it as u16)).collect()
    }

    fn counts_name(&self) -> &'static str {
        "rovers"
    }
}

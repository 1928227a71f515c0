//! The `Robot` actor: a shell round a mind.

use std::rc::Rc;

use actix::{Actor, Context, Handler, Message};
use tutela_core::{Mind, Observation};

use crate::floor::{Decided, Floor};
use crate::panics::contain;

/// One robot, simulated or real.
pub(crate) struct Robot {
    pub mind: Mind,
    pub floor: Rc<Floor>,
}

impl Actor for Robot {
    type Context = Context<Self>;
}

/// Asks a robot what to do.
#[derive(Message)]
#[rtype(result = "()")]
pub(crate) struct Observe {
    pub observation: Observation,
    /// The most decisions to make, messages included.
    pub most: u32,
}

impl Handler<Observe> for Robot {
    type Result = ();

    fn handle(&mut self, Observe { observation, most }: Observe, _: &mut Context<Self>) {
        let (floor, robot) = (&self.floor, self.mind.robot());
        let post = |step| floor.post(Decided { robot, step: Some(step) });
        let decide =
            || self.mind.decide(&mut floor.crew_mut(), observation, floor.now(), most, post);
        if contain(decide).is_none() {
            tracing::error!(robot = ?floor.crew().name(robot), "a robot panicked while deciding");
            floor.post(Decided { robot, step: None });
        }
        floor.finish_one();
    }
}

/// Has a robot hand in the trial under way.
#[derive(Message)]
#[rtype(result = "()")]
pub(crate) struct Interrupt;

impl Handler<Interrupt> for Robot {
    type Result = ();

    fn handle(&mut self, _: Interrupt, _: &mut Context<Self>) {
        if contain(|| self.mind.interrupt(&mut self.floor.crew_mut())).is_none() {
            let crew = self.floor.crew();
            tracing::error!(robot = ?crew.name(self.mind.robot()), "a robot has lost its trial");
        }
        self.floor.finish_one();
    }
}

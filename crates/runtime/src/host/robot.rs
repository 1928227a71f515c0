//! The `Robot` actor: a shell round a decider.

use std::rc::Rc;

use actix::{Actor, Context, Handler, Message};
use tutela_core::{Decider, Observation};

use super::shared::{Decided, Shared};
use crate::panics::contain;

/// One robot, simulated or real.
pub(super) struct Robot {
    pub decider: Decider,
    pub shared: Rc<Shared>,
}

impl Actor for Robot {
    type Context = Context<Self>;
}

/// Asks a robot what to do.
#[derive(Message)]
#[rtype(result = "()")]
pub(super) struct Observe {
    pub observation: Observation,
    /// The most decisions to make, messages included.
    pub most: u32,
}

impl Handler<Observe> for Robot {
    type Result = ();

    fn handle(&mut self, Observe { observation, most }: Observe, _: &mut Context<Self>) {
        let Shared { state, now, batch, .. } = &*self.shared;
        let robot = self.decider.robot();
        let post = |step| batch.post(Decided { robot, step: Some(step) });
        let decide =
            || state.borrow_mut().decide(&mut self.decider, observation, now.get(), most, post);
        if contain(decide).is_none() {
            tracing::error!(robot = ?state.borrow().name(robot), "a robot panicked while deciding");
            batch.post(Decided { robot, step: None });
        }
        batch.finish_one();
    }
}

/// Has a robot hand in the trial under way.
#[derive(Message)]
#[rtype(result = "()")]
pub(super) struct Interrupt;

impl Handler<Interrupt> for Robot {
    type Result = ();

    fn handle(&mut self, _: Interrupt, _: &mut Context<Self>) {
        let Shared { state, batch, .. } = &*self.shared;
        let robot = self.decider.robot();
        if contain(|| state.borrow_mut().interrupt(&mut self.decider)).is_none() {
            tracing::error!(robot = ?state.borrow().name(robot), "a robot has lost its trial");
        }
        batch.finish_one();
    }
}

//! The `Robot` actor: a shell round a decider.

use std::rc::Rc;

use actix::{Actor, Context, Handler, Message};
use tutela_core::{Decider, Observation};

use crate::handle::{Decided, HostHandle};
use crate::panics::contain;

/// One robot, simulated or real.
pub(crate) struct Robot {
    pub decider: Decider,
    pub handle: Rc<HostHandle>,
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
        let (handle, robot) = (&self.handle, self.decider.robot());
        let post = |step| handle.post(Decided { robot, step: Some(step) });
        let decide =
            || handle.state_mut().decide(&mut self.decider, observation, handle.now(), most, post);
        if contain(decide).is_none() {
            tracing::error!(robot = ?handle.state().name(robot), "a robot panicked while deciding");
            handle.post(Decided { robot, step: None });
        }
        handle.finish_one();
    }
}

/// Has a robot hand in the trial under way.
#[derive(Message)]
#[rtype(result = "()")]
pub(crate) struct Interrupt;

impl Handler<Interrupt> for Robot {
    type Result = ();

    fn handle(&mut self, _: Interrupt, _: &mut Context<Self>) {
        if contain(|| self.handle.state_mut().interrupt(&mut self.decider)).is_none() {
            let host_state = self.handle.state();
            tracing::error!(robot = ?host_state.name(self.decider.robot()), "a robot has lost its trial");
        }
        self.handle.finish_one();
    }
}

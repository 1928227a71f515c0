//! The right to drive a host's robots.

use std::cell::RefCell;
use std::rc::Rc;

use actix::{Actor, Addr};
use tokio::sync::MutexGuard;
use tutela_core::host::RobotId;
use tutela_core::practice::Frame;
use tutela_core::task::RoleId;
use tutela_core::{Decider, Name, Observation, Value};

use super::robot::{Interrupt, Observe, Robot};
use super::shared::{Decided, Shared};
use crate::store::AgentStores;

/// Each robot's actor, by its id.
pub(super) type RobotActors = RefCell<Vec<Option<Addr<Robot>>>>;

/// The right to drive a host's robots. When it is dropped, what has changed is stored.
pub struct HostGuard<'a> {
    pub(super) shared: &'a Rc<Shared>,
    pub(super) robots: &'a RobotActors,
    pub(super) _lock: MutexGuard<'a, ()>,
}

impl HostGuard<'_> {
    /// Starts a robot, whose name no other of the host has. The seed draws its checks.
    pub fn join(&self, name: Name, role: RoleId, team: Option<&str>, seed: u64) -> RobotId {
        let robot = self.shared.state.borrow_mut().join(name, role, team, self.shared.now.get());
        let mut robots = self.robots.borrow_mut();
        if robots.len() <= robot.index() {
            robots.resize(robot.index() + 1, None);
        }
        let actor = Robot { decider: Decider::new(robot, seed), shared: self.shared.clone() };
        robots[robot.index()] = Some(actor.start());
        robot
    }

    /// Ends a robot.
    pub fn leave(&self, robot: RobotId) {
        self.shared.state.borrow_mut().leave(robot, self.shared.now.get());
        self.robots.borrow_mut()[robot.index()] = None;
    }

    /// Ends a robot that a teacher has retired, unless it is alive.
    pub(crate) async fn retire(&self, name: &str) {
        let Some(robot) = self.shared.state.borrow().to_retire(name, self.shared.now.get()) else {
            return;
        };
        self.interrupt(&[robot]).await;
        self.leave(robot);
    }

    /// Cuts short the trials of robots that are about to leave.
    pub async fn interrupt(&self, robots: &[RobotId]) {
        for robot in robots {
            if let Some(actor) = &self.robots.borrow()[robot.index()] {
                self.shared.batch.start_one();
                actor.do_send(Interrupt);
            }
        }
        self.collect(&mut Vec::new()).await;
    }

    /// Gives the monitor of a robot's world a tracking frame.
    pub fn track(&self, robot: RobotId, frame: &Frame) {
        self.shared.state.borrow_mut().take_frame(robot, frame, self.shared.now.get());
    }

    /// Notes that a robot is alive, and shares what it has observed, if anything.
    pub fn listen(&self, robot: RobotId, observed: Option<&[Value]>) {
        self.shared.state.borrow_mut().listen(robot, observed, self.shared.now.get());
    }

    /// Gives a robot an observation, on which it makes at most `most` decisions.
    ///
    /// No robot runs before the next `await`, so those of one batch all hear each other's shared
    /// features. Mailboxes need no bound, since a driver collects each batch before the next.
    pub fn observe(&self, robot: RobotId, observation: Observation, most: u32) {
        self.listen(robot, Some(&observation.observed));
        if let Some(actor) = &self.robots.borrow()[robot.index()] {
            self.shared.batch.start_one();
            actor.do_send(Observe { observation, most });
        }
    }

    /// Waits for the robots that were given observations, and puts their decisions in `decided`.
    pub async fn collect(&self, decided: &mut Vec<Decided>) {
        self.shared.batch.collect(decided).await;
    }
}

impl Drop for HostGuard<'_> {
    fn drop(&mut self) {
        let mut state = self.shared.state.borrow_mut();
        AgentStores::save(self.shared.stores.borrow_mut().as_mut(), &mut state);
        self.shared.report_timer.bring_forward(state.due());
    }
}

//! Driving a host's robots.

use std::rc::Rc;

use actix::Actor;
use tokio::sync::MutexGuard;
use tutela_core::host::RobotId;
use tutela_core::practice::Frame;
use tutela_core::task::RoleId;
use tutela_core::{Decider, Name, Observation, Value};

use super::{Decided, HostHandle};
use crate::practice_store;
use crate::robot::{Interrupt, Observe, Robot};

/// The right to drive a floor's robots.
pub struct HostGuard<'a> {
    handle: &'a Rc<HostHandle>,
    _guard: MutexGuard<'a, ()>,
}

impl<'a> HostGuard<'a> {
    pub(super) fn new(handle: &'a Rc<HostHandle>, _guard: MutexGuard<'a, ()>) -> Self {
        Self { handle, _guard }
    }

    /// Starts a robot, whose name no other of the host has. The seed draws its checks.
    pub fn join(&self, name: Name, role: RoleId, team: Option<&str>, seed: u64) -> RobotId {
        let handle = self.handle;
        let robot = handle.state_mut().join(name, role, team, handle.now());
        let mut robots = handle.robots.borrow_mut();
        if robots.len() <= robot.index() {
            robots.resize(robot.index() + 1, None);
        }
        let actor = Robot { decider: Decider::new(robot, seed), handle: handle.clone() };
        robots[robot.index()] = Some(actor.start());
        robot
    }

    /// Ends a robot.
    pub fn leave(&self, robot: RobotId) {
        self.handle.state_mut().leave(robot, self.handle.now());
        self.handle.robots.borrow_mut()[robot.index()] = None;
    }

    /// Ends a robot that a teacher has retired, unless it is alive.
    pub(crate) async fn retire(&self, name: &str) {
        let Some(robot) = self.handle.state().to_retire(name, self.handle.now()) else { return };
        self.interrupt(&[robot]).await;
        self.leave(robot);
    }

    /// Cuts short the trials of robots that are about to leave.
    pub async fn interrupt(&self, robots: &[RobotId]) {
        for robot in robots {
            if let Some(actor) = &self.handle.robots.borrow()[robot.index()] {
                self.handle.deciding.set(self.handle.deciding.get() + 1);
                actor.do_send(Interrupt);
            }
        }
        self.collect(&mut Vec::new()).await;
    }

    /// Gives the monitor of a robot's world a tracking frame.
    pub fn track(&self, robot: RobotId, frame: &Frame) {
        self.handle.state_mut().take_frame(robot, frame, self.handle.now());
    }

    /// Notes that a robot is alive, and shares what it has observed, if anything.
    pub fn listen(&self, robot: RobotId, observed: Option<&[Value]>) {
        self.handle.state_mut().listen(robot, observed, self.handle.now());
    }

    /// Gives a robot an observation, on which it makes at most `most` decisions.
    ///
    /// No robot runs before the next `await`, so those of one batch all hear each other's shared
    /// features. Mailboxes need no bound, since a driver collects each batch before the next.
    pub fn observe(&self, robot: RobotId, observation: Observation, most: u32) {
        self.listen(robot, Some(&observation.observed));
        if let Some(actor) = &self.handle.robots.borrow()[robot.index()] {
            self.handle.deciding.set(self.handle.deciding.get() + 1);
            actor.do_send(Observe { observation, most });
        }
    }

    /// Waits for the robots that were given observations, and puts their decisions in `decided`.
    pub async fn collect(&self, decided: &mut Vec<Decided>) {
        while self.handle.deciding.get() > 0 {
            self.handle.all_decided.notified().await;
        }
        decided.clear();
        std::mem::swap(decided, &mut self.handle.decided.borrow_mut());
    }
}

impl Drop for HostGuard<'_> {
    fn drop(&mut self) {
        // Before the turn's reply goes out, so that a trial that has ended survives a crash.
        let store_ops = self.handle.state_mut().take_store_ops();
        if !store_ops.is_empty() {
            practice_store::complain(&store_ops);
            self.handle
                .practice_store
                .borrow_mut()
                .iter_mut()
                .for_each(|practice_store| practice_store.write(&store_ops));
        }
        let changes = self.handle.state_mut().take_team_changes();
        if let Some(team_file) = self.handle.team_file.get() {
            team_file.write(changes);
        }
        let due = self.handle.state().due();
        if due < self.handle.alarm.get() {
            self.handle.alarm.set(due);
            self.handle.stirred.notify_one();
        }
    }
}

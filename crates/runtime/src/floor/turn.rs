//! Driving a host's robots.

use std::rc::Rc;

use actix::Actor;
use tokio::sync::MutexGuard;
use tutela_core::crew::RobotId;
use tutela_core::monitor::Frame;
use tutela_core::task::RoleId;
use tutela_core::{Mind, Name, Observation, Value};

use super::{Decided, Floor};
use crate::diary;
use crate::robot::{Interrupt, Observe, Robot};

/// The right to drive a floor's robots.
pub struct Turn<'a> {
    floor: &'a Rc<Floor>,
    _guard: MutexGuard<'a, ()>,
}

impl<'a> Turn<'a> {
    pub(super) fn new(floor: &'a Rc<Floor>, _guard: MutexGuard<'a, ()>) -> Self {
        Self { floor, _guard }
    }

    /// Starts a robot, whose name no other of the host has. The seed draws its checks.
    pub fn join(&self, name: Name, role: RoleId, team: Option<&str>, seed: u64) -> RobotId {
        let floor = self.floor;
        let robot = floor.crew_mut().join(name, role, team, floor.now());
        let mut robots = floor.robots.borrow_mut();
        if robots.len() <= robot.index() {
            robots.resize(robot.index() + 1, None);
        }
        let actor = Robot { mind: Mind::new(robot, seed), floor: floor.clone() };
        robots[robot.index()] = Some(actor.start());
        robot
    }

    /// Ends a robot.
    pub fn leave(&self, robot: RobotId) {
        self.floor.crew_mut().leave(robot, self.floor.now());
        self.floor.robots.borrow_mut()[robot.index()] = None;
    }

    /// Ends a robot that a teacher has retired, unless it is alive.
    pub(crate) async fn retire(&self, name: &str) {
        let Some(robot) = self.floor.crew().to_retire(name, self.floor.now()) else { return };
        self.interrupt(&[robot]).await;
        self.leave(robot);
    }

    /// Cuts short the trials of robots that are about to leave.
    pub async fn interrupt(&self, robots: &[RobotId]) {
        for robot in robots {
            if let Some(actor) = &self.floor.robots.borrow()[robot.index()] {
                self.floor.deciding.set(self.floor.deciding.get() + 1);
                actor.do_send(Interrupt);
            }
        }
        self.collect(&mut Vec::new()).await;
    }

    /// Gives the monitor of a robot's world a tracking frame.
    pub fn track(&self, robot: RobotId, frame: &Frame) {
        self.floor.crew_mut().take_frame(robot, frame, self.floor.now());
    }

    /// Notes that a robot is alive, and shares what it has observed, if anything.
    pub fn listen(&self, robot: RobotId, observed: Option<&[Value]>) {
        self.floor.crew_mut().listen(robot, observed, self.floor.now());
    }

    /// Gives a robot an observation, on which it makes at most `most` decisions.
    ///
    /// No robot runs before the next `await`, so those of one batch all hear each other's shared
    /// features. Mailboxes need no bound, since a driver collects each batch before the next.
    pub fn observe(&self, robot: RobotId, observation: Observation, most: u32) {
        self.listen(robot, Some(&observation.observed));
        if let Some(actor) = &self.floor.robots.borrow()[robot.index()] {
            self.floor.deciding.set(self.floor.deciding.get() + 1);
            actor.do_send(Observe { observation, most });
        }
    }

    /// Waits for the robots that were given observations, and puts their decisions in `decided`.
    pub async fn collect(&self, decided: &mut Vec<Decided>) {
        while self.floor.deciding.get() > 0 {
            self.floor.all_decided.notified().await;
        }
        decided.clear();
        std::mem::swap(decided, &mut self.floor.decided.borrow_mut());
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        // Before the turn's reply goes out, so that a trial that has ended survives a crash.
        let chores = self.floor.crew_mut().take_chores();
        if !chores.is_empty() {
            diary::complain(&chores);
            self.floor.diary.borrow_mut().iter_mut().for_each(|diary| diary.write(&chores));
        }
        let changes = self.floor.crew_mut().take_team_changes();
        if let Some(team_file) = self.floor.team_file.get() {
            team_file.write(changes);
        }
        let due = self.floor.crew().due();
        if due < self.floor.alarm.get() {
            self.floor.alarm.set(due);
            self.floor.stirred.notify_one();
        }
    }
}

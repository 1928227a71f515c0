//! An agent's robots: the product's host, and a decider for each.

use std::collections::BTreeMap;

use tutela_core::host::{HostState, RobotId};
use tutela_core::log::LogState;
use tutela_core::task::Role;
use tutela_core::{Decider, Moment, Name, Observation, Step};

use crate::robot::{Robot, TEAMS};

pub struct Host {
    pub host_state: HostState,
    deciders: BTreeMap<Name, Decider>,
}

impl Host {
    pub fn new(host_state: HostState) -> Self {
        Self { host_state, deciders: BTreeMap::new() }
    }

    pub fn log(&self) -> &LogState {
        self.host_state.log()
    }

    fn id(&self, name: &str) -> RobotId {
        self.deciders[name].robot()
    }

    pub fn role(&self, name: &str) -> &Role {
        self.host_state.role(self.id(name))
    }

    pub fn join(&mut self, robot: &Robot, seed: u64, now: Moment) {
        // It may have been here before, and gone without a word.
        self.leave(&robot.name, now);
        let role = self.log().task().role_named(robot.kind.name()).expect("all tasks have it");
        let team = robot.team.map(|team| TEAMS[team]);
        let id = self.host_state.join(robot.name.clone(), role.id, team, now);
        self.deciders.insert(robot.name.clone(), Decider::new(id, seed));
    }

    pub fn leave(&mut self, name: &str, now: Moment) {
        if let Some(mut decider) = self.deciders.remove(name) {
            self.host_state.interrupt(&mut decider);
            self.host_state.leave(decider.robot(), now);
        }
    }

    pub fn keep_alive(&mut self, name: &str, now: Moment) {
        self.host_state.listen(self.id(name), None, now);
    }

    /// Any messages and then an action, or nothing if another robot holds the name.
    pub fn decide(&mut self, name: &str, observation: Observation, now: Moment) -> Vec<Step> {
        let decider = self.deciders.get_mut(name).expect("the robot has joined");
        self.host_state.listen(decider.robot(), Some(&observation.observed), now);
        let mut steps = Vec::new();
        if !self.host_state.is_taken(decider.robot(), now) {
            self.host_state.decide(decider, observation, now, u32::MAX, |step| steps.push(step));
        }
        steps
    }
}

//! An agent's robots: the product's crew, and a mind for each.

use std::collections::BTreeMap;

use tutela_core::crew::{Crew, RobotId};
use tutela_core::log::Ledger;
use tutela_core::task::Role;
use tutela_core::{Mind, Moment, Name, Observation, Step};

use crate::robot::{Robot, TEAMS};

pub struct Host {
    pub crew: Crew,
    minds: BTreeMap<Name, Mind>,
}

impl Host {
    pub fn new(crew: Crew) -> Self {
        Self { crew, minds: BTreeMap::new() }
    }

    pub fn ledger(&self) -> &Ledger {
        self.crew.ledger()
    }

    fn id(&self, name: &str) -> RobotId {
        self.minds[name].robot()
    }

    pub fn role(&self, name: &str) -> &Role {
        self.crew.role(self.id(name))
    }

    pub fn join(&mut self, robot: &Robot, seed: u64, now: Moment) {
        // It may have been here before, and gone without a word.
        self.leave(&robot.name, now);
        let role = self.ledger().task().role_named(robot.kind.name()).expect("all tasks have it");
        let team = robot.team.map(|team| TEAMS[team]);
        let id = self.crew.join(robot.name.clone(), role.id, team, now);
        self.minds.insert(robot.name.clone(), Mind::new(id, seed));
    }

    pub fn leave(&mut self, name: &str, now: Moment) {
        if let Some(mut mind) = self.minds.remove(name) {
            mind.interrupt(&mut self.crew);
            self.crew.leave(mind.robot(), now);
        }
    }

    pub fn keep_alive(&mut self, name: &str, now: Moment) {
        self.crew.listen(self.id(name), None, now);
    }

    /// Any messages and then an action, or nothing if another robot holds the name.
    pub fn decide(&mut self, name: &str, observation: Observation, now: Moment) -> Vec<Step> {
        let mind = self.minds.get_mut(name).expect("the robot has joined");
        self.crew.listen(mind.robot(), Some(&observation.observed), now);
        let mut steps = Vec::new();
        if !self.crew.is_taken(mind.robot(), now) {
            mind.decide(&mut self.crew, observation, now, u32::MAX, |step| steps.push(step));
        }
        steps
    }
}

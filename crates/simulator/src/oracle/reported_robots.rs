//! The robots that the hub has been told of, and so must name if a pause does not reach them.

use tutela_core::Name;
use tutela_core::wire::Report;

use crate::robot::Robot;

struct Stay {
    name: Name,
    agent: usize,
    since: u64,
    /// When the hub first got a report with this robot.
    reported: Option<u64>,
}

/// Each robot's stay at an agent. It lasts through that agent's restarts.
#[derive(Default)]
pub struct ReportedRobots(Vec<Stay>);

impl ReportedRobots {
    fn find(&self, agent: usize, name: &str) -> Option<&Stay> {
        self.0.iter().find(|stay| stay.agent == agent && *stay.name == *name)
    }

    pub fn join(&mut self, robot: &Robot, now: u64) {
        if self.find(robot.agent, &robot.name).is_none() {
            let name = robot.name.clone();
            self.0.push(Stay { name, agent: robot.agent, since: now, reported: None });
        }
    }

    pub fn leave(&mut self, name: &str) {
        self.0.retain(|stay| *stay.name != *name);
    }

    pub fn note(&mut self, agent: usize, report: &Report, sent: u64, now: u64) {
        let is_new = |stay: &&mut Stay| stay.reported.is_none() && stay.since < sent;
        for stay in self.0.iter_mut().filter(is_new).filter(|stay| stay.agent == agent) {
            if report.robots.iter().any(|view| view.name == stay.name) {
                stay.reported = Some(now);
            }
        }
    }

    /// Notes that the hub has lost what it was told from `since` on.
    pub fn forget(&mut self, since: u64) {
        for stay in &mut self.0 {
            stay.reported.take_if(|at| *at >= since);
        }
    }

    /// When the hub was first told that an agent has a robot.
    pub fn since(&self, agent: usize, name: &str) -> Option<u64> {
        self.find(agent, name)?.reported
    }
}

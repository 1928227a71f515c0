//! Who is in which team, what each has told it, and who could know that.

use tutela_core::Name;
use tutela_core::wire::{Run, TeamUpdate, TeamUpdates};

use super::reported_robots::ReportedRobots;
use crate::robot::{Robot, TEAMS};
use crate::task::Kind;
use crate::{Checked, require};

/// What one robot has told its teams.
struct Speaker {
    name: Name,
    kind: Kind,
    /// The agent and team that it has joined, until it leaves or that agent ends.
    joined: Option<(usize, Option<usize>)>,
    has_ever_joined: bool,
    /// What it has shared or sent since it joined.
    told: Option<f64>,
    /// Whether it has returned, and has neither sent nor observed its start value since.
    is_unconfirmed: bool,
    /// For each team, when it last stood by having told it false, and true.
    vouched: [[Option<u64>; 2]; 2],
}

/// A robot's time in a team. It lasts through silence and restarts, until the robot leaves.
struct Membership {
    robot: usize,
    agent: usize,
    team: usize,
    /// For each run of its agent, the sequence number of its first team update.
    first_updates: Vec<(Run, u64)>,
    /// A bit for each agent that has heard it while it had a robot in the team.
    reached_agents: u8,
}

pub struct Teams {
    /// By the robots' numbers.
    speakers: Vec<Speaker>,
    memberships: Vec<Membership>,
    /// For each agent and team, when the agent first had a robot there.
    entered: Vec<[Option<u64>; 2]>,
}

impl Teams {
    pub fn new(agents: usize, robots: &[Robot]) -> Self {
        let speaker = |robot: &Robot| Speaker {
            name: robot.name.clone(),
            kind: robot.kind,
            joined: None,
            has_ever_joined: false,
            told: None,
            is_unconfirmed: false,
            vouched: Default::default(),
        };
        let speakers = robots.iter().map(speaker).collect();
        Self { speakers, memberships: Vec::new(), entered: vec![[None; 2]; agents] }
    }

    pub fn has_joined(&self, robot: &Robot) -> bool {
        self.speakers[robot.number].joined.is_some()
    }

    /// Whether two robots have had this name. The hub goes by names, and so keeps track of one.
    pub fn is_shared(&self, name: &str) -> bool {
        let bearers = self.speakers.iter().filter(|speaker| *speaker.name == *name);
        bearers.filter(|speaker| speaker.has_ever_joined).count() > 1
    }

    pub fn told(&self, robot: &Robot) -> Option<f64> {
        self.speakers[robot.number].told
    }

    /// Whether a robot's team may hear null in place of its start value.
    pub fn is_unconfirmed(&self, robot: &Robot) -> bool {
        self.speakers[robot.number].is_unconfirmed
    }

    /// Notes that what a robot has last sent is what it observes.
    pub fn confirm(&mut self, robot: &Robot) {
        self.speakers[robot.number].is_unconfirmed = false;
    }

    pub fn join(&mut self, robot: &Robot, now: u64) {
        let has_returned =
            self.speakers.iter().any(|one| one.name == robot.name && one.has_ever_joined);
        let speaker = &mut self.speakers[robot.number];
        speaker.is_unconfirmed = has_returned && robot.kind == Kind::Carrier;
        speaker.joined = Some((robot.agent, robot.team));
        speaker.has_ever_joined = true;
        speaker.told = (robot.kind == Kind::Carrier).then_some(0.0);
        let Some(team) = robot.team else { return };
        self.entered[robot.agent][team].get_or_insert(now);
        if self.memberships.iter().all(|member| member.robot != robot.number) {
            self.memberships.push(Membership {
                robot: robot.number,
                agent: robot.agent,
                team,
                first_updates: Vec::new(),
                reached_agents: 0,
            });
        }
    }

    pub fn leave(&mut self, agent: usize, name: &str) {
        for speaker in self.speakers.iter_mut().filter(|speaker| *speaker.name == *name) {
            speaker.joined.take_if(|(joined, _)| *joined == agent);
        }
        self.end_memberships(name);
    }

    pub fn end_memberships(&mut self, name: &str) {
        self.memberships.retain(|member| *self.speakers[member.robot].name != *name);
    }

    pub fn crash_agent(&mut self, agent: usize) {
        for speaker in &mut self.speakers {
            speaker.joined.take_if(|(joined, _)| *joined == agent);
        }
    }

    /// Notes that an agent has lost what it had stored of its teams.
    pub fn forget_at_agent(&mut self, agent: usize) {
        self.entered[agent] = [None; 2];
        self.forget_heard(agent);
    }

    /// Notes that an agent may not have stored whom it has heard.
    pub fn forget_heard(&mut self, agent: usize) {
        self.memberships.iter_mut().for_each(|member| member.reached_agents &= !(1 << agent));
    }

    /// Notes what a robot has shared or sent.
    pub fn tell(&mut self, robot: &Robot, value: Option<f64>, now: u64) {
        self.speakers[robot.number].told = value;
        self.vouch(robot, now);
    }

    /// Notes that a robot is alive, and stands by what it has told.
    pub fn vouch(&mut self, robot: &Robot, now: u64) {
        let speaker = &mut self.speakers[robot.number];
        if let (Some(team), Some(told)) = (robot.team, speaker.told) {
            speaker.vouched[team][told as usize] = Some(now);
        }
    }

    /// Calls `each` with every team update of a robot that is in its team, and that robot's membership.
    fn match_updates(
        &mut self,
        updates: &TeamUpdates,
        mut each: impl FnMut(&mut Membership, &TeamUpdate),
    ) {
        for update in updates.updates.iter().filter(|update| update.said.is_some()) {
            for member in &mut self.memberships {
                let name = &self.speakers[member.robot].name;
                if *name == update.robot && *TEAMS[member.team] == *update.team {
                    each(member, update);
                }
            }
        }
    }

    pub fn speak(&mut self, agent: usize, updates: &TeamUpdates) {
        self.match_updates(updates, |member, update| {
            if member.agent == agent
                && member.first_updates.iter().all(|(run, _)| *run != update.run)
            {
                member.first_updates.push((update.run, update.sequence));
            }
        });
    }

    pub fn reach_agent(&mut self, agent: usize, updates: &TeamUpdates) {
        let is_in = |team| self.speakers.iter().any(|one| one.joined == Some((agent, Some(team))));
        let listens = [0, 1].map(is_in);
        self.match_updates(updates, |member, update| {
            if member.has_spoken(update) && listens[member.team] {
                member.reached_agents |= 1 << agent;
            }
        });
    }

    /// Checks a value that a robot has heard. Nothing said before `fresh_from` counts.
    pub fn check_heard(
        &self,
        robot: &Robot,
        heard: f64,
        fresh_from: u64,
        reported: &ReportedRobots,
    ) -> Checked {
        let is_fresh = |mate: &Speaker| {
            robot.team.is_some_and(|team| mate.vouched[team][heard as usize] >= Some(fresh_from))
        };
        let mates = self.speakers.iter().filter(|mate| mate.kind != robot.kind);
        require!(Hearing, mates.clone().any(is_fresh), "heard what nobody said since {fresh_from}");
        if heard == 1.0 {
            return Ok(());
        }
        let is_known = |member: &&Membership| self.is_known_to(member, robot, reported);
        for member in self.memberships.iter().filter(is_known) {
            let Speaker { name, kind, .. } = &self.speakers[member.robot];
            let has_said_so = mates.clone().any(|mate| mate.name == *name && is_fresh(mate));
            require!(
                Presence,
                *kind == robot.kind || has_said_so || self.is_shared(name),
                "took {name} for absent"
            );
        }
        Ok(())
    }

    /// Whether a robot can know of a teammate: its agent has heard of it, or the hub had before
    /// that agent came into the team.
    fn is_known_to(&self, member: &Membership, robot: &Robot, reported: &ReportedRobots) -> bool {
        let reached_hub = reported.since(member.agent, &self.speakers[member.robot].name);
        let entered = self.entered[robot.agent][member.team];
        let is_beside = self.speakers[member.robot].joined == Some((robot.agent, robot.team));
        robot.team == Some(member.team)
            && (is_beside
                || member.reached_agents >> robot.agent & 1 == 1
                || reached_hub.is_some_and(|at| Some(at) < entered))
    }
}

impl Membership {
    /// Whether a team update is of this membership, and not a late one of an earlier.
    fn has_spoken(&self, update: &TeamUpdate) -> bool {
        self.first_updates.iter().any(|&(run, first)| run == update.run && first <= update.sequence)
    }
}

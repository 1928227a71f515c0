//! The agents' robots and their teams, which the hub remembers until they leave or are retired.
//!
//! This is no part of the log, which robots that come and go would grow for ever. The shell stores
//! each [`RegistryChange`], and gives them back at the next start.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use super::departures::Departures;
use super::strangers::Strangers;
use crate::gateway::connections::HostId;
use crate::name::speaks_for;
use crate::routing::Peer;
use crate::share::Shares;
use crate::task::Task;
use crate::wire::{Gone, Run, TeamList, TeamQuery};
use crate::{Moment, Name};

/// The most robots that are kept by name. Any more are only counted.
pub(super) const MOST_ROBOTS: usize = 65_536;
/// The most agents that are remembered before they have named a robot.
const MOST_UNIDENTIFIED: usize = 4096;

/// A robot of the fleet.
#[derive(Clone, Debug, PartialEq)]
pub struct Registration {
    /// The name of its role.
    pub role: Name,
    /// Its team.
    pub team: Option<Name>,
    /// The name of its agent, if that has given one.
    pub agent: Option<Name>,
    /// Its agent's token.
    pub peer: Peer,
    /// Its agent's run. Only that run, or one that it has moved to, can say that it has left.
    pub run: Run,
}

impl Registration {
    pub(super) fn host(&self) -> HostId {
        HostId { peer: self.peer.clone(), run: self.run }
    }

    /// The revoked token whose robots the robot `name` stands for in its team, if it does.
    pub(super) fn placeholder_for(&self, name: &str) -> Option<&Name> {
        let token = self.agent.as_ref().filter(|_| self.peer == Peer::Owner)?;
        (**token != *name && speaks_for(token, name)).then_some(token)
    }
}

/// What the hub knows of a robot's name.
#[derive(Clone, Debug, PartialEq)]
pub enum Presence {
    /// It is in the fleet, heard or not.
    Registered(Registration),
    /// It said `leave` to this run of an agent.
    Left(Run),
    /// A teacher retired it.
    Retired,
}

/// Something to store. It takes the place of the last change of its kind with the same name.
#[derive(Clone, Debug, PartialEq)]
pub enum RegistryChange {
    /// What is known of a robot, or `None` to forget it.
    Robot(Name, Option<Presence>),
    /// The token of an agent that has connected and named no robot, or `None` to forget it.
    Agent(Name, Option<Peer>),
}

pub struct Registry {
    /// Each with when it was last known to be active.
    robots: BTreeMap<Name, (Registration, Moment)>,
    teams: BTreeMap<Name, BTreeSet<Name>>,
    /// How many robots each agent has.
    agents: BTreeMap<Name, usize>,
    unidentified: BTreeMap<Name, Peer>,
    left: Departures,
    /// Apart from `left`, so that no robot can push a teacher's word out.
    retired: Departures,
    shares: Shares,
    changes: Vec<RegistryChange>,
}

impl Default for Registry {
    fn default() -> Self {
        let (robots, teams, agents, unidentified, left, retired, changes) = Default::default();
        let shares = Shares::new(MOST_ROBOTS);
        Self { robots, teams, agents, unidentified, left, retired, shares, changes }
    }
}

impl Registry {
    pub fn robot(&self, name: &str) -> Option<&Registration> {
        self.robots.get(name).map(|(registration, _)| registration)
    }

    /// When a registered robot was last known to be active.
    pub fn seen(&self, name: &str) -> Option<Moment> {
        self.robots.get(name).map(|(_, seen)| *seen)
    }

    pub fn robots(&self) -> impl Iterator<Item = (&Name, &Registration)> {
        self.robots.iter().map(|(name, (registration, _))| (name, registration))
    }

    pub fn in_team(&self, team: &str) -> impl Iterator<Item = &Name> {
        self.teams.get(team).into_iter().flatten()
    }

    /// The agents that have connected, and have named no robot.
    pub fn unidentified(&self) -> impl Iterator<Item = &Name> {
        self.unidentified.keys()
    }

    pub fn is_unidentified(&self, agent: &str) -> bool {
        self.unidentified.contains_key(agent)
    }

    /// The robots that stand for a revoked token's in their teams, each with the token's name.
    pub fn placeholders(&self) -> impl Iterator<Item = (&Name, &Name)> {
        self.robots().filter_map(|(name, robot)| Some((name, robot.placeholder_for(name)?)))
    }

    /// The names of the robot tokens that hold any room here.
    pub fn tokens(&self) -> impl Iterator<Item = &Name> {
        self.shares.holders().chain(self.unidentified.values()).filter_map(Peer::token)
    }

    /// When a robot that is not registered was retired.
    pub fn retired(&self, name: &str) -> Option<Moment> {
        self.retired.get(name)
    }

    pub fn knows(&self, name: &str) -> bool {
        self.robots.contains_key(name)
            || self.unidentified.contains_key(name)
            || self.left.get(name).or(self.retired.get(name)).is_some()
    }

    pub fn take_changes(&mut self) -> Vec<RegistryChange> {
        std::mem::take(&mut self.changes)
    }

    /// Notes where a robot was when it `observed`, unless it has been seen since. Says whether it
    /// is registered, for which its token must have room.
    pub fn register(&mut self, name: &Name, robot: Registration, observed: Moment) -> bool {
        match self.robots.get_mut(name) {
            Some((_, seen)) if observed < *seen => {}
            Some((known, seen)) if *known == robot => *seen = observed,
            None if !self.shares.has_room(&robot.peer) => return false,
            _ => self.set(name, Some(Presence::Registered(robot)), observed),
        }
        true
    }

    /// Notes that a robot has left `host`.
    pub fn leave(&mut self, name: &Name, host: &HostId, now: Moment) {
        if let Some(robot) = self.robot(name).filter(|robot| robot.host() == *host) {
            self.set(name, robot.team.is_some().then_some(Presence::Left(host.run)), now);
        }
    }

    /// Notes that all robots have left `host`.
    pub fn finish(&mut self, host: &HostId, now: Moment) {
        for name in self.names(|robot| robot.host() == *host) {
            self.leave(&name, host, now);
        }
    }

    pub fn retire(&mut self, name: &Name, now: Moment) {
        self.identify(name);
        let placeholders = self.placeholders().filter(|(_, token)| *token == name);
        for robot in Vec::from_iter(placeholders.map(|(robot, _)| robot.clone())) {
            self.set(&robot, None, now);
        }
        self.set(name, Some(Presence::Retired), now);
    }

    /// Frees the share of a revoked token, and returns the names that leave the lists. Its robots
    /// may still be moving, so the one with the token's own name stays, one of each role stays in
    /// each team as a placeholder, and the agent counts as one that has named no robot.
    pub fn revoke(&mut self, token: &Name, now: Moment) -> Vec<Name> {
        let mut names = self.names(|robot| robot.peer.token() == Some(token));
        let mut places = BTreeSet::new();
        for name in &names {
            let kept = self.robot(name).cloned().filter(|Registration { team, role, .. }| {
                team.is_some() && places.insert((team.clone(), role.clone())) || name == token
            });
            let kept = kept.map(|robot| Registration { peer: Peer::Owner, ..robot });
            self.set(name, kept.map(Presence::Registered), now);
        }
        names.retain(|name| name != token);
        if !names.is_empty() || self.unidentified.contains_key(token) {
            self.unidentified.insert(token.clone(), Peer::Owner);
            self.changes.push(RegistryChange::Agent(token.clone(), Some(Peer::Owner)));
        }
        names
    }

    /// Forgets the robots whose role `task` lacks, as their agents do.
    pub fn retask(&mut self, task: &Task, now: Moment) {
        for name in self.names(|robot| task.role_named(&robot.role).is_err()) {
            self.set(&name, None, now);
        }
    }

    /// Notes that an agent has connected. Until it names a robot, it stands for its robots.
    pub fn greet(&mut self, agent: &Name, peer: &Peer) {
        let is_known = self.agents.contains_key(agent) || self.unidentified.contains_key(agent);
        let has_room = peer.token().is_some() || self.unidentified.len() < MOST_UNIDENTIFIED;
        if !is_known && has_room {
            self.unidentified.insert(agent.clone(), peer.clone());
            self.changes.push(RegistryChange::Agent(agent.clone(), Some(peer.clone())));
        }
    }

    /// Notes that an agent has named a robot, or has ended without any.
    pub fn identify(&mut self, agent: &Name) {
        if self.unidentified.remove(agent).is_some() {
            self.changes.push(RegistryChange::Agent(agent.clone(), None));
        }
    }

    /// Answers `query` with at most `limit` members, among them the team's strangers.
    pub fn list(
        &self,
        query: TeamQuery,
        strangers: &Strangers,
        limit: usize,
        task: &Task,
        now: Moment,
    ) -> TeamList {
        let TeamQuery { team, after, missing, asked_ms } = query;
        let from = after.clone().map_or(Bound::Unbounded, Bound::Excluded);
        let names =
            self.teams.get(&team).map(|names| names.range((from.clone(), Bound::Unbounded)));
        let registered =
            names.unwrap_or_default().filter_map(|name| Some((name, &self.robot(name)?.role)));
        let strangers = strangers.in_team(&team, from).filter(|(name, _)| self.is_stranger(name));
        let first = BTreeMap::from_iter(registered.take(limit + 1).chain(strangers));
        let mut known = first
            .into_iter()
            .filter_map(|(name, role)| Some((name.clone(), task.role_named(role).ok()?.id)));
        let members = known.by_ref().take(limit).collect();
        let is_last = known.next().is_none();
        let gone = missing.into_iter().filter_map(|(robot, _)| {
            let went = self.gone_from(&team, &robot)?;
            let left = self.left.run(&robot).filter(|_| self.left.get(&robot) == Some(went));
            Some(Gone { robot, age_ms: now.since(went), left })
        });
        let gone = gone.collect();
        TeamList { team, after, members, is_last, gone, asked_ms }
    }

    /// The last time at which a robot was known not to be in `team`.
    fn gone_from(&self, team: &Name, name: &str) -> Option<Moment> {
        if let Some((robot, seen)) = self.robots.get(name) {
            return (robot.team.as_ref() != Some(team)).then_some(*seen);
        }
        self.departed(name)
    }

    /// Whether the hub knows neither that a robot is in the fleet nor that it has gone.
    pub fn is_stranger(&self, name: &str) -> bool {
        !self.robots.contains_key(name) && self.departed(name).is_none()
    }

    /// When a robot that is not registered left or was retired. Retiring `r1` covers each such
    /// `r1/…`, so that one word clears away a revoked token's robots.
    fn departed(&self, name: &str) -> Option<Moment> {
        let above = name.match_indices('/').map(|(end, _)| &name[..end]);
        let retired = above.chain([name]).filter_map(|name| self.retired.get(name));
        retired.chain(self.left.get(name)).max()
    }

    fn names(&self, keep: impl Fn(&Registration) -> bool) -> Vec<Name> {
        let kept = self.robots().filter(|(_, robot)| keep(robot));
        kept.map(|(name, _)| name.clone()).collect()
    }

    /// Takes a change that was stored at `at`.
    pub fn restore(&mut self, change: RegistryChange, at: Moment) {
        match change {
            RegistryChange::Robot(name, presence) => self.apply(&name, presence, at),
            RegistryChange::Agent(name, Some(peer)) => drop(self.unidentified.insert(name, peer)),
            RegistryChange::Agent(name, None) => drop(self.unidentified.remove(&name)),
        }
    }

    fn set(&mut self, name: &Name, presence: Option<Presence>, now: Moment) {
        self.changes.push(RegistryChange::Robot(name.clone(), presence.clone()));
        self.apply(name, presence, now);
        if let Some(oldest) = self.left.excess().or(self.retired.excess()) {
            self.set(&oldest, None, now);
        }
    }

    fn apply(&mut self, name: &Name, presence: Option<Presence>, at: Moment) {
        self.remove(name);
        match presence {
            Some(Presence::Registered(robot)) => self.insert(name, robot, at),
            Some(Presence::Left(run)) => self.left.insert(name, at, Some(run)),
            Some(Presence::Retired) => self.retired.insert(name, at, None),
            None => {}
        }
    }

    fn insert(&mut self, name: &Name, robot: Registration, at: Moment) {
        self.shares.add(&robot.peer);
        if let Some(team) = &robot.team {
            self.teams.entry(team.clone()).or_default().insert(name.clone());
        }
        if let Some(agent) = &robot.agent {
            *self.agents.entry(agent.clone()).or_default() += 1;
        }
        self.robots.insert(name.clone(), (robot, at));
    }

    fn remove(&mut self, name: &Name) {
        self.left.remove(name);
        self.retired.remove(name);
        let Some((robot, _)) = self.robots.remove(name) else { return };
        self.shares.remove(&robot.peer);
        if let Some(team) = &robot.team
            && let Some(names) = self.teams.get_mut(team)
        {
            names.remove(name);
            if names.is_empty() {
                self.teams.remove(team);
            }
        }
        if let Some(agent) = &robot.agent
            && let Some(count) = self.agents.get_mut(agent)
        {
            *count -= 1;
            if *count == 0 {
                self.agents.remove(agent);
            }
        }
    }
}

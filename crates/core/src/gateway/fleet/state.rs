//! The fleet as a whole. It keeps the registry, the hosts and the team router in agreement.

use std::collections::{BTreeMap, BTreeSet};

use super::autonomy::Autonomy;
use super::hosts::{Hosts, Unreached, drop_unsound_robots};
use super::name_claims::AGE_BLUR_MS;
use super::registry::{Registration, Registry, RegistryChange};
use super::strangers::Strangers;
use crate::gateway::connections::{Connection, Connections, HostId};
use crate::log::{LogState, Pauses};
use crate::name::{check_name, speaks_for};
use crate::recovery::LogIndex;
use crate::routing::{ConnectionId, Network, Peer, TeamRouter};
use crate::task::Task;
use crate::wire::{
    Down, Leaver, MOST_MISSING_ASKED, MOST_TEAMS_ASKED, Report, RobotView, Status, TeamLists,
    TeamQuery, TeamUpdate, TeamUpdates,
};
use crate::{Moment, Name};

/// The most team members in one message.
const MOST_LISTED: usize = 2048;
/// More would overflow a connection, so a host with many taken names hears of them in turn.
const REFUSALS_PER_BEAT: usize = 48;

pub struct Fleet {
    /// The one part that outlasts a change of task. Hosts report the others again.
    registry: Registry,
    strangers: Strangers,
    hosts: Hosts,
    autonomy: Autonomy,
    team_router: TeamRouter,
}

impl Fleet {
    pub fn new(task: &Task) -> Self {
        let (registry, strangers, team_router) = Default::default();
        Self {
            registry,
            strangers,
            hosts: Hosts::new(task),
            autonomy: Autonomy::new(task),
            team_router,
        }
    }

    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    pub fn hosts(&self) -> &Hosts {
        &self.hosts
    }

    pub fn autonomy(&self) -> &Autonomy {
        &self.autonomy
    }

    pub fn restore(&mut self, change: RegistryChange, at: Moment) {
        self.registry.restore(change, at);
    }

    pub fn take_registry_changes(&mut self) -> Vec<RegistryChange> {
        self.registry.take_changes()
    }

    /// Starts over with `task`. Every registered robot is offline until its agent reports.
    pub fn retask(&mut self, task: &Task, now: Moment) {
        *self = Self { registry: std::mem::take(&mut self.registry), ..Self::new(task) };
        self.registry.retask(task, now);
        for (name, robot) in self.registry.robots() {
            self.hosts.expect(name, robot, task, now);
        }
    }

    pub fn tick(&mut self, log: &LogState, now: Moment) {
        self.strangers.forget(|robot, _| !self.registry.is_stranger(robot));
        self.team_router.make_room(now);
        self.autonomy.plot(log.task().roles.iter().map(|role| log.count(role.id)).sum(), now);
    }

    /// Names the agent on a connection. The first name holds.
    pub fn greet(&mut self, connection: &mut Connection, name: Name) {
        if connection.agent.is_none() && check_name(&name).is_ok() {
            self.registry.greet(&name, &connection.peer);
            connection.agent = Some(name);
        }
    }

    pub fn lose(&mut self, host: &HostId) {
        self.hosts.lose(host);
    }

    /// Forgets the robots of a host that has said goodbye.
    pub fn finish(&mut self, host: &HostId, agent: Option<Name>, now: Moment) {
        self.hosts.finish(host);
        self.registry.finish(host, now);
        if let Some(agent) = agent {
            self.registry.identify(&agent);
        }
        self.team_router
            .forget(|update| update.run == host.run && host.peer.speaks_for(&update.robot));
    }

    /// Takes the robots of a host's report. An agent's are registered, and a simulation's are not.
    pub fn report(
        &mut self,
        from: ConnectionId,
        host: &HostId,
        mut report: Report,
        task: &Task,
        now: Moment,
        connections: &mut Connections,
    ) {
        drop_unsound_robots(&mut report, &host.peer, task);
        self.hosts.add_lateness(host, &mut report, now);
        let agent = connections.agent(from);
        let registration = |view: &RobotView| Registration {
            role: task.role(view.role).name.as_str().into(),
            team: view.team.clone(),
            agent: agent.clone(),
            peer: host.peer.clone(),
            run: host.run,
        };
        let observed = |view: &RobotView| now.ago(view.quiet_ms);
        let mut robots = Vec::new();
        let mut left = Vec::new();
        if !report.head.simulated {
            if let Some(agent) = agent.as_ref().filter(|_| !report.robots.is_empty()) {
                self.registry.identify(agent);
            }
            for leaver in &report.left {
                self.take_leaver(leaver, host, agent.as_ref(), now);
            }
            report.robots.retain(|view| {
                if self.is_gone(view, host) {
                    connections.send(from, Down::Retired(view.name.clone()));
                    return false;
                }
                if view.status == Status::Offline {
                    // It may have been a refused twin, so only its joining shows a move.
                    let joined = now.ago(view.age_ms);
                    return self.registry.register(&view.name, registration(view), joined);
                }
                self.registry.robot(&view.name).is_some()
                    || self.registry.register(&view.name, registration(view), observed(view))
            });
            robots = report.robots.clone();
            left = report.left.clone();
        }
        let growth = self.hosts.report(host, from, report, task, now);
        self.autonomy.add(&growth, now);
        // A robot that may have moved is stored at once, as its new agent may soon be cut off. If it
        // is a twin, the holder's next observation puts that right.
        for view in robots.iter().filter(|view| view.status != Status::Offline) {
            if self.hosts.is_shown_on(&view.name, host) {
                self.registry.register(&view.name, registration(view), observed(view));
            }
        }
        for Leaver { robot: name, .. } in &left {
            if let Some(robot) = self.registry.robot(name) {
                self.hosts.expect(name, robot, task, now);
            }
        }
    }

    /// A robot may come from a lost host and leave again before any report has named it. It then
    /// leaves the host that it is registered on.
    fn take_leaver(&mut self, leaver: &Leaver, host: &HostId, agent: Option<&Name>, now: Moment) {
        let name = &leaver.robot;
        let Some((robot, seen)) = self.registry.robot(name).zip(self.registry.seen(name)) else {
            return;
        };
        let registered = robot.host();
        // An agent can restart in less time than its last report took to be read.
        let is_restart = agent.is_some() && robot.agent.as_ref() == agent;
        let observed = now.ago(leaver.quiet_ms) + if is_restart { AGE_BLUR_MS } else { 0 };
        if registered == *host {
            self.registry.leave(name, host, now);
        } else if host.peer.speaks_for(name) && !self.hosts.is_alive(&registered) && observed > seen
        {
            self.registry.leave(name, &registered, now);
            self.hosts.leave(name, &registered);
        }
    }

    /// Whether a robot that `host` reports as offline was retired, or has moved without a word.
    /// Either would stay a silent teammate there for good.
    fn is_gone(&self, view: &RobotView, host: &HostId) -> bool {
        view.status == Status::Offline
            && (self.registry.retired(&view.name).is_some()
                || self.hosts.is_active_elsewhere(view, host))
    }

    /// Passes on the team updates that their sender has the right to.
    pub fn relay(
        &mut self,
        from: ConnectionId,
        mut updates: TeamUpdates,
        task: &Task,
        now: Moment,
        connections: &mut Connections,
    ) {
        let Some(peer) = connections.peer(from) else { return };
        updates.updates.retain(|update| {
            let retired = self.registry.retired(&update.robot).filter(|_| update.said.is_some());
            check_name(&update.team).is_ok()
                && !self.is_from_former_agent(update)
                && update.fits(task)
                && peer.speaks_for(&update.robot)
                && retired.is_none_or(|retired| retired <= now.ago(update.quiet_ms))
                && !self
                    .hosts
                    .refuses(&update.robot, &HostId { peer: peer.clone(), run: update.run })
        });
        self.team_router.relay(from, updates, now, connections);
    }

    /// Whether an update says that a robot has left, though it is in that team on another agent.
    fn is_from_former_agent(&self, update: &TeamUpdate) -> bool {
        let registered = self.registry.robot(&update.robot).map(|robot| (robot.run, &robot.team));
        let mut places = registered.into_iter().chain(self.hosts.active_holder(&update.robot));
        update.said.is_none()
            && places.any(|(run, team)| run != update.run && team.as_ref() == Some(&update.team))
    }

    /// Whether a robot may be in a team after the registry says that it `went`. An update can come
    /// before its report, and a robot that seems to have moved may only have a twin.
    fn is_still_in(&self, team: &str, robot: &str, went: Moment) -> bool {
        let observed = |team: &str| self.team_router.observed(team, robot);
        let other_team = self.registry.robot(robot).and_then(|robot| robot.team.as_deref());
        let elsewhere = other_team.and_then(observed).unwrap_or(went);
        let holders_team = self.hosts.active_holder(robot).and_then(|(_, team)| team.as_deref());
        holders_team == Some(team) || observed(team) > Some(went.min(elsewhere))
    }

    /// Who is in an agent's teams.
    pub fn list_teams(
        &mut self,
        asker: &Peer,
        queries: Vec<TeamQuery>,
        log: &LogState,
        now: Moment,
    ) -> TeamLists {
        let mut room = MOST_LISTED;
        let mut room_for_missing = MOST_MISSING_ASKED;
        let mut lists = Vec::new();
        for mut query in queries.into_iter().take(MOST_TEAMS_ASKED) {
            if room == 0 || !query.has_sound_names() {
                break;
            }
            query.missing.truncate(room_for_missing);
            room_for_missing -= query.missing.len();
            for (robot, role) in &query.missing {
                if self.registry.is_stranger(robot) && log.task().role_named(role).is_ok() {
                    self.strangers.note(&query.team, robot, role, asker);
                }
            }
            let mut list = self.registry.list(query, &self.strangers, room, log.task(), now);
            list.gone
                .retain(|gone| !self.is_still_in(&list.team, &gone.robot, now.ago(gone.age_ms)));
            room -= list.members.len();
            lists.push(list);
        }
        TeamLists { task_version: log.task_version(), lists }
    }

    /// Tells hosts which of their robots' names are taken. `beat` counts the heartbeats.
    pub fn send_refusals(&self, beat: usize, connections: &mut Connections) {
        let mut refusals = BTreeMap::<_, Vec<_>>::new();
        for (to, robot) in self.hosts.refusals() {
            refusals.entry(to).or_default().push(robot);
        }
        for (to, robots) in refusals {
            let mut parts = robots.chunks(REFUSALS_PER_BEAT);
            for robot in parts.nth(beat % parts.len()).unwrap_or_default() {
                connections.send(to, Down::Taken(robot.clone()));
            }
        }
    }

    pub fn retire(&mut self, name: &Name, now: Moment, connections: &mut Connections) -> bool {
        let is_missed = self.strangers.names().any(|robot| speaks_for(name, robot));
        // Retiring a name again must work, for an agent that has heard the robot since.
        if !self.registry.knows(name) && self.registry.is_stranger(name) && !is_missed {
            return false;
        }
        self.registry.retire(name, now);
        self.hosts.remove(name);
        self.team_router.forget(|update| update.robot == *name);
        if let Some(bus) = connections.bus() {
            connections.send(bus, Down::Retired(name.clone()));
        }
        true
    }

    pub fn revoke(&mut self, token: &Name, now: Moment) {
        self.strangers.forget(|_, named_by| named_by.token() == Some(token));
        for name in self.registry.revoke(token, now) {
            self.hosts.remove(&name);
        }
        self.team_router.forget(|update| {
            speaks_for(token, &update.robot) && self.registry.robot(&update.robot).is_none()
        });
    }

    pub fn unreached(
        &self,
        pauses: &Pauses,
        index: &LogIndex,
        connections: &Connections,
    ) -> Unreached {
        let paused =
            connections.all().filter(|open| self.hosts.is_paused(open.host.as_ref(), index));
        let paused = BTreeSet::from_iter(paused.filter_map(|open| open.agent.as_ref()));
        let agents = self.registry.unidentified().filter(|agent| !paused.contains(agent));
        // A new token of the same name may have identified the agent, and not brought these back.
        let placeholders =
            self.registry.placeholders().filter(|(_, token)| !self.registry.is_unidentified(token));
        let strangers = self.strangers.names().filter(|robot| self.registry.is_stranger(robot));
        let unlisted = agents.chain(placeholders.map(|(robot, _)| robot)).chain(strangers);
        self.hosts.unreached(pauses, &self.registry, index, unlisted)
    }
}

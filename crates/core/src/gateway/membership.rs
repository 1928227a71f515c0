//! Who is in the fleet: what the gateway does with its registry.

use std::collections::BTreeSet;

use super::line::HostId;
use super::registry::{Registration, RegistryChange, covers_any};
use super::{ConnectionId, Gateway};
use crate::name::{check_name, speaks_for};
use crate::wire::{
    Down, MOST_MISSING_ASKED, MOST_TEAMS_ASKED, Report, RobotView, Status, TeamList, TeamLists,
    TeamQuery, TeamUpdate,
};
use crate::{Moment, Name};

/// The most members in one message.
const MOST_LISTED: usize = 2048;
/// The most unidentified agents that are named.
const MOST_NAMED: usize = 32;

impl Gateway {
    /// Takes back what was stored, once the whole log is appended. Each change comes with how many
    /// milliseconds ago it was made.
    pub fn restore_registry(
        &mut self,
        stored: impl IntoIterator<Item = (RegistryChange, u64)>,
        now: Moment,
    ) {
        for (change, age_ms) in stored {
            self.registry.restore(change, now.ago(age_ms));
        }
        self.show_registered(now);
    }

    /// What the shell is to store, in order. Nothing waits for that but a retirement's reply.
    pub fn take_registry_changes(&mut self) -> Vec<RegistryChange> {
        self.registry.take_changes()
    }

    /// Takes a robot out of the fleet and its team, until it is heard again. Returns false if
    /// neither the hub nor a connected agent knows the name.
    pub fn retire(&mut self, name: &Name, now: Moment) -> bool {
        let is_missed = self.lines.open.values().any(|line| covers_any(name, &line.strangers));
        if !self.registry.knows(name) && !is_missed {
            return false;
        }
        self.registry.retire(name, now);
        self.soft.fleet.remove(name);
        self.soft.team_router.forget(|update| update.robot == *name);
        if let Some(trunk) = self.lines.trunk {
            self.lines.send(trunk, Down::Retired(name.clone()));
        }
        true
    }

    /// The names of the robot tokens that have a share of the fleet.
    pub fn tokens(&self) -> BTreeSet<Name> {
        self.registry.tokens().chain(self.recovery.gaps.tokens()).cloned().collect()
    }

    /// Hangs up on a robot token that has been revoked, and frees its share.
    pub fn free_share(&mut self, token: &Name, now: Moment) {
        let lines = self.lines.open.iter().filter(|(_, line)| line.peer.token() == Some(token));
        for line in Vec::from_iter(lines.map(|(&id, _)| id)) {
            self.hang_up(line);
        }
        self.recovery.gaps.forget(token);
        for name in self.registry.revoke(token, now) {
            self.soft.fleet.remove(&name);
        }
        self.soft.team_router.forget(|update| {
            speaks_for(token, &update.robot) && self.registry.member(&update.robot).is_none()
        });
    }

    /// Some of the agents that have connected, and have named no robot.
    pub fn unidentified_agents(&self) -> Vec<Name> {
        self.registry.unidentified().take(MOST_NAMED).cloned().collect()
    }

    /// Those that are not known to have the fleet paused.
    pub(super) fn unpaused_agents(&self) -> impl Iterator<Item = &Name> {
        let paused = self.lines.open.values().filter_map(|line| {
            let is_paused = self.soft.fleet.is_paused(line.host.as_ref(), &self.recovery.index);
            line.agent.as_ref().filter(|_| is_paused)
        });
        let paused = BTreeSet::from_iter(paused);
        self.registry.unidentified().filter(move |agent| !paused.contains(agent))
    }

    /// Lists every registered robot as offline, until its agent reports.
    pub(super) fn show_registered(&mut self, now: Moment) {
        self.registry.retask(self.log_state.task(), now);
        for (name, member) in self.registry.members() {
            self.soft.fleet.expect(name, member, self.log_state.task(), now);
        }
    }

    /// Names the agent on a line. The first name holds, and a robot token's is the token's own.
    pub(super) fn greet(&mut self, line: ConnectionId, name: Name) {
        let Some(line) = self.lines.open.get_mut(&line) else { return };
        if line.agent.is_none() && check_name(&name).is_ok() {
            self.registry.greet(&name, &line.peer);
            line.agent = Some(name);
        }
    }

    /// Notes that an agent has ended, and has no robots.
    pub(super) fn dismiss(&mut self, line: ConnectionId, host: &HostId, now: Moment) {
        self.registry.finish(host, now);
        if let Some(agent) = self.lines.agent(line) {
            self.registry.identify(&agent);
        }
    }

    /// Registers the robots of an agent's report, and takes those that cannot be out of it.
    pub(super) fn register(
        &mut self,
        line: ConnectionId,
        host: &HostId,
        report: &mut Report,
        now: Moment,
    ) {
        if let Some(agent) = self.lines.agent(line).filter(|_| !report.robots.is_empty()) {
            self.registry.identify(&agent);
        }
        report.left.iter().for_each(|name| self.registry.leave(name, host, now));
        report.robots.retain(|view| {
            // One that has moved without a word would stay a silent teammate here for good.
            let is_gone = || {
                self.registry.retired(&view.name).is_some()
                    || self.soft.fleet.is_active_elsewhere(view, host)
            };
            if view.status == Status::Offline && is_gone() {
                self.lines.send(line, Down::Retired(view.name.clone()));
                return false;
            }
            self.registry.member(&view.name).is_some() || self.register_view(line, host, view, now)
        });
    }

    /// Brings the registry and the roster into agreement, once the roster has had a report. Only an
    /// active robot that holds its name moves between teams, so a forgotten twin moves nobody.
    pub(super) fn reconcile(
        &mut self,
        line: ConnectionId,
        host: &HostId,
        robots: &[RobotView],
        left: &[Name],
        now: Moment,
    ) {
        for view in robots.iter().filter(|view| view.status != Status::Offline) {
            if self.soft.fleet.holds(&view.name, host) {
                self.register_view(line, host, view, now);
            }
        }
        for name in left {
            if let Some(member) = self.registry.member(name) {
                self.soft.fleet.expect(name, member, self.log_state.task(), now);
            }
        }
    }

    fn register_view(
        &mut self,
        line: ConnectionId,
        host: &HostId,
        view: &RobotView,
        now: Moment,
    ) -> bool {
        let registration = Registration {
            role: self.log_state.task().role(view.role).name.as_str().into(),
            team: view.team.clone(),
            agent: self.lines.agent(line),
            peer: host.peer.clone(),
            run: host.run,
        };
        self.registry.register(&view.name, registration, now)
    }

    /// Whether a team update is from before its robot was retired.
    pub(super) fn is_retired(&self, update: &TeamUpdate, now: Moment) -> bool {
        let observed = now.ago(update.quiet_ms);
        update.said.is_some()
            && self.registry.retired(&update.robot).is_some_and(|at| observed < at)
    }

    /// Whether a robot's updates put it in a team after the registry says that it `went`. An update
    /// can come before its report, and the agent that a robot has left without a word goes on
    /// reporting it as active for a while.
    fn is_still_in(&self, team: &str, robot: &str, went: Moment) -> bool {
        let observed = |team: &str| self.soft.team_router.observed(team, robot);
        let other_team = self.registry.member(robot).and_then(|member| member.team.as_deref());
        let elsewhere = other_team.and_then(observed).unwrap_or(went);
        observed(team) > Some(went.min(elsewhere))
    }

    /// Whether an update says that a robot has left, though it is in that team on another agent.
    pub(super) fn is_from_former_agent(&self, update: &TeamUpdate) -> bool {
        let has_moved = |member: &Registration| {
            member.run != update.run && member.team.as_ref() == Some(&update.team)
        };
        update.said.is_none() && self.registry.member(&update.robot).is_some_and(has_moved)
    }

    /// Tells an agent who is in its teams.
    pub(super) fn list_teams(&mut self, line: ConnectionId, queries: Vec<TeamQuery>, now: Moment) {
        let Some(asker) = self.lines.open.get_mut(&line) else { return };
        let mut room = MOST_LISTED;
        let mut room_for_missing = MOST_MISSING_ASKED;
        let mut lists = Vec::new();
        for mut query in queries.into_iter().take(MOST_TEAMS_ASKED) {
            if room == 0 || !query.has_sound_names() {
                break;
            }
            query.missing.truncate(room_for_missing);
            room_for_missing -= query.missing.len();
            for name in query.missing.iter().filter(|name| !self.registry.knows(name)) {
                asker.note_stranger(name);
            }
            let list = self.registry.list(query, room, self.log_state.task(), now);
            room -= list.members.len();
            lists.push(list);
        }
        for TeamList { team, gone, .. } in &mut lists {
            gone.retain(|(name, age_ms)| !self.is_still_in(team, name, now.ago(*age_ms)));
        }
        self.lines.send(
            line,
            Down::Teams(TeamLists { task_version: self.log_state.task_version(), lists }),
        );
    }
}

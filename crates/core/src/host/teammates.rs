//! What a host does with its membership: it asks the hub who is in its teams, and names those that
//! it does not hear.

use super::members::Knowledge;
use super::membership::TeamChange;
use super::remote::Remote;
use super::{HostState, RobotId};
use crate::task::{RoleId, Source};
use crate::wire::{MOST_MISSING_ASKED, TeamLists, TeamQuery, Up};
use crate::{Moment, Name, Value};

impl HostState {
    /// Takes back the changes that an agent has stored, before any robot joins.
    pub fn restore_teams(&mut self, stored: Vec<TeamChange>, now: Moment) {
        self.membership.restore(stored, self.log_state.task(), now);
    }

    /// What an agent is to store of its teams, in order.
    pub fn take_team_changes(&mut self) -> Vec<TeamChange> {
        self.membership.take_changes()
    }

    /// Takes the hub's word on who is in this host's teams.
    pub fn take_team_lists(&mut self, lists: TeamLists, now: Moment) {
        if lists.task_version != self.log_state.task_version() {
            return;
        }
        for list in lists.lists {
            let Some(team) = self.teams.named_mut(&list.team) else { continue };
            for (robot, age_ms) in &list.gone {
                let at = now.ago(*age_ms);
                let members = self.membership.members(&list.team);
                let is_unheard = members.is_some_and(|all| all.unheard_since(robot).is_some());
                let is_dismissed = team.remote_mut(robot).is_some_and(|remote| remote.dismiss(at));
                if is_unheard || is_dismissed {
                    self.membership.leave(&list.team, robot, now, now);
                }
            }
            for (robot, _) in &list.members {
                team.remote_mut(robot).into_iter().for_each(Remote::readmit);
            }
            self.membership.take_list(&list, self.log_state.task(), now);
            // The departure of a twin with the same name may have taken one of these out.
            for seat in team.members.iter().map(|member| &self.seats[member.index()]) {
                self.membership.hear(&list.team, &seat.name, self.log_state.task().role(seat.role));
            }
        }
    }

    /// The robot that is to leave because the hub has retired its name. One that is alive stays.
    pub fn to_retire(&self, name: &str, now: Moment) -> Option<RobotId> {
        self.robot(name).filter(|robot| self.is_silent(&self.seats[robot.index()], now))
    }

    pub(super) fn ask_about_teams(&mut self, is_heartbeat: bool, now: Moment) -> Option<Up> {
        let teams = self.membership.due(is_heartbeat, now);
        if teams.is_empty() || !self.is_connected() {
            return None;
        }
        let room = MOST_MISSING_ASKED / teams.len();
        let queries = teams.into_iter().filter_map(|team| {
            let members = self.membership.members(&team)?;
            let remote = self.teams.named_mut(&team)?.remote.iter();
            let quiet = remote.filter(|remote| remote.is_quiet(now));
            let unheard = members.unheard().map(|(name, _)| name);
            let missing = Vec::from_iter(quiet.map(|remote| &remote.update.robot).chain(unheard));
            // In turn, since there may be more than fit.
            let first = (self.outbox.sequence as usize * room).checked_rem(missing.len());
            let turns = missing.iter().cycle().skip(first.unwrap_or(0));
            let missing = turns.take(room.min(missing.len())).map(|&name| name.clone()).collect();
            Some(TeamQuery { after: members.cursor.clone(), missing, team })
        });
        Some(Up::Teams(queries.collect()))
    }

    /// Whether the hub is about to say who is in a robot's team.
    pub(super) fn awaits_list(&self, robot: RobotId) -> bool {
        let members = self.team(robot).and_then(|team| self.membership.members(team));
        self.is_connected() && members.is_some_and(|all| all.knowledge != Knowledge::Listed)
    }

    /// Whether a robot's team has, or may have, a member of `role` of which nothing was heard.
    pub(super) fn has_unheard(&self, robot: RobotId, role: RoleId) -> bool {
        if self.mode.is_simulated() {
            return false;
        }
        let members = self.team(robot).and_then(|team| self.membership.members(team));
        members.is_some_and(|members| match members.knowledge {
            Knowledge::None => true,
            Knowledge::Remembered if self.is_connected() => true,
            _ => members.unheard().any(|(_, unheard)| unheard == role),
        })
    }

    /// The silent teammates that leave a feature of a robot's `state` null.
    pub(super) fn silent_teammates(
        &self,
        robot: RobotId,
        state: &[Value],
        now: Moment,
    ) -> impl Iterator<Item = &Name> {
        let features = self.role(robot).features.iter().zip(state);
        let needed = Vec::from_iter(features.filter_map(|(feature, value)| match feature.source {
            Source::Heard { role, .. } if value.is_null() => Some(role),
            _ => None,
        }));
        let team = self.seats[robot.index()].team.filter(|_| !needed.is_empty());
        let silent = team.into_iter().flat_map(move |team| {
            let team = self.teams.get(team);
            let limit_ms = self.log_state.task().silent_after_ms;
            let seats = team.members.iter().map(|member| &self.seats[member.index()]);
            let here = seats.filter(move |seat| self.is_silent(seat, now));
            let remote = team.remote.iter().filter(|remote| remote.is_member());
            let away = remote.filter(move |remote| remote.is_silent(limit_ms, now));
            let members = self.membership.members(&team.name).into_iter();
            here.map(|seat| (&seat.name, seat.role))
                .chain(away.map(|remote| (&remote.update.robot, remote.update.role)))
                .chain(members.flat_map(|members| members.unheard()))
        });
        silent.filter(move |(_, role)| needed.contains(role)).map(|(name, _)| name)
    }
}

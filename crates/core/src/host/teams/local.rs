//! The teams that a host has robots in, kept in step with who is known to be in them.

use std::ops::{Index, IndexMut};

use foldhash::HashMap;
use slab::Slab;

use super::membership::Membership;
use super::remote::Remote;
use super::team::{Team, TeamId};
use crate::host::RobotId;
use crate::host::robots::Robots;
use crate::host::task_change::TaskChange;
use crate::task::Task;
use crate::wire::{Gone, MOST_MISSING_ASKED, TeamList, TeamQuery, TeamUpdate};
use crate::{Moment, Name};

/// How long a teammate that has left is remembered, so that a late update does not bring it back.
const TOMBSTONE_MS: u64 = 60_000;

#[derive(Default)]
pub(in crate::host) struct Teams {
    teams: Slab<Team>,
    by_name: HashMap<Name, TeamId>,
    /// Stays empty in a world, whose teams are each on one host.
    pub membership: Membership,
}

impl Index<TeamId> for Teams {
    type Output = Team;

    fn index(&self, id: TeamId) -> &Team {
        &self.teams[id.0 as usize]
    }
}

impl IndexMut<TeamId> for Teams {
    fn index_mut(&mut self, id: TeamId) -> &mut Team {
        &mut self.teams[id.0 as usize]
    }
}

impl Teams {
    pub fn named(&self, name: &str) -> Option<TeamId> {
        self.by_name.get(name).copied()
    }

    /// A robot's team.
    pub fn of(&self, robots: &Robots, robot: RobotId) -> Option<&Team> {
        robots[robot].team.map(|team| &self[team])
    }

    pub fn join(&mut self, team: &str, robot: RobotId, name: &str) -> TeamId {
        let id = self.named(team).unwrap_or_else(|| {
            let id =
                TeamId(self.teams.insert(Team { name: team.into(), ..Team::default() }) as u32);
            self.by_name.insert(self[id].name.clone(), id);
            id
        });
        self[id].local.push(robot);
        // It has moved here from another host, and must not hear its former self.
        self[id].remote.retain(|remote| *remote.update.robot != *name);
        id
    }

    /// Takes a robot out. The team goes with its last robot on this host.
    pub fn leave(&mut self, id: TeamId, robot: RobotId, now: Moment) {
        self[id].local.retain(|local| *local != robot);
        if self[id].local.is_empty() {
            let name = self.teams.remove(id.0 as usize).name;
            self.by_name.remove(&name);
            self.membership.vacate(&name, now);
        }
    }

    /// Notes that a robot of this host is about to leave its team of its own accord.
    pub fn note_departure(&mut self, robots: &Robots, id: RobotId, now: Moment) {
        let robot = &robots[id];
        let Some(team) = robot.team.map(|team| &self.teams[team.0 as usize].name) else { return };
        if robots.is_taken(id, now) {
            // The robot that holds the name may be in the team.
            self.membership.miss(team, &robot.name, robot.joined);
        } else {
            self.membership.leave(team, &robot.name, now, now);
        }
    }

    /// Whether a robot of this host has the update's team, and the right to its name.
    pub fn is_local(&self, robots: &Robots, update: &TeamUpdate, now: Moment) -> bool {
        let own = robots.named(&update.robot).filter(|&robot| !robots.is_taken(robot, now));
        own.and_then(|robot| self.of(robots, robot)).is_some_and(|team| team.name == update.team)
    }

    /// Takes what a robot on another host says.
    pub fn hear(&mut self, robots: &Robots, update: TeamUpdate, now: Moment) {
        let team = self.named(&update.team).filter(|_| !self.is_local(robots, &update, now));
        let Some(TeamId(team)) = team else { return };
        let task = robots.task();
        let remote = self.teams[team as usize].hear(update, task.silent_after_ms, now);
        let TeamUpdate { team, robot, role, said, .. } = &remote.update;
        if remote.is_member() {
            self.membership.hear(team, robot, task.role(*role));
        } else if said.is_none() {
            self.membership.leave(team, robot, remote.seen(), now);
        }
    }

    /// Takes the hub's word on who is in a team.
    pub fn take_list(&mut self, robots: &Robots, list: &TeamList, now: Moment) {
        let Some(TeamId(team)) = self.named(&list.team) else { return };
        let team = &mut self.teams[team as usize];
        // A list may come late, so it takes out nobody who has been back since it was asked for.
        let asked = Moment(list.asked_ms);
        for gone @ Gone { robot, age_ms, .. } in &list.gone {
            let at = now.ago(*age_ms);
            let members = self.membership.members(&list.team);
            let is_unheard = members
                .and_then(|all| all.unheard_since(robot))
                .is_some_and(|since| since <= asked);
            let remote = team.remote_mut(robot).filter(|remote| gone.concerns(remote.update.run));
            let is_dismissed =
                remote.is_some_and(|remote| remote.is_quiet(asked) && remote.dismiss(at));
            if is_unheard || is_dismissed {
                self.membership.leave(&list.team, robot, now, now);
            }
        }
        for (robot, _) in &list.members {
            team.remote_mut(robot).into_iter().for_each(Remote::readmit);
        }
        self.membership.take_list(list, robots.task(), now);
        // The departure of a twin with the same name may have taken one of these out.
        for &robot in &team.local {
            self.membership.hear(&list.team, &robots[robot].name, robots.role(robot));
        }
    }

    /// What to ask the hub about these teams. Missing members take turns, since there may be more
    /// than fit.
    pub fn queries(
        &self,
        teams: Vec<Name>,
        task: &Task,
        turn: usize,
        now: Moment,
    ) -> Vec<TeamQuery> {
        let room = MOST_MISSING_ASKED / teams.len();
        let queries = teams.into_iter().filter_map(|team| {
            let members = self.membership.members(&team)?;
            let quiet =
                self[self.named(&team)?].remote.iter().filter(|remote| remote.is_quiet(now));
            let quiet = quiet.map(|remote| (&remote.update.robot, remote.update.role));
            let missing = Vec::from_iter(quiet.chain(members.unheard()));
            let first = (turn * room).checked_rem(missing.len());
            let turns = missing.iter().cycle().skip(first.unwrap_or(0));
            let named =
                |&(robot, role): &(&Name, _)| (robot.clone(), task.role(role).name.as_str().into());
            let missing = turns.take(room.min(missing.len())).map(named).collect();
            Some(TeamQuery { after: members.cursor.clone(), missing, team, asked_ms: now.0 })
        });
        queries.collect()
    }

    /// The teams that the monitor has not been asked about, or else `all`.
    pub fn take_unwatched(&mut self, all: bool) -> Vec<Name> {
        let due = |(_, team): (usize, &mut Team)| {
            (!std::mem::replace(&mut team.is_watched, true) || all).then(|| team.name.clone())
        };
        self.teams.iter_mut().filter_map(due).collect()
    }

    /// Forgets the teammates that left long ago.
    pub fn forget_departed(&mut self, now: Moment) {
        let is_kept =
            |remote: &Remote| remote.is_member() || now.since(remote.spoke()) < TOMBSTONE_MS;
        self.teams.iter_mut().for_each(|(_, team)| team.remote.retain(is_kept));
    }

    pub fn retask(&mut self, change: &TaskChange) {
        for (_, team) in &mut self.teams {
            team.track = None;
            team.remote.retain_mut(|remote| change.update(&mut remote.update));
        }
        self.membership.retask(|role| Some(change.role(role)?.id));
    }
}

//! Who is in an agent's teams. It is stored, so that a restart forgets no silent teammate.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Bound;

use super::members::{Knowledge, Members};
use super::remote::went_after;
use crate::task::{Role, RoleId, Task};
use crate::wire::{MOST_TEAMS_ASKED, TeamList};
use crate::{Moment, Name};

/// The most teams that are remembered while the agent has no robot in them.
const MOST_IDLE: usize = 1024;

/// Something for an agent to store.
#[derive(Clone, Debug, PartialEq)]
pub enum TeamChange {
    /// The hub has said who is in this team.
    Listed(Name),
    /// This team is forgotten. Its members have already been taken out.
    Forgotten(Name),
    /// A robot is in a team.
    Joined {
        /// The team.
        team: Name,
        /// The robot.
        robot: Name,
        /// The name of its role.
        role: Name,
    },
    /// A robot is out of a team.
    Left {
        /// The team.
        team: Name,
        /// The robot.
        robot: Name,
    },
}

#[derive(Default)]
pub(in crate::host) struct Membership {
    teams: BTreeMap<Name, Members>,
    /// The teams that have a robot here.
    active: BTreeSet<Name>,
    /// The others, oldest first.
    idle: VecDeque<Name>,
    /// The active teams that lack the hub's list.
    unlisted: BTreeSet<Name>,
    /// Those of them that are to be asked about without waiting for the heartbeat.
    urgent: BTreeSet<Name>,
    /// The last team that was asked about in its turn.
    cursor: Option<Name>,
    changes: Vec<TeamChange>,
}

fn joined(team: &Name, robot: &Name, role: &Role) -> TeamChange {
    TeamChange::Joined { team: team.clone(), robot: robot.clone(), role: role.name.as_str().into() }
}

impl Membership {
    pub fn members(&self, team: &str) -> Option<&Members> {
        self.teams.get(team)
    }

    pub fn is_urgent(&self) -> bool {
        !self.urgent.is_empty()
    }

    pub fn take_changes(&mut self) -> Vec<TeamChange> {
        std::mem::take(&mut self.changes)
    }

    /// Takes back what was stored, before any robot joins.
    pub fn restore(&mut self, stored: Vec<TeamChange>, task: &Task, now: Moment) {
        for change in stored {
            match change {
                TeamChange::Listed(team) => {
                    self.teams.entry(team).or_default().knowledge = Knowledge::Remembered;
                }
                TeamChange::Forgotten(team) => drop(self.teams.remove(&team)),
                TeamChange::Joined { team, robot, role } => {
                    let Ok(role) = task.role_named(&role) else { continue };
                    self.teams.entry(team).or_default().expect(&robot, role.id, now);
                }
                TeamChange::Left { team, robot } => {
                    self.teams.entry(team).or_default().remove(&robot);
                }
            }
        }
        self.idle = self.teams.keys().cloned().collect();
    }

    /// Notes that a robot of this agent has joined `team`.
    pub fn join(&mut self, team: &Name, robot: &Name, role: &Role) {
        if self.active.insert(team.clone()) {
            if self.teams.contains_key(team) {
                self.idle.retain(|idle| idle != team);
            } else {
                self.make_room();
                self.teams.insert(team.clone(), Members::default());
            }
            self.unlisted.insert(team.clone());
            self.urgent.insert(team.clone());
        }
        self.hear(team, robot, role);
    }

    /// Notes that the last of this agent's robots has left `team`.
    pub fn vacate(&mut self, team: &Name, now: Moment) {
        let Some(members) = self.teams.get_mut(team) else { return };
        members.miss_all(now);
        self.active.remove(team);
        self.unlisted.remove(team);
        self.urgent.remove(team);
        self.idle.push_back(team.clone());
    }

    fn make_room(&mut self) {
        let is_full = self.idle.len() >= MOST_IDLE;
        let Some(team) = self.idle.pop_front_if(|_| is_full) else { return };
        let members = self.teams.remove(&team).unwrap_or_default();
        for robot in members.roles().keys().cloned() {
            self.changes.push(TeamChange::Left { team: team.clone(), robot });
        }
        self.changes.push(TeamChange::Forgotten(team));
    }

    /// Notes a member that is on this host or heard from.
    pub fn hear(&mut self, team: &Name, robot: &Name, role: &Role) {
        if self.teams.get_mut(team).is_some_and(|members| members.hear(robot, role.id)) {
            self.changes.push(joined(team, robot, role));
        }
    }

    /// Notes that a member is not heard from any more, though it has not left.
    pub fn miss(&mut self, team: &Name, robot: &Name, since: Moment) {
        if let Some(members) = self.teams.get_mut(team) {
            members.miss(robot, since);
        }
    }

    /// Notes that a robot went from `team` at `at`. That does not count if it is unheard, and was
    /// known to be a member later.
    pub fn leave(&mut self, team: &Name, robot: &Name, at: Moment, now: Moment) {
        let Some(members) = self.teams.get_mut(team) else { return };
        let counts = members.unheard_since(robot).is_none_or(|since| went_after(at, since));
        if counts && members.remove(robot) {
            members.note_left(robot, now);
            self.changes.push(TeamChange::Left { team: team.clone(), robot: robot.clone() });
        }
    }

    /// Takes the members in the hub's list.
    pub fn take_list(&mut self, list: &TeamList, task: &Task, now: Moment) {
        let team = &list.team;
        let Some(members) = self.teams.get_mut(team) else { return };
        for (robot, role) in &list.members {
            let Some(role) = task.roles.get(role.index()) else { continue };
            if members.expect(robot, role.id, now) {
                self.changes.push(joined(team, robot, role));
            }
        }
        if list.after != members.cursor || !self.active.contains(team) {
            return;
        }
        if list.is_last {
            members.cursor = None;
            self.unlisted.remove(team);
            if std::mem::replace(&mut members.knowledge, Knowledge::Listed) == Knowledge::None {
                self.changes.push(TeamChange::Listed(team.clone()));
            }
        } else if let Some((last, _)) = list.members.last() {
            members.cursor = Some(last.clone());
        }
    }

    /// The teams to ask the hub about: new ones at once, and at a heartbeat the rest in turn.
    pub fn due(&mut self, is_heartbeat: bool, now: Moment) -> Vec<Name> {
        let urgent = std::mem::take(&mut self.urgent);
        if !is_heartbeat {
            return urgent.into_iter().take(MOST_TEAMS_ASKED).collect();
        }
        self.teams.values_mut().for_each(|members| members.forget_old_leavers(now));
        let mut due = Vec::from_iter(self.unlisted.iter().take(MOST_TEAMS_ASKED - 1).cloned());
        let from = self.cursor.take().map_or(Bound::Unbounded, Bound::Excluded);
        let turns = self.active.range((from, Bound::Unbounded)).chain(&self.active);
        let turns = turns.take(self.active.len()).filter(|team| !self.unlisted.contains(*team));
        due.extend(turns.take(MOST_TEAMS_ASKED - due.len()).cloned());
        self.cursor = due.last().cloned();
        due
    }

    /// Puts the roles in a new task's terms.
    pub fn retask(&mut self, namesake: impl Fn(RoleId) -> Option<RoleId>) {
        for (team, members) in &mut self.teams {
            for robot in members.retask(&namesake) {
                self.changes.push(TeamChange::Left { team: team.clone(), robot });
            }
        }
    }
}

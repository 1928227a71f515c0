//! What a robot hears of its teammates, and whom it does not hear.

use smallvec::SmallVec;

use super::Teams;
use super::members::{Knowledge, Members};
use super::remote::Remote;
use super::team::Team;
use crate::host::RobotId;
use crate::host::robots::Robots;
use crate::task::{RoleId, Source};
use crate::{Moment, Name, State, Value};

/// A host's robots and teams at one moment.
pub(in crate::host) struct Hearing<'a> {
    pub robots: &'a Robots,
    pub teams: &'a Teams,
    /// Whether the hub can be asked who is in a team.
    pub is_connected: bool,
    pub now: Moment,
}

impl<'a> Hearing<'a> {
    /// What a robot has observed, with what it has sent and what it hears.
    pub fn state(&self, robot: RobotId, observed: &[Value]) -> State {
        let role = self.robots.role(robot);
        let (observed, arrays) = observed.split_at(role.observed);
        let mut state = State::with_capacity(role.width());
        state.extend_from_slice(observed);
        for feature in &role.features[role.observed..] {
            state.push(match feature.source {
                Source::Heard { role, spoken, combine } => {
                    combine.apply(&self.heard(robot, role, spoken))
                }
                _ => Value::NULL,
            });
        }
        for (feature, said) in role.spoken.iter().zip(&self.robots[robot].said) {
            if feature.index() >= role.observed {
                state[feature.index()] = *said;
            }
        }
        state.extend_from_slice(arrays);
        state
    }

    /// What each teammate of `role` says of a spoken feature. A silent one says null, and of two
    /// with one name, only its holder counts.
    fn heard(&self, robot: RobotId, role: RoleId, spoken: usize) -> SmallVec<[Value; 4]> {
        let Self { robots, teams, now, .. } = *self;
        let mut values = SmallVec::new();
        let Some(team) = teams.of(robots, robot) else { return values };
        for &mate in team.local.iter().filter(|&&mate| mate != robot && robots[mate].role == role) {
            let is_taken = robots.is_taken(mate, now);
            let is_heard = !is_taken && !robots.is_silent(mate, now);
            let is_holder =
                |remote: &Remote| remote.is_member() && remote.update.robot == robots[mate].name;
            if !is_taken || !team.remote.iter().any(is_holder) {
                values.push(if is_heard { robots.told(mate, spoken) } else { Value::NULL });
            }
        }
        for remote in team.remote.iter().filter(|remote| remote.update.role == role) {
            if !robots.has_yielded() || !teams.is_local(robots, &remote.update, now) {
                values.extend(remote.says(spoken, robots.task().silent_after_ms, now));
            }
        }
        if self.has_unheard(team, role) {
            values.push(Value::NULL);
        }
        values
    }

    fn members(&self, team: &Team) -> Option<&'a Members> {
        self.teams.membership.members(&team.name)
    }

    /// Whether a team has, or may have, a member of `role` of which nothing was heard.
    fn has_unheard(&self, team: &Team, role: RoleId) -> bool {
        self.members(team).is_some_and(|members| match members.knowledge {
            Knowledge::None => true,
            Knowledge::Remembered if self.is_connected => true,
            _ => members.unheard().any(|(_, unheard)| unheard == role),
        })
    }

    /// The roles whose silence leaves a feature of a robot's `state` null.
    fn missed_roles(&self, robot: RobotId, state: &[Value]) -> impl Iterator<Item = RoleId> {
        let features = self.robots.role(robot).features.iter().zip(state);
        features.filter_map(|(feature, value)| match feature.source {
            Source::Heard { role, .. } if value.is_null() => Some(role),
            _ => None,
        })
    }

    /// Whether a robot has just started, and lacks something that its teammates may yet tell it.
    pub fn awaits_team(&self, robot: RobotId, state: &[Value]) -> bool {
        let team = self.teams.of(self.robots, robot).filter(|_| self.robots.are_real());
        let Some(team) = team else { return false };
        let is_new = self.now.since(self.robots[robot].joined) < self.robots.task().silent_after_ms;
        let is_unlisted =
            || self.members(team).is_some_and(|all| all.knowledge != Knowledge::Listed);
        self.missed_roles(robot, state).next().is_some()
            && (is_new || self.is_connected && is_unlisted())
    }

    /// The silent teammates that leave a feature of a robot's `state` null.
    pub fn silent_teammates(&self, robot: RobotId, state: &[Value]) -> impl Iterator<Item = &Name> {
        let Self { robots, teams, now, .. } = *self;
        let missed = Vec::from_iter(self.missed_roles(robot, state));
        let team = teams.of(robots, robot).filter(|_| !missed.is_empty());
        let silent = team.into_iter().flat_map(move |team| {
            let limit_ms = robots.task().silent_after_ms;
            let local = team.local.iter().filter(move |&&mate| robots.is_silent(mate, now));
            let remote = team.remote.iter().filter(|remote| remote.is_member());
            let remote = remote.filter(move |remote| remote.is_silent(limit_ms, now));
            local
                .map(|&mate| (&robots[mate].name, robots[mate].role))
                .chain(remote.map(|remote| (&remote.update.robot, remote.update.role)))
                .chain(self.members(team).into_iter().flat_map(Members::unheard))
        });
        silent.filter(move |(_, role)| missed.contains(role)).map(|(name, _)| name)
    }
}

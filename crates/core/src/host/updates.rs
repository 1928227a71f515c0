//! Speaking to, and hearing, teammates on other hosts.

use std::collections::{BTreeSet, VecDeque};

use super::remote::Remote;
use super::{HostState, RobotId};
use crate::wire::{TeamUpdate, TeamUpdates};
use crate::{Moment, State};

/// The heartbeats over which a tombstone is repeated.
const TOMBSTONE_BEATS: u8 = 8;
/// For this long, tombstones are then repeated in turn. Until one arrives, its robot counts as
/// silent, and teammates ask.
const REPEAT_TOMBSTONE_MS: u64 = 600_000;
const MOST_TOMBSTONES: usize = 4096;
/// How long a teammate that has left is remembered, so that a late team update does not bring it back.
const TOMBSTONE_MS: u64 = 60_000;
/// The most values in one message, counting each team update's names as a hundred.
const MOST_VALUES: usize = 50_000;

#[derive(Default)]
pub(super) struct Speaking {
    sequence: u64,
    /// Robots whose team updates should not wait for the heartbeat.
    soon: BTreeSet<RobotId>,
    /// Oldest first, each with how many heartbeats are still to carry it.
    tombstones: VecDeque<(TeamUpdate, u8)>,
    has_new_tombstone: bool,
    beats: usize,
}

impl Speaking {
    pub fn is_urgent(&self) -> bool {
        !self.soon.is_empty() || self.has_new_tombstone
    }

    /// Takes back the tombstone of a robot that has returned.
    pub fn welcome(&mut self, robot: &str, team: Option<&str>) {
        self.tombstones
            .retain(|(update, _)| *update.robot != *robot || Some(&*update.team) != team);
    }

    pub fn has_tombstones(&self) -> bool {
        self.tombstones.iter().any(|(_, left)| *left > 1)
    }

    pub fn retask(&mut self, mut carry: impl FnMut(&mut TeamUpdate) -> bool) {
        self.tombstones.retain_mut(|(update, _)| carry(update));
    }
}

impl HostState {
    /// Takes what robots on other hosts say to this host's teams.
    pub fn hear(&mut self, updates: TeamUpdates, now: Moment) {
        let task = &self.log_state.task().clone();
        if updates.task_version != self.log_state.task_version() {
            return;
        }
        for update in updates.updates.into_iter().filter(|update| update.fits(task)) {
            if update.run == self.run || self.speaks_as(&update, now) {
                continue;
            }
            let Some(team) = self.teams.named_mut(&update.team) else { continue };
            // In order of name, so that a mean does not depend on who spoke first.
            let found =
                team.remote.binary_search_by(|remote| remote.update.robot.cmp(&update.robot));
            match found {
                Ok(at) => team.remote[at].hear(update, task.silent_after_ms, now),
                Err(at) => team.remote.insert(at, Remote::new(update, now)),
            }
            let remote = &team.remote[found.unwrap_or_else(|at| at)];
            let robot = &remote.update.robot;
            if remote.is_member() {
                self.membership.hear(&team.name, robot, task.role(remote.update.role));
            } else if remote.update.said.is_none() {
                self.membership.leave(&team.name, robot, remote.seen(), now);
            }
        }
    }

    /// Whether a robot of this host has the team update's team, and the right to its name.
    pub(super) fn speaks_as(&self, update: &TeamUpdate, now: Moment) -> bool {
        let own = self.robot(&update.robot).filter(|&robot| !self.is_taken(robot, now));
        own.is_some_and(|robot| self.team(robot) == Some(&update.team))
    }

    pub(super) fn speak_soon(&mut self, robot: RobotId) {
        if !self.mode.is_simulated() && self.seats[robot.index()].team.is_some() {
            self.speaking.soon.insert(robot);
        }
    }

    pub(super) fn say_tombstone(&mut self, robot: RobotId, now: Moment) {
        self.speaking.soon.remove(&robot);
        // A refused robot may have been heard before it was, and a silent one may have moved. Such
        // a tombstone is dated back, so that it does not pass for that of the name's holder.
        let was_refused = self.taken.remove(&robot).is_some_and(|until| now < until);
        let seat = &self.seats[robot.index()];
        let at = if was_refused {
            seat.joined
        } else if self.is_silent(seat, now) {
            seat.seen
        } else {
            now
        };
        let Some(update) = self.update(robot, at) else { return };
        let tombstones = &mut self.speaking.tombstones;
        tombstones.drain(..(tombstones.len() + 1).saturating_sub(MOST_TOMBSTONES));
        tombstones.push_back((TeamUpdate { said: None, quiet_ms: 0, ..update }, TOMBSTONE_BEATS));
        self.speaking.has_new_tombstone = true;
    }

    fn update(&mut self, robot: RobotId, now: Moment) -> Option<TeamUpdate> {
        let seat = self.seats.get(robot.index())?;
        if self.mode.is_simulated() || self.is_taken(robot, now) {
            return None;
        }
        self.speaking.sequence += 1;
        Some(TeamUpdate {
            robot: seat.name.clone(),
            role: seat.role,
            team: self.teams.get(seat.team?).name.clone(),
            run: self.run,
            sequence: self.speaking.sequence,
            clock_ms: now.0,
            quiet_ms: now.since(seat.seen),
            said: Some(State::from_slice(&seat.said)),
        })
    }

    /// The team updates that have changed, or at a heartbeat all of them.
    pub(super) fn updates(&mut self, is_heartbeat: bool, now: Moment) -> Vec<TeamUpdates> {
        let mut robots = std::mem::take(&mut self.speaking.soon);
        if is_heartbeat && !self.mode.is_simulated() {
            robots.extend(self.seats.iter().map(|(index, _)| RobotId(index as u32)));
            let is_kept =
                |remote: &Remote| remote.is_member() || now.since(remote.spoke()) < TOMBSTONE_MS;
            self.teams.iter_mut().for_each(|team| team.remote.retain(is_kept));
        }
        let mut updates = self.tombstones(is_heartbeat, now);
        updates.extend(robots.into_iter().filter_map(|robot| self.update(robot, now)));
        let roles = self.log_state.task().roles.iter();
        let widest = roles.map(|role| role.spoken.len()).max().unwrap_or(0);
        let task_version = self.log_state.task_version();
        let parts = updates.chunks(MOST_VALUES / (widest + 100));
        parts.map(|part| TeamUpdates { task_version, updates: part.to_vec() }).collect()
    }

    fn tombstones(&mut self, is_heartbeat: bool, now: Moment) -> Vec<TeamUpdate> {
        self.speaking.has_new_tombstone = false;
        if !self.outbox.has_line {
            return Vec::new();
        }
        let Speaking { tombstones, sequence, beats, .. } = &mut self.speaking;
        let age_ms = |update: &TeamUpdate| now.since(Moment(update.clock_ms));
        if is_heartbeat {
            tombstones.retain(|(update, left)| *left > 0 || age_ms(update) < REPEAT_TOMBSTONE_MS);
            *beats += 1;
            if let Some(turn) = beats.checked_rem(tombstones.len()) {
                tombstones[turn].1 = tombstones[turn].1.max(1);
            }
        }
        let least = if is_heartbeat { 1 } else { TOMBSTONE_BEATS };
        let updates =
            tombstones.iter_mut().filter(|(_, left)| *left >= least).map(|(update, left)| {
                // As news, because the hub passes nothing else on.
                (*left, *sequence) = (*left - 1, *sequence + 1);
                TeamUpdate {
                    sequence: *sequence,
                    clock_ms: now.0,
                    quiet_ms: age_ms(update),
                    ..update.clone()
                }
            });
        updates.collect()
    }
}

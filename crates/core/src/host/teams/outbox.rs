//! The team updates that a host is to send: what its robots say, and who has left.

use std::collections::{BTreeSet, VecDeque};

use super::Teams;
use crate::Moment;
use crate::host::RobotId;
use crate::host::robots::Robots;
use crate::host::task_change::TaskChange;
use crate::log::LogState;
use crate::wire::{Run, TeamUpdate, TeamUpdates, Up};

/// The heartbeats over which a tombstone is repeated.
const TOMBSTONE_BEATS: u8 = 8;
/// For this long, tombstones are then repeated in turn. Until one arrives, its robot counts as
/// silent, and teammates ask.
const REPEAT_TOMBSTONE_MS: u64 = 600_000;
const MOST_TOMBSTONES: usize = 4096;
/// The most values in one message, counting each update's names as a hundred.
const MOST_VALUES: usize = 50_000;

pub(in crate::host) struct TeamOutbox {
    run: Run,
    sequence: u64,
    /// Robots whose updates should not wait for the heartbeat.
    soon: BTreeSet<RobotId>,
    /// Oldest first, each with how many heartbeats are still to carry it.
    tombstones: VecDeque<(TeamUpdate, u8)>,
    has_new_tombstone: bool,
    beats: usize,
}

impl TeamOutbox {
    pub fn new(run: Run) -> Self {
        Self {
            run,
            sequence: 0,
            soon: BTreeSet::new(),
            tombstones: VecDeque::new(),
            has_new_tombstone: false,
            beats: 0,
        }
    }

    pub fn is_urgent(&self) -> bool {
        !self.soon.is_empty() || self.has_new_tombstone
    }

    /// Takes back the tombstone of a robot that has returned, and says whether there was one.
    pub fn welcome(&mut self, robot: &str, team: Option<&str>) -> bool {
        let before = self.tombstones.len();
        self.tombstones
            .retain(|(update, _)| *update.robot != *robot || Some(&*update.team) != team);
        self.tombstones.len() < before
    }

    pub fn has_tombstones(&self) -> bool {
        self.tombstones.iter().any(|(_, left)| *left > 1)
    }

    pub fn retask(&mut self, change: &TaskChange) {
        self.tombstones.retain_mut(|(update, _)| change.update(update));
    }

    /// Has a robot's update sent without waiting for the heartbeat.
    pub fn send_soon(&mut self, robots: &Robots, robot: RobotId) {
        if robots.are_real() && robots[robot].team.is_some() {
            self.soon.insert(robot);
        }
    }

    /// Has teammates told that a robot, which is still in `robots`, has left.
    pub fn add_tombstone(&mut self, robots: &Robots, teams: &Teams, id: RobotId, now: Moment) {
        self.soon.remove(&id);
        // A refused robot may have been heard before it was, and a silent one may have moved. Such
        // a tombstone is dated back, so that it does not pass for that of the name's holder.
        let at = if robots.is_taken(id, now) {
            robots[id].joined
        } else if robots.is_silent(id, now) {
            robots[id].seen
        } else {
            now
        };
        let Some(update) = self.update(robots, teams, id, at) else { return };
        self.tombstones.drain(..(self.tombstones.len() + 1).saturating_sub(MOST_TOMBSTONES));
        self.tombstones
            .push_back((TeamUpdate { said: None, quiet_ms: 0, ..update }, TOMBSTONE_BEATS));
        self.has_new_tombstone = true;
    }

    fn update(
        &mut self,
        robots: &Robots,
        teams: &Teams,
        id: RobotId,
        now: Moment,
    ) -> Option<TeamUpdate> {
        let robot = robots.are_real().then(|| &robots[id])?;
        self.sequence += 1;
        Some(TeamUpdate {
            robot: robot.name.clone(),
            role: robot.role,
            team: teams[robot.team?].name.clone(),
            run: self.run,
            sequence: self.sequence,
            clock_ms: now.0,
            quiet_ms: now.since(robot.seen),
            said: Some((0..robot.said.len()).map(|spoken| robots.told(id, spoken)).collect()),
        })
    }

    /// The updates that have changed, or at a heartbeat all of them. Tombstones wait until
    /// they `can_arrive`.
    pub fn take_due(
        &mut self,
        robots: &Robots,
        teams: &Teams,
        can_arrive: bool,
        is_heartbeat: bool,
        now: Moment,
    ) -> Vec<TeamUpdate> {
        let mut due = std::mem::take(&mut self.soon);
        if is_heartbeat && robots.are_real() {
            due.extend(robots.ids());
        }
        due.retain(|&id| robots.contains(id) && !robots.is_taken(id, now));
        self.has_new_tombstone = false;
        let mut updates = if can_arrive { self.tombstones(is_heartbeat, now) } else { Vec::new() };
        updates.extend(due.into_iter().filter_map(|id| self.update(robots, teams, id, now)));
        updates
    }

    fn tombstones(&mut self, is_heartbeat: bool, now: Moment) -> Vec<TeamUpdate> {
        let Self { tombstones, sequence, beats, .. } = self;
        let age_ms = |update: &TeamUpdate| now.since(Moment(update.clock_ms));
        if is_heartbeat {
            tombstones.retain(|(update, left)| *left > 0 || age_ms(update) < REPEAT_TOMBSTONE_MS);
            *beats += 1;
            if let Some(turn) = beats.checked_rem(tombstones.len()) {
                tombstones[turn].1 = tombstones[turn].1.max(1);
            }
        }
        let least = if is_heartbeat { 1 } else { TOMBSTONE_BEATS };
        let due = tombstones.iter_mut().filter(|(_, left)| *left >= least);
        let updates = due.map(|(update, left)| {
            *left -= 1;
            // The hub passes on only what has a new number.
            *sequence += 1;
            let quiet_ms = age_ms(update);
            TeamUpdate { sequence: *sequence, clock_ms: now.0, quiet_ms, ..update.clone() }
        });
        updates.collect()
    }
}

/// Cuts updates into messages of a bounded size.
pub(in crate::host) fn into_messages(
    updates: &[TeamUpdate],
    log: &LogState,
) -> impl Iterator<Item = Up> {
    let widest = log.task().roles.iter().map(|role| role.spoken.len()).max().unwrap_or(0);
    let task_version = log.task_version();
    let parts = updates.chunks(MOST_VALUES / (widest + 100));
    parts.map(move |part| Up::TeamUpdates(TeamUpdates { task_version, updates: part.to_vec() }))
}

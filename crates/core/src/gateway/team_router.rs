//! Carries team updates between the hosts of a team, and repeats them to newcomers.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashMap;

use super::line::Connections;
use super::{ConnectionId, Peer};
use crate::name::check_name;
use crate::share::Shares;
use crate::task::Task;
use crate::wire::{Down, TeamUpdate, TeamUpdates};
use crate::{EntryId, Moment, Name};

/// The most robots whose team updates are carried.
const MOST_UPDATES: usize = 100_000;
/// The most robots that are remembered to have left.
const MOST_TOMBSTONES: usize = 1024;
/// When there is no room, a team update this old gives way.
const STALE_MS: u64 = 60_000;
/// The most team updates in one message.
const UPDATES_PER_MESSAGE: usize = 256;

/// A robot's latest team update.
struct Held {
    update: TeamUpdate,
    task_version: EntryId,
    came: Moment,
    /// Whose share it counts against.
    peer: Peer,
}

#[derive(Default)]
struct Team {
    updates: BTreeMap<Name, Held>,
    /// The lines that have spoken in it, but for the trunk, which hears every team.
    lines: BTreeSet<ConnectionId>,
}

impl Team {
    fn replay(&self, task_version: EntryId, now: Moment) -> impl Iterator<Item = TeamUpdate> {
        let held = self.updates.values().filter(move |held| held.task_version == task_version);
        held.map(move |held| aged(&held.update, now.since(held.came)))
    }
}

pub(super) struct TeamRouter {
    teams: HashMap<Name, Team>,
    shares: Shares,
    /// The team and name of robots that have left, oldest first.
    tombstones: VecDeque<(Name, Name)>,
    swept: Moment,
}

impl Default for TeamRouter {
    fn default() -> Self {
        Self {
            teams: HashMap::default(),
            shares: Shares::new(MOST_UPDATES),
            tombstones: VecDeque::new(),
            swept: Moment::default(),
        }
    }
}

impl TeamRouter {
    pub fn relay(
        &mut self,
        from: ConnectionId,
        said: TeamUpdates,
        now: Moment,
        lines: &mut Connections,
    ) {
        let Some(peer) = lines.open.get(&from).map(|line| line.peer.clone()) else { return };
        let mut outgoing = BTreeMap::<ConnectionId, Vec<TeamUpdate>>::new();
        let mut replayed = BTreeSet::new();
        for update in said.updates {
            let known =
                self.teams.get(&update.team).and_then(|team| team.updates.get(&update.robot));
            // A robot's tombstone is repeated long after it may have joined another host.
            let is_outdated = |Held { update: it, came, .. }: &Held| {
                let is_older = now.ago(update.quiet_ms) < came.ago(it.quiet_ms);
                it.run != update.run && it.said.is_some() && is_older
            };
            if update.said.is_none() && known.is_some_and(is_outdated) {
                continue;
            }
            let known = known.map(|known| &known.update);
            if known.is_none() && !self.shares.has_room(&peer) {
                continue;
            }
            let is_news =
                known.is_none_or(|it| it.run != update.run || it.sequence < update.sequence);
            let has_just_left = update.said.is_none() && known.is_none_or(|it| it.said.is_some());
            // Its host may have forgotten the team while it had no robot there.
            let has_joined = update.said.is_some() && known.is_none_or(|it| it.said.is_none());

            let team = self.teams.entry(update.team.clone()).or_default();
            if lines.trunk != Some(from)
                && (team.lines.insert(from) || has_joined)
                && replayed.insert(update.team.clone())
            {
                team.lines.retain(|line| lines.open.contains_key(line));
                let is_other = |it: &TeamUpdate| it.run != update.run && it.robot != update.robot;
                let others = team.replay(said.task_version, now).filter(is_other);
                outgoing.entry(from).or_default().extend(others);
            }
            if !is_news {
                continue;
            }
            for &line in team.lines.iter().chain(&lines.trunk).filter(|&&line| line != from) {
                outgoing.entry(line).or_default().push(update.clone());
            }
            if has_just_left {
                self.tombstones.push_back((update.team.clone(), update.robot.clone()));
            }
            self.shares.add(&peer);
            let held =
                Held { update, task_version: said.task_version, came: now, peer: peer.clone() };
            if let Some(earlier) = team.updates.insert(held.update.robot.clone(), held) {
                self.shares.remove(&earlier.peer);
            }
        }
        self.bury();
        for (line, updates) in outgoing {
            send(&updates, said.task_version, line, lines);
        }
    }

    /// When a robot that speaks in a team last observed.
    pub fn observed(&self, team: &str, robot: &str) -> Option<Moment> {
        let Held { update, came, .. } = self.teams.get(team)?.updates.get(robot)?;
        update.said.is_some().then(|| came.ago(update.quiet_ms))
    }

    /// Tells a line all that is held of a team.
    pub fn repeat(
        &self,
        team: &str,
        task_version: EntryId,
        to: ConnectionId,
        now: Moment,
        lines: &mut Connections,
    ) {
        let held = self.teams.get(team).into_iter().flat_map(|team| team.replay(task_version, now));
        send(&held.collect::<Vec<_>>(), task_version, to, lines);
    }

    pub fn forget_team(&mut self, team: &str) {
        let team = self.teams.remove(team).unwrap_or_default();
        team.updates.values().for_each(|held| self.shares.remove(&held.peer));
    }

    /// Forgets the team update of a robot that went from `team` at `at`, unless it has observed since.
    pub fn forget_gone(&mut self, team: &Name, robot: &Name, at: Moment) {
        self.remove_if(team, robot, |held| held.came.ago(held.update.quiet_ms) <= at);
    }

    fn bury(&mut self) {
        let excess = self.tombstones.len().saturating_sub(MOST_TOMBSTONES);
        for (team, robot) in Vec::from_iter(self.tombstones.drain(..excess)) {
            self.remove_if(&team, &robot, |held| held.update.said.is_none());
        }
    }

    fn remove_if(&mut self, name: &Name, robot: &Name, is_due: impl Fn(&Held) -> bool) {
        let Some(team) = self.teams.get_mut(name) else { return };
        if let Some(held) = team.updates.get(robot).filter(|held| is_due(held)) {
            self.shares.remove(&held.peer);
            team.updates.remove(robot);
        }
        if team.updates.is_empty() {
            self.teams.remove(name);
        }
    }

    /// Silent robots are kept while their tokens have room: a newcomer must know whom it cannot
    /// hear.
    pub fn make_room(&mut self, now: Moment) {
        if now.since(self.swept) < 1000 {
            return;
        }
        self.swept = now;
        let full = self.shares.holders().filter(|peer| !self.shares.has_room(peer));
        let full = BTreeSet::from_iter(full.cloned());
        if !full.is_empty() {
            self.retain(|held| now.since(held.came) < STALE_MS || !full.contains(&held.peer));
        }
    }

    /// Forgets the team updates of robots that are gone, but not that they have left.
    pub fn forget(&mut self, is_gone: impl Fn(&TeamUpdate) -> bool) {
        self.retain(|held| held.update.said.is_none() || !is_gone(&held.update));
    }

    fn retain(&mut self, keep: impl Fn(&Held) -> bool) {
        self.teams.retain(|_, team| {
            for (_, held) in team.updates.extract_if(.., |_, held| !keep(held)) {
                self.shares.remove(&held.peer);
            }
            !team.updates.is_empty()
        });
    }
}

fn send(
    updates: &[TeamUpdate],
    task_version: EntryId,
    line: ConnectionId,
    lines: &mut Connections,
) {
    for updates in updates.chunks(UPDATES_PER_MESSAGE) {
        lines.send(line, Down::TeamUpdates(TeamUpdates { task_version, updates: updates.into() }));
    }
}

pub(super) fn fits(update: &TeamUpdate, task: &Task) -> bool {
    check_name(&update.team).is_ok() && update.fits(task)
}

/// The team update as its sender would have put it `held_ms` later, had it observed nothing since.
fn aged(update: &TeamUpdate, held_ms: u64) -> TeamUpdate {
    TeamUpdate {
        clock_ms: update.clock_ms.saturating_add_unsigned(held_ms),
        quiet_ms: update.quiet_ms.saturating_add(held_ms),
        ..update.clone()
    }
}

//! Carries team updates between the hosts of a team, and repeats them to newcomers.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashMap;

use super::{ConnectionId, Peer};
use crate::share::Shares;
use crate::wire::{Gone, TeamUpdate, TeamUpdates};
use crate::{EntryId, Moment, Name};

/// The most robots whose team updates are carried.
const MOST_UPDATES: usize = 100_000;
/// The most robots that are remembered to have left.
const MOST_TOMBSTONES: usize = 1024;
/// When there is no room, a team update this old gives way.
const STALE_MS: u64 = 60_000;
/// The most team updates in one message.
const UPDATES_PER_MESSAGE: usize = 256;

/// The connections that a [`TeamRouter`] sends on.
pub(crate) trait Network {
    /// Who is on a connection, while it is open.
    fn peer(&self, connection: ConnectionId) -> Option<&Peer>;
    /// The connection to the bus, which hears every team.
    fn bus(&self) -> Option<ConnectionId>;
    fn send_updates(&mut self, to: ConnectionId, updates: TeamUpdates);
}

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
    /// The connections that have spoken in it, other than the bus.
    connections: BTreeSet<ConnectionId>,
}

impl Team {
    fn replay(&self, task_version: EntryId, now: Moment) -> impl Iterator<Item = TeamUpdate> {
        let held = self.updates.values().filter(move |held| held.task_version == task_version);
        held.map(move |held| aged(&held.update, now.since(held.came)))
    }
}

pub(crate) struct TeamRouter {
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
        network: &mut impl Network,
    ) {
        let Some(peer) = network.peer(from).cloned() else { return };
        let mut outgoing = BTreeMap::<ConnectionId, Vec<TeamUpdate>>::new();
        let mut replayed = BTreeSet::new();
        for update in said.updates {
            let known =
                self.teams.get(&update.team).and_then(|team| team.updates.get(&update.robot));
            // A robot's tombstone is repeated long after it may have joined another host.
            let is_outdated = |Held { update: last, came, .. }: &Held| {
                let is_older = now.ago(update.quiet_ms) < came.ago(last.quiet_ms);
                last.run != update.run && last.said.is_some() && is_older
            };
            if update.said.is_none() && known.is_some_and(is_outdated) {
                continue;
            }
            let known = known.map(|known| &known.update);
            if known.is_none() && !self.shares.has_room(&peer) {
                continue;
            }
            let is_news =
                known.is_none_or(|last| last.run != update.run || last.sequence < update.sequence);
            let has_just_left =
                update.said.is_none() && known.is_none_or(|last| last.said.is_some());
            // Its host may have forgotten the team while it had no robot there.
            let has_joined = update.said.is_some() && known.is_none_or(|last| last.said.is_none());

            let team = self.teams.entry(update.team.clone()).or_default();
            if network.bus() != Some(from)
                && (team.connections.insert(from) || has_joined)
                && replayed.insert(update.team.clone())
            {
                team.connections.retain(|&connection| network.peer(connection).is_some());
                let is_other =
                    |held: &TeamUpdate| held.run != update.run && held.robot != update.robot;
                let others = team.replay(said.task_version, now).filter(is_other);
                outgoing.entry(from).or_default().extend(others);
            }
            if !is_news {
                continue;
            }
            for &connection in
                team.connections.iter().chain(&network.bus()).filter(|&&to| to != from)
            {
                outgoing.entry(connection).or_default().push(update.clone());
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
        self.trim_tombstones();
        for (connection, updates) in outgoing {
            send(&updates, said.task_version, connection, network);
        }
    }

    /// When a robot that speaks in a team last observed.
    pub fn observed(&self, team: &str, robot: &str) -> Option<Moment> {
        let Held { update, came, .. } = self.teams.get(team)?.updates.get(robot)?;
        update.said.is_some().then(|| came.ago(update.quiet_ms))
    }

    /// Tells a connection all that is held of a team.
    pub fn repeat(
        &self,
        team: &str,
        task_version: EntryId,
        to: ConnectionId,
        now: Moment,
        network: &mut impl Network,
    ) {
        let held = self.teams.get(team).into_iter().flat_map(|team| team.replay(task_version, now));
        send(&held.collect::<Vec<_>>(), task_version, to, network);
    }

    pub fn forget_team(&mut self, team: &str) {
        let team = self.teams.remove(team).unwrap_or_default();
        team.updates.values().for_each(|held| self.shares.remove(&held.peer));
    }

    /// Forgets the update of a robot that has gone from `team`, unless it has observed since.
    pub fn forget_gone(&mut self, team: &Name, gone: &Gone, now: Moment) {
        self.remove_if(team, &gone.robot, |Held { update, came, .. }| {
            gone.concerns(update.run) && came.ago(update.quiet_ms) <= now.ago(gone.age_ms)
        });
    }

    fn trim_tombstones(&mut self) {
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
    connection: ConnectionId,
    network: &mut impl Network,
) {
    for updates in updates.chunks(UPDATES_PER_MESSAGE) {
        network.send_updates(connection, TeamUpdates { task_version, updates: updates.into() });
    }
}

/// The team update as its sender would have put it `held_ms` later, had it observed nothing since.
fn aged(update: &TeamUpdate, held_ms: u64) -> TeamUpdate {
    TeamUpdate {
        clock_ms: update.clock_ms.saturating_add_unsigned(held_ms),
        quiet_ms: update.quiet_ms.saturating_add(held_ms),
        ..update.clone()
    }
}

//! A stand-in for an agent's data folder.

use std::collections::BTreeMap;
use std::sync::Arc;

use tutela_core::host::{HostState, TeamChange};
use tutela_core::log::{Entry, Follower, Learned, LogState, Pauses};
use tutela_core::practice::{FleetSnapshot, QSnapshot, StoreOp, Trial};
use tutela_core::recovery::{LogStore, Replica};
use tutela_core::wire::Run;
use tutela_core::{EntryId, Mode, Moment, Name, Revision};

use crate::{Checked, Promise};

pub struct DiskFull;

#[derive(Default)]
pub struct Disk {
    log: Vec<Arc<Entry>>,
    /// The entries of a catch-up that are not in use yet.
    held_back: Vec<Arc<Entry>>,
    pauses: Pauses,
    tables: BTreeMap<Name, Arc<QSnapshot>>,
    pools: BTreeMap<String, Arc<FleetSnapshot>>,
    unsent: Vec<Arc<Trial>>,
    teams: Vec<TeamChange>,
    pub full_until: u64,
    /// Whether the last write to the log's copy failed.
    pub has_failed: bool,
}

impl Disk {
    pub fn head(&self) -> Option<EntryId> {
        self.log.last().map(|entry| entry.mark)
    }

    pub fn replica(&self) -> Replica {
        let follower = Follower::new(self.head(), self.pauses.clone());
        Replica::new(follower.with_held_back(&self.held_back))
    }

    /// A host that goes on from what is stored, if there is a log.
    pub fn state(&self, run: Run, now: Moment) -> Checked<Option<HostState>> {
        if self.log.is_empty() {
            return Ok(None);
        }
        let log_state = LogState::read(self.log.iter().map(|entry| &**entry));
        let mut log_state = log_state.map_err(|error| (Promise::Lessons, error.to_string()))?;
        log_state.fit_all();
        let mut host_state = HostState::new(run, Mode::Real, log_state, self.pauses.clone());
        let tables =
            self.tables.iter().map(|(name, table)| (name.clone(), QSnapshot::clone(table)));
        let unsent = self.unsent.iter().map(|trial| Trial::clone(trial));
        host_state.restore_practice(tables.collect(), unsent.collect());
        host_state.restore_pools(self.pools.values().cloned().collect());
        host_state.restore_teams(self.teams.clone(), now);
        Ok(Some(host_state))
    }

    fn check_room(&self, now: u64) -> Result<(), DiskFull> {
        if now < self.full_until { Err(DiskFull) } else { Ok(()) }
    }

    pub fn log_store(&mut self, now: u64) -> impl LogStore<Error = DiskFull> {
        LogCopy { disk: self, now }
    }

    pub fn hold_back(&mut self, entries: &[Arc<Entry>], now: u64) {
        if self.check_room(now).is_ok() {
            self.held_back = entries.to_vec();
        }
    }

    /// Takes the changes out of `unstored`, if there is room for them.
    pub fn store_teams(&mut self, unstored: &mut Vec<TeamChange>, now: u64) {
        if self.check_room(now).is_ok() {
            self.teams.append(unstored);
        }
    }

    /// Takes the changes out of `unstored`, if there is room for them.
    pub fn store_practice(&mut self, unstored: &mut Vec<StoreOp>, now: u64) {
        if self.check_room(now).is_err() {
            return;
        }
        for store_op in unstored.drain(..) {
            match store_op {
                StoreOp::Keep(robot, table) => _ = self.tables.insert(robot, table),
                StoreOp::KeepPool(fleet) => _ = self.pools.insert(fleet.table.role.clone(), fleet),
                StoreOp::Hold(trial) => self.unsent.push(trial),
                StoreOp::Release(id) => self.unsent.retain(|trial| trial.id != id),
                StoreOp::SetAside => self.lose_practice(),
                StoreOp::Complain(_) => {}
            }
        }
    }

    /// A damaged copy is emptied, but for its pauses.
    pub fn lose_log(&mut self) {
        self.log.clear();
        self.held_back.clear();
    }

    pub fn lose_teams(&mut self) {
        self.teams.clear();
    }

    pub fn lose_practice(&mut self) {
        self.tables.clear();
        self.pools.clear();
        self.unsent.clear();
    }
}

/// The log on a disk, at one time.
struct LogCopy<'a> {
    disk: &'a mut Disk,
    now: u64,
}

impl LogStore for LogCopy<'_> {
    type Error = DiskFull;

    fn store(&mut self, learned: &Learned) -> Result<(), DiskFull> {
        let room = self.disk.check_room(self.now);
        self.disk.has_failed = room.is_err();
        room?;
        if learned.anew {
            self.disk.log.clear();
        }
        self.disk.log.extend(learned.entries.iter().cloned());
        self.disk.pauses = learned.pauses.clone();
        Ok(())
    }

    fn read(&mut self, from: Revision, limit: usize) -> Result<Vec<Arc<Entry>>, DiskFull> {
        Ok(self.disk.log.iter().skip(from.0 as usize).take(limit).cloned().collect())
    }
}

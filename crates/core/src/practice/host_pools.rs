//! The fleet's tables as a host has them, and when it asks for newer ones.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::request::Request;
use super::{FleetSnapshot, PoolVersion, QTable, Stage};
use crate::log::LogState;
use crate::task::{Role, Task};
use crate::wire::{HEARTBEAT_MS, ToMonitor};

/// How often a host asks whether the fleet has learned anything.
const ASK_EVERY_MS: u64 = 5000;
/// How long performing robots wait for a share that is being relearned.
const PATIENCE_MS: u64 = 2500;

struct Held {
    snapshot: Arc<FleetSnapshot>,
    /// The same in the positions of a task, which all the role's robots share.
    placed: Option<(Arc<Task>, Arc<QTable>)>,
}

#[derive(Default)]
pub(crate) struct HostPools {
    /// By role.
    tables: BTreeMap<String, Held>,
    /// The roles whose tables are to be asked for. The last is being asked for.
    wanted: Vec<String>,
    request: Request,
    since_asked_ms: u64,
}

impl HostPools {
    /// Has the table of each pooled role asked for now.
    pub fn want_all(&mut self, task: &Task) {
        let pooled = task.roles.iter().filter(|role| role.q.pooled);
        self.wanted = pooled.map(|role| role.name.clone()).collect();
        self.request = Request::default();
        self.since_asked_ms = 0;
    }

    /// Counts a heartbeat towards asking again.
    pub fn beat(&mut self, task: &Task) {
        self.since_asked_ms += HEARTBEAT_MS;
        if self.since_asked_ms >= ASK_EVERY_MS && !self.is_asking() {
            self.want_all(task);
        }
    }

    pub fn is_asking(&self) -> bool {
        !self.wanted.is_empty()
    }

    /// Whether a request should not wait for the heartbeat.
    pub fn is_urgent(&self) -> bool {
        self.is_asking() && self.request.is_unsent()
    }

    /// Whether a role's robots should wait for a table that is about to come. Those that practise
    /// wait only for the first, and otherwise go on with their own.
    pub fn awaits(&self, role: &Role, log: &LogState) -> bool {
        let performs = || log.practice_log().stage(role).0 == Stage::Perform;
        self.wanted.contains(&role.name)
            && match self.version(&role.name, log) {
                None => performs() || !self.tables.contains_key(&role.name),
                Some(held) => !held.is_whole && performs() && self.since_asked_ms < PATIENCE_MS,
            }
    }

    pub fn take_due(&mut self, log: &LogState, is_heartbeat: bool) -> Option<ToMonitor> {
        let role = self.wanted.last().filter(|_| self.request.is_due(is_heartbeat))?;
        Some(ToMonitor::Pool { role: role.clone(), known: self.version(role, log) })
    }

    /// Takes a table from the monitor or the disk, and says whether it is now the one to go by.
    pub fn take(&mut self, snapshot: &Arc<FleetSnapshot>, log: &LogState) -> bool {
        let role = &snapshot.table.role;
        let is_newer = log.practice_log().stands(snapshot)
            && self.version(role, log) < Some(snapshot.version());
        if is_newer {
            self.tables.insert(role.clone(), Held { snapshot: snapshot.clone(), placed: None });
        }
        is_newer
    }

    /// Notes that the monitor has replied about `role`. A reply from before the log's last change,
    /// or from after it, does not end the asking. Nor does a table that lacks a share.
    pub fn note_reply(&mut self, role: &str, log: &LogState) {
        let is_answered = (self.version(role, log))
            .is_some_and(|held| held.is_whole && held.changed == log.practice_log().changed());
        if self.wanted.pop_if(|asked| asked == role && is_answered).is_some() {
            self.request = Request::default();
        }
    }

    /// The version of a role's table, unless there is none or it may hold what was taken back.
    pub fn version(&self, role: &str, log: &LogState) -> Option<PoolVersion> {
        let snapshot = &self.tables.get(role)?.snapshot;
        log.practice_log().stands(snapshot).then(|| snapshot.version())
    }

    /// How many practice trials that table counts.
    pub fn trials(&self, role: &str, log: &LogState) -> u64 {
        self.version(role, log).map_or(0, |_| self.tables[role].snapshot.table.practised)
    }

    /// That table.
    pub fn table(&mut self, role: &Role, log: &LogState) -> Option<Arc<QTable>> {
        self.version(&role.name, log)?;
        let Held { snapshot, placed } = self.tables.get_mut(&role.name)?;
        placed.take_if(|(task, _)| !Arc::ptr_eq(task, log.task()));
        let place = || (log.task().clone(), Arc::new(snapshot.table.table(role)));
        Some(placed.get_or_insert_with(place).1.clone())
    }
}

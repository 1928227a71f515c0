//! The hub's side of pooled practice: one table for a role, from those of its robots.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use tutela_learn::q::Pool;

use super::{FleetSnapshot, MAX_TRIAL_BYTES, PracticeLog, QSnapshot, QTable, Row};
use crate::task::{Role, RoleId, Task};
use crate::{Name, Revision, State};

/// A pooled role's table, under one task and one state of the log.
///
/// A robot's share is its whole table, and replaces its last one. So no trial can count twice, and
/// an undo or a rollback needs no bookkeeping here.
pub struct FleetTable {
    task: Arc<Task>,
    role: RoleId,
    log: PracticeLog,
    pool: Pool<Name, State>,
    /// How many trials are in each robot's share.
    practised: BTreeMap<Name, u64>,
    snapshot: Option<Arc<FleetSnapshot>>,
}

impl FleetTable {
    /// One with no shares yet.
    pub fn new(task: Arc<Task>, role: RoleId, log: PracticeLog) -> Self {
        let pool = Pool::new(task.role(role).actions.len());
        Self { task, role, log, pool, practised: BTreeMap::new(), snapshot: None }
    }

    /// Whether it holds under this task, and a log whose practice last `changed` there.
    pub fn is_of(&self, task: &Arc<Task>, changed: Revision) -> bool {
        Arc::ptr_eq(&self.task, task) && self.log.changed() == changed
    }

    /// Its role.
    pub fn role(&self) -> &Role {
        self.task.role(self.role)
    }

    /// The log that it holds under.
    pub fn log(&self) -> &PracticeLog {
        &self.log
    }

    /// Counts a robot's share anew. `own` is the last table that the hub has of it.
    pub fn count(&mut self, robot: &Name, own: Option<&QSnapshot>) {
        let role = self.task.role(self.role);
        let (table, history) = if self.log.is_taken_out(robot) {
            (Arc::new(QTable::new(role.actions.len())), QSnapshot::default())
        } else {
            self.log.table(role, robot, own, self.log.changed())
        };
        self.pool.set(robot, &table);
        self.practised.remove(robot);
        self.practised.extend((history.practised > 0).then(|| (robot.clone(), history.practised)));
        self.snapshot = None;
    }

    /// The history of the table that is to be counted in place of `own`, if that must be relearned.
    pub fn to_relearn(&self, robot: &str, own: Option<&QSnapshot>) -> Option<QSnapshot> {
        self.log.to_relearn(self.role(), robot, own, self.log.changed())
    }

    /// How many robots have a share.
    pub fn robots(&self) -> usize {
        self.practised.len()
    }

    /// The table, as hosts get it.
    pub fn snapshot(&mut self) -> Arc<FleetSnapshot> {
        let Self { task, role, log, pool, practised, snapshot } = self;
        let make = || {
            let practised = practised.values().fold(0_u64, |sum, &more| sum.saturating_add(more));
            let history = QSnapshot { practised, ..QSnapshot::default() };
            let table = fitted(history.holding(task.role(*role), pool.table()));
            Arc::new(FleetSnapshot { changed: log.last_entry(), table })
        };
        snapshot.get_or_insert_with(make).clone()
    }
}

/// Leaves out the least practised states of a table that is too large to send.
fn fitted(mut table: QSnapshot) -> QSnapshot {
    if table.weight() > MAX_TRIAL_BYTES {
        let stays = |row: &Row| row.entries.values().map(|it| u64::from(it.stays)).sum::<u64>();
        table.rows.sort_by_cached_key(|row| Reverse(stays(row)));
        let mut bytes = table.history().weight();
        table.rows.retain(|row| {
            bytes += row.weight();
            bytes <= MAX_TRIAL_BYTES
        });
    }
    table
}

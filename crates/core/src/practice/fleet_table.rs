//! The hub's side of pooled practice: one table for a role, from those of its robots.

use std::collections::BTreeMap;
use std::sync::Arc;

use tutela_learn::q::Pool;

use super::{FleetSnapshot, MAX_TRIAL_BYTES, PracticeLog, QSnapshot};
use crate::task::{Role, RoleId, Task};
use crate::{Name, State};

/// A pooled role's table, for as long as no entry of the log changes a robot's.
///
/// A robot's share is its whole table, and replaces its last one. So no trial can count twice, and
/// an undo or a rollback needs no bookkeeping here.
pub struct FleetTable {
    task: Arc<Task>,
    role: RoleId,
    log: PracticeLog,
    pool: Pool<Name, State>,
    /// How many trials are in each share that has been counted.
    practised: BTreeMap<Name, u64>,
    /// The robots whose tables are being relearned, each with the history that is wanted.
    relearning: BTreeMap<Name, QSnapshot>,
    last_trial: i64,
    snapshot: Option<Arc<FleetSnapshot>>,
}

impl FleetTable {
    /// One with no shares yet.
    pub fn new(task: Arc<Task>, role: RoleId, log: PracticeLog) -> Self {
        let pool = Pool::new(task.role(role).actions.len());
        let (practised, relearning) = Default::default();
        Self { task, role, log, pool, practised, relearning, last_trial: 0, snapshot: None }
    }

    /// Goes on under a later state of the log, and says whether its shares still hold there.
    pub fn follow(&mut self, log: &PracticeLog) -> bool {
        let holds = self.log.tables_changed() == log.tables_changed();
        if holds && self.log.changed() != log.changed() {
            (self.log, self.snapshot) = (log.clone(), None);
        }
        holds
    }

    fn role(&self) -> &Role {
        self.task.role(self.role)
    }

    /// Counts a robot's share anew, from the table that it had by the trial with the number
    /// `last_trial`. If that must be relearned first, this gives the history that is wanted.
    pub fn count(
        &mut self,
        robot: &Name,
        own: Option<&QSnapshot>,
        last_trial: i64,
    ) -> Option<QSnapshot> {
        if self.log.is_taken_out(robot) {
            return None;
        }
        (self.last_trial, self.snapshot) = (last_trial, None);
        let wanted = self.log.to_relearn(self.role(), robot, own, self.log.changed());
        match &wanted {
            Some(wanted) => _ = self.relearning.insert(robot.clone(), wanted.clone()),
            None => self.set_share(robot, own),
        }
        wanted
    }

    /// Counts a table that was relearned as `wanted`, unless the robot has another by now.
    pub fn count_relearned(&mut self, robot: &Name, wanted: &QSnapshot, table: &QSnapshot) {
        if self.relearning.get(robot) == Some(wanted) {
            self.set_share(robot, Some(table));
        }
    }

    fn set_share(&mut self, robot: &Name, own: Option<&QSnapshot>) {
        let (table, history) = self.log.table(self.role(), robot, own, self.log.changed());
        self.pool.set(robot, &table);
        self.practised.insert(robot.clone(), history.practised);
        self.relearning.remove(robot);
        self.snapshot = None;
    }

    /// How many robots have a share.
    pub fn robots(&self) -> usize {
        self.practised.values().filter(|&&trials| trials > 0).count()
    }

    /// Whether it lacks a share that is being relearned.
    pub fn is_provisional(&self) -> bool {
        self.relearning.keys().any(|robot| !self.practised.contains_key(robot))
    }

    /// The table, as hosts get it.
    pub fn snapshot(&mut self) -> Arc<FleetSnapshot> {
        let snapshot = self.snapshot.take().unwrap_or_else(|| {
            let table = self.pool.table();
            let practised = self.practised.values().fold(0, |sum, &it| it.saturating_add(sum));
            let is_provisional = self.is_provisional();
            let history = QSnapshot { practised, is_provisional, ..QSnapshot::default() };
            let table = history.holding(self.role(), &table).fitted(MAX_TRIAL_BYTES);
            Arc::new(FleetSnapshot {
                changed: self.log.last_entry(),
                last_trial: self.last_trial,
                table,
            })
        });
        self.snapshot.insert(snapshot).clone()
    }
}

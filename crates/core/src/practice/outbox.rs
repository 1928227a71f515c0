//! A host's own Q tables, and its trials on their way to the monitor.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;
use uuid::Uuid;

use super::relearning::Relearning;
use super::request::Request;
use super::{
    Experience, FleetSnapshot, MAX_TRIAL_BYTES, PracticeLog, QSnapshot, QTable, RobotContext,
    Stage, Trial,
};
use crate::log::LogState;
use crate::wire::ToMonitor;
use crate::{Name, Revision};

/// The room for trials while the hub is away. Past it the oldest go, but never a guided one.
const UNSENT_BYTES: usize = 96 << 20;
/// Past this much, practice waits without its tables, which can be relearned.
const BYTES_WITH_TABLES: usize = 64 << 20;

/// What an agent is to do in its data folder.
#[derive(Debug)]
pub enum StoreOp {
    /// Store a robot's table.
    Keep(Name, Arc<QSnapshot>),
    /// Store the fleet's table of a pooled role.
    KeepPool(Arc<FleetSnapshot>),
    /// Store a trial until the monitor has it.
    Hold(Arc<Trial>),
    /// Delete that trial.
    Release(Uuid),
    /// Set everything aside, since it is of another log.
    SetAside,
    /// Say that a trial of this robot is too large to record.
    Complain(Name),
}

#[derive(Default)]
pub(crate) struct TrialOutbox {
    tables: HashMap<Name, Arc<QSnapshot>>,
    unsent: VecDeque<Arc<Trial>>,
    unsent_bytes: usize,
    unsent_guided: usize,
    sending: Request,
    /// The name after which tables are being recalled on this connection, until all have come.
    recalling: Option<(Option<Name>, Request)>,
    has_recalled: bool,
    relearning: Relearning,
    /// Whether the host has joined a team that the monitor has yet to be asked about.
    pub has_new_team: bool,
    store_ops: Vec<StoreOp>,
}

impl TrialOutbox {
    /// Starts a new connection, on which everything is asked again.
    pub fn reconnect(&mut self) {
        self.sending = Request::default();
        self.recalling = Some(Default::default());
        self.relearning.reconnect();
    }

    pub fn set_aside(&mut self) {
        *self = Self { store_ops: vec![StoreOp::SetAside], ..Self::default() };
        self.reconnect();
    }

    /// Sets everything aside, and goes on with as much as holds under `log_state`, whose log has
    /// taken back the `old` one.
    pub fn carry_over(&mut self, old: &PracticeLog, log_state: &LogState) {
        let tables = std::mem::take(&mut self.tables);
        let unsent = std::mem::take(&mut self.unsent);
        self.set_aside();
        for (robot, table) in tables {
            if let Some(table) = carried(old, log_state, &robot, &table) {
                self.keep(robot, table);
            }
        }
        for trial in unsent {
            if let Some(table) = carried(old, log_state, &trial.robot, &trial.table) {
                self.send(Trial { table, ..Arc::unwrap_or_clone(trial) });
            }
        }
    }

    /// Goes on from what an agent has stored. Its log ends at `head`.
    pub fn load(&mut self, tables: Vec<(Name, QSnapshot)>, unsent: Vec<Trial>, head: Revision) {
        for (robot, mut table) in tables {
            table.rewind(head);
            self.tables.insert(robot, Arc::new(table));
        }
        for mut trial in unsent {
            trial.table.rewind(head);
            self.hold(Arc::new(trial));
        }
    }

    pub fn take_store_ops(&mut self) -> Vec<StoreOp> {
        std::mem::take(&mut self.store_ops)
    }

    /// Whether the monitor has yet to give the host its tables.
    pub fn lacks_tables(&self, log: &LogState) -> bool {
        !self.has_recalled && practises(log) || !self.relearning.is_empty()
    }

    pub fn has_unsent(&self) -> bool {
        !self.unsent.is_empty()
    }

    /// A robot's practice that the monitor has yet to record, oldest first.
    pub fn unsent_practice(&self, robot: &RobotContext) -> impl Iterator<Item = &Experience> {
        let is_own = |trial: &&Arc<Trial>| {
            trial.stage == Stage::Practise
                && (&trial.robot, &trial.table.role) == (robot.name, &robot.role.name)
                && !robot.log.practice_log().is_replaced(robot.role, robot.name, trial.table.upto)
                && robot.log.practice_log().undone_at(trial.id).is_none()
        };
        self.unsent.iter().filter(is_own).map(|trial| &trial.experience)
    }

    pub fn keep_pool(&mut self, table: Arc<FleetSnapshot>) {
        self.store_ops.push(StoreOp::KeepPool(table));
    }

    /// Whether a robot's table is about to come, or to learn the trial that it was guided through.
    pub fn awaits_table(&self, RobotContext { name, role, log, .. }: &RobotContext) -> bool {
        let is_own = |trial: &Arc<Trial>| trial.stage == Stage::Imitate && trial.robot == **name;
        let performs = || log.practice_log().stage(role).0 == Stage::Perform;
        !self.has_recalled && !self.tables.contains_key(*name)
            || self.unsent_guided > 0 && self.unsent.iter().any(is_own)
            || self.relearning.is_imminent(name) && performs()
    }

    /// Has a robot's table relearned, if an undo or a redo has outdated it.
    pub fn check_table(&mut self, RobotContext { name, role, log, .. }: &RobotContext) {
        let own = self.tables.get(*name).map(|table| &**table);
        if let Some(needed) = log.practice_log().to_relearn(role, name, own, log.head().revision) {
            let is_unsent = |id| self.unsent.iter().any(|trial| trial.id == id);
            self.relearning.want(name, needed, log, is_unsent);
        }
    }

    /// Takes a table that the monitor has relearned, and says whether it was still needed.
    pub fn take_relearned(&mut self, robot: Name, relearned: &QSnapshot, log: &LogState) -> bool {
        let own = self.tables.get(&robot).map(|table| &**table);
        let table = self.relearning.finish(&robot, relearned, own, log);
        table.map(|table| self.keep(robot, table)).is_some()
    }

    /// A robot's table as of the log's head, and its history.
    pub fn table(&self, robot: &RobotContext) -> (Arc<QTable>, QSnapshot) {
        let own = self.tables.get(robot.name).map(|table| &**table);
        robot.log.practice_log().table(robot.role, robot.name, own, robot.log.head().revision)
    }

    /// Keeps what a robot has learned in a trial, and sends the trial to the monitor.
    pub fn add(&mut self, mut trial: Trial) {
        if trial.stage == Stage::Practise {
            self.keep(trial.robot.clone(), trial.table.clone());
            self.relearning.add(&trial);
            if self.unsent_bytes > BYTES_WITH_TABLES {
                trial.table = trial.table.left_out();
            }
        }
        if trial.weight() > MAX_TRIAL_BYTES && trial.table.last.is_some() {
            trial.table = trial.table.left_out();
        }
        if trial.weight() > MAX_TRIAL_BYTES {
            return self.store_ops.push(StoreOp::Complain(trial.robot));
        }
        self.send(trial);
    }

    /// Whether something for the monitor should not wait for the heartbeat.
    pub fn is_urgent(&self, log: &LogState) -> bool {
        let is_unasked = self.recalling.as_ref().is_some_and(|(_, recall)| recall.is_unsent());
        self.has_new_team
            || self.has_unsent() && self.sending.is_unsent()
            || is_unasked && practises(log)
            || self.recalling.is_none() && self.relearning.is_urgent()
    }

    /// Adds the requests that are due to `messages`.
    pub fn take_due(&mut self, log: &LogState, is_heartbeat: bool, messages: &mut Vec<ToMonitor>) {
        if let Some((after, request)) = &mut self.recalling
            && practises(log)
            && request.is_due(is_heartbeat)
        {
            messages.push(ToMonitor::Recall(after.clone()));
        }
        if self.has_unsent() && self.sending.is_due(is_heartbeat) {
            messages.push(ToMonitor::Trials(self.batch()));
        }
        // A table that is yet to be recalled may be a later one.
        if self.recalling.is_none() {
            self.relearning.take_due(log, is_heartbeat, messages);
        }
    }

    /// Lets go of the trials up to this one, which the monitor has recorded.
    pub fn acknowledge(&mut self, id: Uuid) {
        let Some(last) = self.unsent.iter().position(|trial| trial.id == id) else { return };
        (0..=last).for_each(|_| self.release(0));
        self.sending = Request::default();
    }

    /// Takes a page of the monitor's tables, and says whether it is the one that was asked for.
    pub fn recall(
        &mut self,
        after: Option<Name>,
        page: Vec<(Name, QSnapshot)>,
        more: bool,
    ) -> bool {
        if self.recalling.as_ref().is_none_or(|(asked, _)| *asked != after) {
            return false;
        }
        let last = page.last().map(|(robot, _)| robot.clone());
        self.recalling = more.then(|| (last, Request::default()));
        self.has_recalled |= !more;
        for (robot, table) in page {
            if self.tables.get(&robot).is_none_or(|own| own.version() < table.version()) {
                self.keep(robot, table);
            }
        }
        true
    }

    fn send(&mut self, trial: Trial) {
        let trial = Arc::new(trial);
        self.store_ops.push(StoreOp::Hold(trial.clone()));
        self.hold(trial);
    }

    fn keep(&mut self, robot: Name, table: QSnapshot) {
        let table = Arc::new(table);
        self.store_ops.push(StoreOp::Keep(robot.clone(), table.clone()));
        self.tables.insert(robot, table);
    }

    fn hold(&mut self, trial: Arc<Trial>) {
        self.unsent_bytes += trial.weight();
        self.unsent_guided += usize::from(trial.stage == Stage::Imitate);
        self.unsent.push_back(trial);
        while self.unsent_bytes > UNSENT_BYTES
            && let Some(oldest) = self.unsent.iter().position(|trial| trial.stage != Stage::Imitate)
        {
            self.release(oldest);
        }
    }

    fn release(&mut self, at: usize) {
        let Some(trial) = self.unsent.remove(at) else { return };
        self.unsent_bytes -= trial.weight();
        self.unsent_guided -= usize::from(trial.stage == Stage::Imitate);
        self.relearning.note_sent(&trial);
        self.store_ops.push(StoreOp::Release(trial.id));
    }

    /// The oldest trials, as many as make one message.
    fn batch(&self) -> Vec<Arc<Trial>> {
        let mut bytes = 0;
        let fits = |trial: &&Arc<Trial>| {
            bytes += trial.weight();
            bytes <= MAX_TRIAL_BYTES
        };
        self.unsent.iter().take_while(fits).cloned().collect()
    }
}

fn practises(log: &LogState) -> bool {
    log.task().roles.iter().any(|role| role.learns_from_rewards())
}

/// A table that was learned under an `old` log, as it holds under `log_state`, if it does.
pub(super) fn carried(
    old: &PracticeLog,
    log_state: &LogState,
    robot: &str,
    table: &QSnapshot,
) -> Option<QSnapshot> {
    let role = log_state.task().role_named(&table.role).ok()?;
    log_state.practice_log().carried(old, role, robot, table, log_state.head().revision)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::practice::Row;
    use crate::{Reading, Readings};

    /// A practice trial whose table weighs a mebibyte.
    fn heavy_trial(number: u128) -> Trial {
        let state = Readings([("room".to_owned(), Reading::Text("a".repeat(1 << 20)))].into());
        let rows = vec![Row { state, entries: Default::default() }];
        Trial::practice(number, QSnapshot { rows, ..QSnapshot::default() })
    }

    #[test]
    fn a_long_time_without_the_hub_costs_trials_their_tables_and_not_their_record() {
        let mut outbox = TrialOutbox::default();
        for number in 0..200 {
            outbox.add(heavy_trial(number));
            outbox.take_store_ops();
        }
        let has_table =
            Vec::from_iter(outbox.unsent.iter().map(|trial| !trial.table.is_left_out()));
        assert_eq!(has_table, Vec::from_iter((0..200).map(|number| number < 64)));
        assert_eq!(outbox.tables["r1"].rows.len(), 1);
    }

    #[test]
    fn a_trial_whose_table_is_too_large_is_recorded_without_it() {
        let mut trial = heavy_trial(1);
        trial.table.last = Some(trial.id);
        trial.table.rows = vec![trial.table.rows[0].clone(); 3];
        let mut outbox = TrialOutbox::default();
        outbox.add(trial);
        assert!(outbox.batch()[0].table.is_left_out());
        assert_eq!(outbox.tables["r1"].rows.len(), 3);
    }
}

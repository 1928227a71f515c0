//! A host's own Q tables, and its trials on their way to the monitor.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;
use uuid::Uuid;

use super::{HostState, RobotId};
use crate::log::LogState;
use crate::practice::{MAX_TRIAL_BYTES, PracticeLog, QSnapshot, QTable, Stage, Trial};
use crate::task::Learner;
use crate::wire::{FromMonitor, ToMonitor};
use crate::{Moment, Name};

/// The room for trials while the hub is away. Past it the oldest go, but never a guided one.
const UNSENT_BYTES: usize = 64 << 20;
const TEAMS_PER_MESSAGE: usize = 4096;

/// What an agent is to do in its data folder.
#[derive(Debug)]
pub enum StoreOp {
    /// Store a robot's table.
    Keep(Name, Arc<QSnapshot>),
    /// Store a trial until the monitor has it.
    Hold(Arc<Trial>),
    /// Delete that trial.
    Release(Uuid),
    /// Set everything aside, since it is of another log.
    SetAside,
    /// Say that a trial of this robot is too large to record.
    Complain(Name),
}

/// A request that is repeated, ever more rarely, until it is answered.
#[derive(Default)]
struct Request {
    /// The heartbeats since it was first sent.
    beats: Option<u32>,
}

impl Request {
    fn is_due(&mut self, is_heartbeat: bool) -> bool {
        let Some(beats) = &mut self.beats else { return self.beats.replace(0).is_none() };
        *beats += u32::from(is_heartbeat);
        is_heartbeat && *beats >= 4 && (beats.is_power_of_two() || beats.is_multiple_of(32))
    }
}

#[derive(Default)]
pub(super) struct TrialOutbox {
    tables: HashMap<Name, Arc<QSnapshot>>,
    unsent: VecDeque<Arc<Trial>>,
    unsent_bytes: usize,
    unsent_guided: usize,
    sending: Request,
    /// The name after which tables are being recalled on this line, until all have come.
    recalling: Option<(Option<Name>, Request)>,
    has_recalled: bool,
    pub has_new_team: bool,
    store_ops: Vec<StoreOp>,
    trials: u64,
}

impl TrialOutbox {
    /// Starts a new line, on which everything is asked again.
    pub fn reconnect(&mut self) {
        (self.sending, self.recalling) = (Request::default(), Some(Default::default()));
    }

    pub fn set_aside(&mut self) {
        *self = Self { store_ops: vec![StoreOp::SetAside], trials: self.trials, ..Self::default() };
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
                let trial = Arc::new(Trial { table, ..Arc::unwrap_or_clone(trial) });
                self.store_ops.push(StoreOp::Hold(trial.clone()));
                self.hold(trial);
            }
        }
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
            && let Some(oldest) = self.unsent.iter().position(|it| it.stage != Stage::Imitate)
        {
            self.release(oldest);
        }
    }

    fn release(&mut self, at: usize) {
        let Some(trial) = self.unsent.remove(at) else { return };
        self.unsent_bytes -= trial.weight();
        self.unsent_guided -= usize::from(trial.stage == Stage::Imitate);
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

/// A table that was learned under an `old` log, as it holds under `log_state`, if it does.
fn carried(
    old: &PracticeLog,
    log_state: &LogState,
    robot: &str,
    table: &QSnapshot,
) -> Option<QSnapshot> {
    let role = log_state.task().role_named(&table.role).ok()?;
    log_state.practice_log().carried(old, role, robot, table, log_state.head().revision)
}

impl HostState {
    /// Goes on from what an agent has stored.
    pub fn load_records(&mut self, mut tables: Vec<(Name, QSnapshot)>, mut unsent: Vec<Trial>) {
        let own = tables.iter_mut().map(|(_, table)| table);
        for table in own.chain(unsent.iter_mut().map(|trial| &mut trial.table)) {
            table.rewind(self.log_state.head().revision);
        }
        self.records.tables.extend(tables.into_iter().map(|(name, it)| (name, Arc::new(it))));
        unsent.into_iter().for_each(|trial| self.records.hold(Arc::new(trial)));
    }

    /// What an agent is to store, in order.
    pub fn take_store_ops(&mut self) -> Vec<StoreOp> {
        std::mem::take(&mut self.records.store_ops)
    }

    fn practises(&self) -> bool {
        self.log_state.task().roles.iter().any(|role| role.learner == Learner::Q)
    }

    /// Whether the monitor has yet to give the host its tables.
    pub fn lacks_tables(&self) -> bool {
        self.is_connected() && !self.records.has_recalled && self.practises()
    }

    /// Whether the monitor has yet to record a trial, and can be reached.
    pub fn has_unsent(&self) -> bool {
        self.is_connected() && !self.records.unsent.is_empty()
    }

    /// Whether a robot's table is about to come, or to learn the trial that it was guided through.
    pub(crate) fn awaits_table(&self, robot: RobotId) -> bool {
        let (records, name) = (&self.records, self.name(robot));
        let is_own = |trial: &Arc<Trial>| trial.stage == Stage::Imitate && trial.robot == *name;
        self.lacks_tables() && !records.tables.contains_key(name)
            || records.unsent_guided > 0 && self.is_connected() && records.unsent.iter().any(is_own)
    }

    /// A robot's table as of the log's head, and its history.
    pub(crate) fn table(&self, robot: RobotId) -> (Arc<QTable>, QSnapshot) {
        let (name, head) = (self.name(robot), self.log_state.head().revision);
        let own = self.records.tables.get(name).map(|table| &**table);
        self.log_state.practice_log().table(self.role(robot), name, own, head)
    }

    pub(crate) fn next_trial_id(&mut self) -> Uuid {
        self.records.trials += 1;
        Uuid::from_u64_pair(self.run.0, self.records.trials)
    }

    /// Keeps what a robot has learned in a trial, and sends the trial to the monitor. One that
    /// was last current at an `epoch` of another log counts only if that log was taken back.
    pub(crate) fn hand_in(&mut self, mut trial: Trial, epoch: u64) {
        if epoch < self.coaching.log_epoch {
            let old = self.coaching.taken_back.iter().rfind(|(began, _)| epoch >= *began);
            let table =
                old.and_then(|(_, old)| carried(old, &self.log_state, &trial.robot, &trial.table));
            let Some(table) = table else { return };
            trial.table = table;
        }
        if trial.stage == Stage::Practise {
            self.records.keep(trial.robot.clone(), trial.table.clone());
        }
        if trial.weight() > MAX_TRIAL_BYTES {
            return self.records.store_ops.push(StoreOp::Complain(trial.robot));
        }
        let trial = Arc::new(trial);
        self.records.store_ops.push(StoreOp::Hold(trial.clone()));
        self.records.hold(trial);
    }

    /// Whether something for the monitor should not wait for the heartbeat.
    pub(super) fn has_news_for_monitor(&self) -> bool {
        let TrialOutbox { has_new_team, unsent, sending, recalling, .. } = &self.records;
        let has_yet_to_ask = recalling.as_ref().is_some_and(|(_, request)| request.beats.is_none());
        self.is_connected()
            && (*has_new_team
                || !unsent.is_empty() && sending.beats.is_none()
                || has_yet_to_ask && self.practises())
    }

    /// What is due to go to the monitor.
    pub fn tell_monitor(&mut self, is_heartbeat: bool) -> Vec<ToMonitor> {
        let mut messages = Vec::new();
        let has_new_team = std::mem::take(&mut self.records.has_new_team);
        if !self.is_connected() {
            return messages;
        }
        if !self.mode.is_simulated() && (is_heartbeat || has_new_team) {
            let teams: Vec<_> = self.teams.take_unwatched(is_heartbeat);
            messages.extend(teams.chunks(TEAMS_PER_MESSAGE).map(|it| ToMonitor::Watch(it.into())));
        }
        let (practises, records) = (self.practises(), &mut self.records);
        if let Some((after, request)) = &mut records.recalling
            && practises
            && request.is_due(is_heartbeat)
        {
            messages.push(ToMonitor::Recall(after.clone()));
        }
        if !records.unsent.is_empty() && records.sending.is_due(is_heartbeat) {
            messages.push(ToMonitor::Trials(records.batch()));
        }
        messages
    }

    /// Takes what the monitor says.
    pub fn hear_monitor(&mut self, message: FromMonitor, now: Moment) {
        let records = &mut self.records;
        match message {
            FromMonitor::TrackingStates(tracking_states) => {
                tracking_states.into_iter().for_each(|it| self.see(it, now))
            }
            FromMonitor::Recorded(id) => {
                let Some(last) = records.unsent.iter().position(|it| it.id == id) else { return };
                (0..=last).for_each(|_| records.release(0));
                records.sending = Request::default();
            }
            FromMonitor::Tables { after, tables, more } => {
                if records.recalling.as_ref().is_none_or(|(asked, _)| *asked != after) {
                    return;
                }
                let last = tables.last().map(|(robot, _)| robot.clone());
                records.recalling = more.then(|| (last, Request::default()));
                records.has_recalled |= !more;
                for (robot, table) in tables {
                    if records.tables.get(&robot).is_none_or(|own| own.version() < table.version())
                    {
                        records.keep(robot, table);
                    }
                }
                self.recoach(|_, _| false);
            }
        }
    }
}

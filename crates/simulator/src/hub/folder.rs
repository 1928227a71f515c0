//! A stand-in for the hub's data folder.

use std::collections::BTreeMap;
use std::sync::Arc;

use tutela_core::gateway::RegistryChange;
use tutela_core::log::{Change, Entry, LogState};
use tutela_core::practice::{FleetSnapshot, FleetTable, Lineage, QSnapshot, Stage, Start, Trial};
use tutela_core::wire::FromMonitor;
use tutela_core::{EntryId, Name, Revision};
use uuid::Uuid;

use crate::environment::Environment;
use crate::oracle::{History, Intent};
use crate::task::Edition;
use crate::{Checked, require};

#[derive(Clone, Default)]
pub struct Folder {
    pub log: Vec<Entry>,
    /// The lessons that teachers were told are in the log.
    pub acknowledged: Vec<(Uuid, Revision)>,
    /// Each with when it was made.
    pub registry: Vec<(RegistryChange, u64)>,
    trials: Vec<Arc<Trial>>,
    tables: BTreeMap<Name, QSnapshot>,
}

impl Folder {
    pub fn new(edition: Edition, env: &mut Environment) -> Self {
        let mark = EntryId { revision: Revision(0), stamp: env.rng.bits().cast_signed() };
        let change = Change::Task(edition.source());
        let first =
            Entry { mark, teacher: "owner".into(), at: jiff::Timestamp::UNIX_EPOCH, change };
        env.oracle.store(None, mark, Intent::Task(edition));
        Self { log: vec![first], ..Self::default() }
    }

    pub fn head(&self) -> EntryId {
        self.log[self.log.len() - 1].mark
    }

    /// Checks that a hub's log is this folder's, with all that teachers were told is in it.
    pub fn check(&self, log_state: &LogState, history: &History) -> Checked {
        require!(Lessons, log_state.head() == self.head(), "the hub is not at its log's end");
        for &(id, revision) in &self.acknowledged {
            let found = log_state.lesson(id).map(|(lesson, _)| lesson.revision);
            let found = found.or_else(|| Some(log_state.confirmation(id)?.revision));
            require!(Lessons, found == Some(revision), "{id} is at {found:?}, not {revision}");
        }
        history.check_log_state(log_state)
    }

    /// Loses the end of the log, as a damaged write-ahead log does.
    pub fn truncate(&mut self, entries: usize) {
        self.log.truncate(entries);
        let head = self.head().revision;
        self.acknowledged.retain(|(_, revision)| *revision <= head);
        self.tables.values_mut().for_each(|table| table.rewind(head));
        self.trials.iter_mut().for_each(|trial| Arc::make_mut(trial).table.rewind(head));
    }

    /// Records a trial as the monitor does, and says whether it is new.
    pub fn record(&mut self, trial: &Arc<Trial>) -> bool {
        if trial.table.upto > self.head().revision || self.trial(trial.id).is_some() {
            return false;
        }
        self.trials.push(trial.clone());
        let is_newest = |held: &QSnapshot| held.version() <= trial.table.version();
        if trial.stage == Stage::Practise && self.tables.get(&trial.robot).is_none_or(is_newest) {
            self.tables.insert(trial.robot.clone(), trial.table.clone());
        }
        true
    }

    fn trial(&self, id: Uuid) -> Option<&Trial> {
        self.trials.iter().find(|trial| trial.id == id).map(|trial| &**trial)
    }

    /// The recorded practice, oldest first.
    pub fn practice(&self) -> impl Iterator<Item = &Trial> {
        self.trials.iter().map(|trial| &**trial).filter(|trial| trial.stage == Stage::Practise)
    }

    /// The monitor's reply to an agent that asks for a table to be relearned, if it has one.
    pub fn relearn(&self, robot: Name, wanted: &QSnapshot, log: &LogState) -> Option<FromMonitor> {
        let role = log.task().role_named(&wanted.role).ok()?;
        let practice_log = log.practice_log();
        if wanted.upto > log.head().revision || !practice_log.is_current(role, &robot, wanted) {
            return None;
        }
        let recorded = self.practice().filter(|trial| trial.robot == robot);
        let lineage = Lineage::new(wanted, recorded.cloned().collect());
        let (start, rest) = match lineage.starts(practice_log, role, &robot, wanted, None).next() {
            Some((Start::Recorded(id), rest)) => (self.trial(id)?.table.clone(), rest),
            Some((Start::Known(table), rest)) => (table.clone(), rest),
            None => (QSnapshot::default(), lineage.trials()),
        };
        let table = practice_log.relearned(role, &robot, &start, rest.to_vec(), wanted);
        Some(FromMonitor::Relearned(robot, table.into()))
    }

    /// The fleet's table of a pooled role, with each share relearned that has to be.
    pub fn pool(&self, role: &str, log: &LogState) -> Option<Arc<FleetSnapshot>> {
        let role = log.task().role_named(role).ok().filter(|role| role.q.pooled)?;
        let mut fleet = FleetTable::new(log.task().clone(), role.id, log.practice_log().clone());
        for (robot, own) in &self.tables {
            if let Some(wanted) = fleet.count(robot, Some(own), self.trials.len() as i64)
                && let Some(FromMonitor::Relearned(_, table)) =
                    self.relearn(robot.clone(), &wanted, log)
            {
                fleet.count_relearned(robot, &wanted, &table);
            }
        }
        Some(fleet.snapshot())
    }

    /// The monitor's reply to an agent that asks for its robots' tables.
    pub fn recall(&self, after: Option<Name>) -> FromMonitor {
        let later = self.tables.iter().filter(|(robot, _)| Some(*robot) > after.as_ref());
        let tables = later.map(|(robot, table)| (robot.clone(), table.clone())).collect();
        FromMonitor::Tables { after, tables, more: false }
    }
}

//! What the log says of `q` roles: their stages, the guided trials, undos and rollbacks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::stage::StageHistory;
use super::undos::{Drift, Undos};
use super::{Experience, FleetSnapshot, Lineage, QSnapshot, QTable, Stage, Trial, TrialRef};
use crate::task::{Role, Scope, Task};
use crate::{ActionId, EntryId, Name, PolicyKey, Revision, Situation, State};

/// What an entry of the log does for `q` roles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PracticeChange {
    /// Sets a role's stage.
    Stage {
        /// Which role.
        role: String,
        /// Its stage from now on.
        stage: Stage,
    },
    /// Teaches a guided trial.
    Guided(Guided),
    /// Takes a trial back. The tables that hold it are then relearned.
    Undo(TrialRef),
    /// Brings an undone trial back. The tables that lack it are then relearned.
    Redo(TrialRef),
    /// Gives a robot this table in place of its own.
    Restore {
        /// Who.
        robot: Name,
        /// The table.
        table: QSnapshot,
    },
    /// Takes a robot's practice out of the fleet's table, or puts it back.
    Share {
        /// Whose.
        robot: Name,
        /// Whether it is out from now on.
        is_out: bool,
    },
}

impl PracticeChange {
    /// Whether one that came from another machine can be stored, and read again.
    pub(crate) fn is_sound(&self) -> bool {
        match self {
            Self::Guided(guided) => guided.experience.is_sound(),
            Self::Restore { table, .. } => table.is_sound(),
            Self::Stage { .. } | Self::Undo(_) | Self::Redo(_) | Self::Share { .. } => true,
        }
    }
}

/// A trial in which a teacher chose the actions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guided {
    /// The trial's id.
    pub id: Uuid,
    /// The role that it teaches.
    pub role: String,
    /// The robot that was guided.
    pub robot: Name,
    /// What happened.
    pub experience: Experience,
}

impl Guided {
    fn teaches(&self, role: &Role, robot: &str) -> bool {
        self.role == role.name && (role.policy == Scope::Role || *self.robot == *robot)
    }
}

/// For each state, the newest live guided trial that took each action there.
type GuidedAt = HashMap<State, HashMap<ActionId, Revision>>;

/// The part of the log that `q` roles use.
#[derive(Clone, Default)]
pub struct PracticeLog {
    stages: BTreeMap<String, StageHistory>,
    guided: Vec<(Revision, Arc<Guided>)>,
    undos: Undos,
    restored: HashMap<Name, Arc<QSnapshot>>,
    /// What the live guided trials add up to. Robots that have not practised share these.
    taught: HashMap<PolicyKey, Arc<QTable>>,
    guided_at: HashMap<PolicyKey, Arc<GuidedAt>>,
    taken_out: BTreeSet<Name>,
    /// The entries that did anything here, from the last one that took something back.
    standing: Vec<EntryId>,
    /// The last entry that may have changed a table, as a stage does not.
    tables_changed: Revision,
}

impl PracticeLog {
    pub(crate) fn apply(&mut self, change: &PracticeChange, task: &Task, mark: EntryId) {
        let revision = mark.revision;
        let takes_back = matches!(
            change,
            PracticeChange::Undo(_)
                | PracticeChange::Restore { .. }
                | PracticeChange::Share { is_out: true, .. }
        );
        if takes_back {
            self.standing.clear();
        }
        self.standing.push(mark);
        if !matches!(change, PracticeChange::Stage { .. }) {
            self.tables_changed = revision;
        }
        match change {
            PracticeChange::Stage { role, stage } => {
                self.stages.entry(role.clone()).or_default().add(*stage, revision);
            }
            PracticeChange::Guided(guided) => {
                self.teach(guided, task, revision);
                self.guided.push((revision, Arc::new(guided.clone())));
            }
            PracticeChange::Undo(trial) | PracticeChange::Redo(trial) => {
                self.undos.set(trial, matches!(change, PracticeChange::Undo(_)), revision);
                if self.guided(trial.id).is_some() {
                    self.teach_again(task);
                }
            }
            PracticeChange::Restore { robot, table } => {
                let table = QSnapshot { upto: revision, ..table.clone() };
                self.restored.insert(robot.clone(), Arc::new(table));
            }
            PracticeChange::Share { robot, is_out: true } => {
                _ = self.taken_out.insert(robot.clone())
            }
            PracticeChange::Share { robot, is_out: false } => _ = self.taken_out.remove(robot),
        }
    }

    fn teach(&mut self, guided: &Guided, task: &Task, revision: Revision) {
        let role = task.role_named(&guided.role).ok();
        let Some(role) = role.filter(|role| role.learns_from_rewards()) else { return };
        let blank = || Arc::new(QTable::new(role.actions.len()));
        let table = self.taught.entry(role.policy_of(&guided.robot)).or_insert_with(blank);
        guided.experience.imitate(Arc::make_mut(table), role);
        let guided_at =
            Arc::make_mut(self.guided_at.entry(role.policy_of(&guided.robot)).or_default());
        for (state, action) in guided.experience.choices(role) {
            guided_at.entry(state).or_default().insert(action, revision);
        }
    }

    pub(crate) fn retask(&mut self, task: &Task, mark: EntryId) {
        self.standing.push(mark);
        self.tables_changed = mark.revision;
        self.teach_again(task);
    }

    fn teach_again(&mut self, task: &Task) {
        self.taught.clear();
        self.guided_at.clear();
        let live: Vec<_> = self.live().cloned().collect();
        live.iter().for_each(|(revision, guided)| self.teach(guided, task, *revision));
    }

    /// The guided trials that are not undone, oldest first.
    pub fn live(&self) -> impl Iterator<Item = &(Revision, Arc<Guided>)> {
        self.guided.iter().filter(|(_, guided)| self.undone_at(guided.id).is_none())
    }

    /// The guided trial with this id, undone or not, and where it is in the log.
    pub fn guided(&self, id: Uuid) -> Option<&(Revision, Arc<Guided>)> {
        self.guided.iter().find(|(_, guided)| guided.id == id)
    }

    /// Where a trial was undone, if it was.
    pub fn undone_at(&self, trial: Uuid) -> Option<Revision> {
        self.undos.undone_at(trial)
    }

    /// The change that undoes a trial, or brings it back, unless it is so already.
    pub fn plan_undone(&self, trial: TrialRef, is_undone: bool) -> Option<PracticeChange> {
        match (self.undone_at(trial.id), is_undone) {
            (None, true) => Some(PracticeChange::Undo(trial)),
            (Some(_), false) => Some(PracticeChange::Redo(trial)),
            _ => None,
        }
    }

    /// How an undo or a redo names a recorded trial.
    pub fn reference(&self, Trial { id, robot, stage, table, .. }: &Trial) -> TrialRef {
        let practised_by = (*stage == Stage::Practise).then(|| robot.clone());
        let is_before = |restored: &&QSnapshot| {
            restored.role == table.role
                && restored.upto > table.upto
                && restored.generation < table.generation
        };
        let left_out_at = self.restored(robot).filter(is_before).map(|restored| restored.upto);
        TrialRef { id: *id, practised_by, left_out_at }
    }

    /// The table that a robot's last rollback put back.
    pub(super) fn restored(&self, robot: &str) -> Option<&QSnapshot> {
        self.restored.get(robot).map(|table| &**table)
    }

    /// The robot's practice trials that were ever undone, and that its present table may have come
    /// through.
    pub(super) fn revised(&self, robot: &str) -> impl Iterator<Item = Uuid> {
        let rollback = self.restored(robot).map(|table| table.upto);
        let is_left_out = move |id| rollback.is_some_and(|at| self.undos.is_left_out_at(id, at));
        self.undos.of_robot(robot).filter(move |id| !is_left_out(*id))
    }

    pub(super) fn was_ever_undone(&self, trial: Uuid) -> bool {
        self.undos.was_ever_undone(trial)
    }

    /// The trials that are undone.
    pub fn undone(&self) -> impl Iterator<Item = Uuid> {
        self.undos.undone()
    }

    /// A role's stage, and the entry that set it.
    pub fn stage(&self, role: &Role) -> (Stage, Revision) {
        self.stage_history(role).map(StageHistory::current).unwrap_or_default()
    }

    pub(super) fn stage_history(&self, role: &Role) -> Option<&StageHistory> {
        self.stages.get(&role.name)
    }

    /// The actions that live guided trials took in a situation, each with the newest such trial.
    pub(super) fn guided_in(&self, at: &Situation) -> impl Iterator<Item = (&ActionId, &Revision)> {
        self.guided_at
            .get(&at.policy)
            .and_then(|states| states.get(&at.state))
            .into_iter()
            .flatten()
    }

    /// The last entry that did anything here.
    pub fn changed(&self) -> Revision {
        self.last_entry().revision
    }

    pub(super) fn tables_changed(&self) -> Revision {
        self.tables_changed
    }

    /// The last entry that did anything here, with its stamp.
    pub(super) fn last_entry(&self) -> EntryId {
        self.standing.last().copied().unwrap_or(EntryId { revision: Revision(0), stamp: 0 })
    }

    /// Whether a fleet's table is of this log, which has taken nothing back since.
    pub(super) fn stands(&self, fleet: &FleetSnapshot) -> bool {
        fleet.changed == self.last_entry() || self.standing.contains(&fleet.changed)
    }

    /// The robots whose practice is out of the fleet's table.
    pub fn taken_out(&self) -> impl Iterator<Item = &Name> {
        self.taken_out.iter()
    }

    /// Whether this robot is one of them.
    pub fn is_taken_out(&self, robot: &str) -> bool {
        self.taken_out.contains(robot)
    }

    /// What guidance alone has taught a policy, if anything.
    pub fn taught(&self, policy: &PolicyKey) -> Option<&Arc<QTable>> {
        self.taught.get(policy)
    }

    /// Whether the log has ever put a table of this robot back.
    pub fn was_rolled_back(&self, role: &Role, robot: &str) -> bool {
        self.is_replaced(role, robot, Revision(0))
    }

    /// Whether a rollback has replaced a robot's table of revision `upto`.
    pub fn is_replaced(&self, role: &Role, robot: &str, upto: Revision) -> bool {
        self.restored.get(robot).is_some_and(|table| table.role == role.name && table.upto > upto)
    }

    /// Whether no rollback, undo or redo can have outdated a robot's table.
    pub fn is_current(&self, role: &Role, robot: &str, table: &QSnapshot) -> bool {
        !self.is_replaced(role, robot, table.upto)
            && self.drift(role, robot, table, self.revised(robot)) == Drift::None
    }

    /// What has become of the guided trials in a table, and of these `practice` trials.
    pub(super) fn drift(
        &self,
        role: &Role,
        robot: &str,
        table: &QSnapshot,
        practice: impl Iterator<Item = Uuid>,
    ) -> Drift {
        self.drift_from(self, self.guided_upto(role, robot, table).chain(practice), table.upto)
    }

    /// What has become of `trials` since the revision `upto` of the log `then`.
    fn drift_from(&self, then: &Self, trials: impl Iterator<Item = Uuid>, upto: Revision) -> Drift {
        let drift = |id| Drift::of(then.undos.was_undone(id, upto), self.undone_at(id).is_some());
        trials.map(drift).max().unwrap_or_default()
    }

    /// The guided trials that a table holds, or would if they had not been undone.
    fn guided_upto(
        &self,
        role: &Role,
        robot: &str,
        table: &QSnapshot,
    ) -> impl Iterator<Item = Uuid> {
        let earlier = self.guided.iter().take_while(|(at, _)| *at <= table.upto);
        let taught = earlier.filter(move |(_, guided)| guided.teaches(role, robot));
        taught.map(|(_, guided)| guided.id).filter(|id| !table.lacks.contains(id))
    }

    /// What stands in for a table until it is relearned. It holds no trial that is undone.
    fn stand_in(&self, role: &Role, robot: &str, table: QSnapshot, drift: Drift) -> QSnapshot {
        let has_practice = table.last.is_some();
        match drift {
            Drift::None => table,
            Drift::LacksRedone if has_practice => QSnapshot { is_provisional: true, ..table },
            _ => {
                let guided = self.relearned(role, robot, &QSnapshot::default(), [], &table);
                QSnapshot { is_provisional: has_practice, ..guided }
            }
        }
    }

    /// The history of the table that is to take the place of a robot's, if that must be relearned.
    /// `own` is what it last kept.
    pub fn to_relearn(
        &self,
        role: &Role,
        robot: &str,
        own: Option<&QSnapshot>,
        head: Revision,
    ) -> Option<QSnapshot> {
        let base = self.base(role, robot, own).filter(|base| base.last.is_some())?;
        let is_outdated = base.is_provisional || !self.is_current(role, robot, base);
        is_outdated.then(|| QSnapshot { upto: head.max(base.upto), ..base.history() })
    }

    /// The table that a robot goes on from: its `own`, or else the one put back, if either stands.
    pub fn base<'a>(
        &'a self,
        role: &Role,
        robot: &str,
        own: Option<&'a QSnapshot>,
    ) -> Option<&'a QSnapshot> {
        let mut tables = own.into_iter().chain(self.restored(robot));
        tables.find(|table| table.role == role.name && !self.is_replaced(role, robot, table.upto))
    }

    /// A robot's table now, and its history as of `head`. `own` is what it last kept.
    pub fn table(
        &self,
        role: &Role,
        robot: &Name,
        own: Option<&QSnapshot>,
        head: Revision,
    ) -> (Arc<QTable>, QSnapshot) {
        let Some(base) = self.base(role, robot, own) else {
            let blank = || Arc::new(QTable::new(role.actions.len()));
            let taught = self.taught(&role.policy_of(robot)).cloned().unwrap_or_else(blank);
            return (taught, QSnapshot { upto: head, ..QSnapshot::default() });
        };
        let drift = self.drift(role, robot, base, self.revised(robot));
        let stand_in =
            (drift != Drift::None).then(|| self.stand_in(role, robot, base.clone(), drift));
        let base = stand_in.as_ref().unwrap_or(base);
        let mut table = base.table(role);
        for (_, guided) in self.teaching(role, robot).filter(|(at, _)| *at > base.upto) {
            guided.experience.imitate(&mut table, role);
        }
        (Arc::new(table), QSnapshot { upto: head.max(base.upto), ..base.history() })
    }

    fn teaching<'a>(
        &'a self,
        role: &'a Role,
        robot: &'a str,
    ) -> impl Iterator<Item = &'a (Revision, Arc<Guided>)> {
        self.live().filter(move |(_, guided)| guided.teaches(role, robot))
    }

    /// A recorded table, made ready to be restored exactly as it was, but for the trials in it that
    /// have been undone or brought back since.
    pub fn rolled_back(
        &self,
        role: &Role,
        robot: &str,
        mut table: QSnapshot,
        lineage: &Lineage,
    ) -> QSnapshot {
        let upto = table.upto;
        let later = self.guided.iter().filter(|(at, it)| *at > upto && it.teaches(role, robot));
        table.lacks.extend(later.map(|(_, guided)| guided.id));
        let deleted = lineage.deleted(self, self.undos.of_robot(robot));
        let drift = self.drift(role, robot, &table, lineage.ids().chain(deleted));
        self.stand_in(role, robot, table, drift)
    }

    /// The table with the history `wanted`. It goes on from `start` with the `practice` and the
    /// guided trials since, in the order in which they came, and leaves out those that are undone.
    pub fn relearned(
        &self,
        role: &Role,
        robot: &str,
        start: &QSnapshot,
        practice: impl IntoIterator<Item = Trial>,
        wanted: &QSnapshot,
    ) -> QSnapshot {
        let is_due = |(at, guided): &&(Revision, Arc<Guided>)| {
            start.upto < *at && *at <= wanted.upto && !wanted.lacks.contains(&guided.id)
        };
        let mut guided = self.teaching(role, robot).filter(is_due).peekable();
        let mut table = start.table(role);
        let mut practised = start.practised;
        for trial in practice.into_iter().filter(|trial| self.undone_at(trial.id).is_none()) {
            while let Some((_, earlier)) = guided.next_if(|(at, _)| *at <= trial.table.upto) {
                earlier.experience.imitate(&mut table, role);
            }
            trial.experience.practise(&mut table, role);
            practised += 1;
        }
        guided.for_each(|(_, later)| later.experience.imitate(&mut table, role));
        QSnapshot { practised, is_provisional: false, ..wanted.history() }.holding(role, &table)
    }

    /// A table that was learned under the log `old`, as of this log's `head`. Revisions differ
    /// between the two, so guided trials are matched by id. There is none if this log has replaced
    /// the table.
    pub(super) fn carried(
        &self,
        old: &Self,
        role: &Role,
        robot: &str,
        kept: &QSnapshot,
        head: Revision,
    ) -> Option<QSnapshot> {
        let restored = |practice_log: &Self| {
            let table = practice_log.restored.get(robot)?;
            Some(QSnapshot { upto: Revision(0), ..(**table).clone() })
        };
        if old.is_replaced(role, robot, kept.upto)
            || restored(self).is_some_and(|table| Some(table) != restored(old))
        {
            return None;
        }
        let held = Vec::from_iter(old.guided_upto(role, robot, kept));
        let mut table = kept.table(role);
        for (_, guided) in self.teaching(role, robot) {
            if !held.contains(&guided.id) && !kept.lacks.contains(&guided.id) {
                guided.experience.imitate(&mut table, role);
            }
        }
        let practice = self.undos.of_robot(robot).chain(old.undos.of_robot(robot));
        let drift = self.drift_from(old, held.into_iter().chain(practice), kept.upto);
        let table = QSnapshot { upto: head, ..kept.history() }.holding(role, &table);
        Some(self.stand_in(role, robot, table, drift))
    }
}

//! What the log says of `q` roles: their stages, the guided trials, and tables that were put back.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Experience, QSnapshot, QTable, Stage, Trial};
use crate::task::{Role, Scope, Task};
use crate::{Name, PolicyKey, Revision};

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
    /// Takes a trial back. The tables that held it are restored by the entries that follow.
    Undo(Uuid),
    /// Gives a robot this table in place of its own.
    Restore {
        /// Who.
        robot: Name,
        /// The table.
        table: QSnapshot,
    },
}

impl PracticeChange {
    /// Whether one that came from another machine can be stored, and read again.
    pub(crate) fn is_sound(&self) -> bool {
        match self {
            Self::Guided(guided) => guided.experience.is_sound(),
            Self::Restore { table, .. } => table.is_sound(),
            Self::Stage { .. } | Self::Undo(_) => true,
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

/// The part of the log that `q` roles use.
#[derive(Clone, Default)]
pub struct PracticeLog {
    /// Each with the entry that set it.
    stages: BTreeMap<String, (Stage, Revision)>,
    guided: Vec<(Revision, Arc<Guided>)>,
    undone: HashMap<Uuid, Revision>,
    restored: HashMap<Name, Arc<QSnapshot>>,
    /// What the live guided trials add up to. Robots that have not practised share these.
    taught: HashMap<PolicyKey, Arc<QTable>>,
    changed: Revision,
}

fn key(role: &Role, robot: &Name) -> PolicyKey {
    PolicyKey { role: role.id, owner: (role.policy == Scope::Own).then(|| robot.clone()) }
}

impl PracticeLog {
    pub(crate) fn apply(&mut self, change: &PracticeChange, task: &Task, revision: Revision) {
        self.changed = revision;
        match change {
            PracticeChange::Stage { role, stage } => {
                self.stages.insert(role.clone(), (*stage, revision));
            }
            PracticeChange::Guided(guided) => {
                self.teach(guided, task);
                self.guided.push((revision, Arc::new(guided.clone())));
            }
            PracticeChange::Undo(id) => {
                self.undone.entry(*id).or_insert(revision);
                self.retask(task);
            }
            PracticeChange::Restore { robot, table } => {
                let table = QSnapshot { upto: revision, ..table.clone() };
                self.restored.insert(robot.clone(), Arc::new(table));
            }
        }
    }

    fn teach(&mut self, guided: &Guided, task: &Task) {
        let role = task.role_named(&guided.role).ok();
        let Some(role) = role.filter(|role| role.learns_from_rewards()) else { return };
        let blank = || Arc::new(QTable::new(role.actions.len()));
        let table = self.taught.entry(key(role, &guided.robot)).or_insert_with(blank);
        guided.experience.imitate(Arc::make_mut(table), role);
    }

    pub(crate) fn retask(&mut self, task: &Task) {
        self.taught.clear();
        let live: Vec<_> = self.live().map(|(_, guided)| guided.clone()).collect();
        live.iter().for_each(|guided| self.teach(guided, task));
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
        self.undone.get(&trial).copied()
    }

    /// A role's stage, and the entry that set it.
    pub fn stage(&self, role: &Role) -> (Stage, Revision) {
        self.stages.get(&role.name).copied().unwrap_or_default()
    }

    /// The last entry that did anything here.
    pub fn changed(&self) -> Revision {
        self.changed
    }

    /// What guidance alone has taught a policy, if anything.
    pub fn taught(&self, policy: &PolicyKey) -> Option<&Arc<QTable>> {
        self.taught.get(policy)
    }

    /// The tables that the log has put back, by robot.
    pub fn restored(&self) -> impl Iterator<Item = (&Name, &Arc<QSnapshot>)> {
        self.restored.iter()
    }

    /// Whether a robot's table of revision `upto` has since been replaced, or holds a guided trial
    /// that has since been undone.
    pub fn is_void(&self, role: &Role, robot: &str, upto: Revision) -> bool {
        let is_gone = |(at, guided): &(Revision, Arc<Guided>)| {
            *at <= upto && self.undone_at(guided.id) > Some(upto) && guided.teaches(role, robot)
        };
        self.restored.get(robot).is_some_and(|table| table.role == role.name && table.upto > upto)
            || self.guided.iter().any(is_gone)
    }

    /// The table that a robot goes on from: its `own`, or else the one put back, if either stands.
    pub fn base<'a>(
        &'a self,
        role: &Role,
        robot: &str,
        own: Option<&'a QSnapshot>,
    ) -> Option<&'a QSnapshot> {
        let mut tables = own.into_iter().chain(self.restored.get(robot).map(|table| &**table));
        tables.find(|table| table.role == role.name && !self.is_void(role, robot, table.upto))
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
            let taught = self.taught(&key(role, robot)).cloned().unwrap_or_else(blank);
            return (taught, QSnapshot { upto: head, ..QSnapshot::default() });
        };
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

    /// A recorded table, made ready to be restored exactly as it was.
    pub fn rolled_back(&self, role: &Role, robot: &str, mut table: QSnapshot) -> QSnapshot {
        let later = self.teaching(role, robot).filter(|(at, _)| *at > table.upto);
        table.lacks.extend(later.map(|(_, guided)| guided.id).collect::<Vec<_>>());
        table
    }

    /// A robot's table learned again from the start, without the trial `undone`. `practice` is the
    /// practice that went into `current`, oldest first.
    pub fn relearned(
        &self,
        role: &Role,
        robot: &str,
        current: &QSnapshot,
        practice: &[Trial],
        undone: Uuid,
    ) -> QSnapshot {
        let stands = |id: Uuid| id != undone && self.undone_at(id).is_none();
        let guided = self.teaching(role, robot);
        let mut guided = guided
            .filter(|(_, trial)| stands(trial.id) && !current.lacks.contains(&trial.id))
            .peekable();
        let mut table = QTable::new(role.actions.len());
        let mut practised = 0;
        for trial in practice.iter().filter(|trial| stands(trial.id)) {
            while let Some((_, earlier)) = guided.next_if(|(at, _)| *at <= trial.table.upto) {
                earlier.experience.imitate(&mut table, role);
            }
            trial.experience.practise(&mut table, role);
            practised += 1;
        }
        guided.for_each(|(_, later)| later.experience.imitate(&mut table, role));
        QSnapshot { practised, ..current.history() }.holding(role, &table)
    }

    /// A table that was learned under the log `old`, as of this log's `head`. Revisions differ
    /// between the two, so guided trials are matched by id. There is none if this log has replaced
    /// the table, or has undone a trial that it holds.
    pub(super) fn carried(
        &self,
        old: &Self,
        role: &Role,
        robot: &str,
        kept: &QSnapshot,
        head: Revision,
    ) -> Option<QSnapshot> {
        let restored = |practice_log: &Self| {
            let (_, table) = practice_log.restored().find(|(name, _)| ***name == *robot)?;
            Some(QSnapshot { upto: Revision(0), ..(**table).clone() })
        };
        let held = old.teaching(role, robot).filter(|(at, _)| *at <= kept.upto);
        let held: Vec<_> = held.map(|(_, guided)| guided.id).collect();
        let is_void = old.is_void(role, robot, kept.upto)
            || held.iter().any(|id| self.undone_at(*id).is_some() && !kept.lacks.contains(id))
            || restored(self).is_some_and(|table| Some(table) != restored(old));
        if is_void {
            return None;
        }
        let mut table = kept.table(role);
        for (_, guided) in self.teaching(role, robot) {
            if !held.contains(&guided.id) {
                guided.experience.imitate(&mut table, role);
            }
        }
        Some(QSnapshot { upto: head, ..kept.history() }.holding(role, &table))
    }
}

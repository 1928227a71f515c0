//! What the owner's choice adds to the hub's log.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use uuid::Uuid;

use super::{Fetched, RecoveryError};
use crate::limits::{MAX_LESSONS, MAX_PAUSED_ROBOTS};
use crate::log::{Change, Entry, LogState, Plan, Redo, Refusal};
use crate::name::check_name;
use crate::practice::PracticeChange;
use crate::rules::RuleChange;
use crate::task::{Remap, Task};
use crate::{EntryId, Lesson, Name, Revision};

/// An entry that has yet to get its mark.
#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    /// Who first wrote it.
    pub teacher: Name,
    /// When.
    pub at: Timestamp,
    /// What it does.
    pub change: Change,
}

impl Fetched {
    /// The entries that carry out the choice of `owner`, to follow `log`, which is the hub's whole
    /// log. This takes as long as reading the log does, and can run on any thread.
    ///
    /// Neither choice starts a robot, so the host's pauses are written and its resumes are not.
    pub fn plan(
        &self,
        log: &[Entry],
        owner: &Name,
        at: Timestamp,
    ) -> Result<Vec<Draft>, RecoveryError> {
        let from = self.settlement.from;
        let mut merge = Merge::new(log, from, &self.entries)
            .map_err(|cause| RecoveryError::Misfit(from, cause))?;
        merge.their_task = self.task.as_ref().and_then(|source| source.parse().ok());
        let by_owner = |change| Draft { teacher: owner.clone(), at, change };
        let mut paused: BTreeSet<_> = self.paused.iter().cloned().collect();
        let already: BTreeSet<_> = merge.log_state.pauses().scopes().collect();
        if paused.union(&already).flatten().count() > MAX_PAUSED_ROBOTS {
            paused = BTreeSet::from([None]);
        }
        let pauses = paused.into_iter().map(|robot| Change::Pause { robot, paused: true });
        let mut drafts: Vec<_> = pauses.map(by_owner).collect();
        for entry in &self.entries {
            let misfit = |cause| RecoveryError::Misfit(entry.mark.revision, cause);
            drafts.extend(merge.take(entry).map_err(misfit)?);
        }
        let parts = self.settlement.parts().into_iter();
        drafts.extend(parts.map(|part| by_owner(Change::Settle(Box::new(part)))));
        Ok(drafts)
    }
}

/// The ids of all that a change undoes.
fn undone_by(change: &Change) -> &[Uuid] {
    match change {
        Change::Undo(ids) => ids,
        Change::Practice(change) => match &**change {
            PracticeChange::Undo(trial) => std::slice::from_ref(&trial.id),
            _ => &[],
        },
        _ => &[],
    }
}

/// The hub's log with a host's entries after it. Each is tried here first, so that no host can
/// make the hub store an entry that its log cannot hold.
struct Merge {
    log_state: LogState,
    /// The task that the host's next entry was written under.
    their_task: Option<Task>,
    /// The lessons and rules that the host's entries leave undone.
    undone: BTreeSet<Uuid>,
    /// All that a teacher has undone at the hub since the logs parted. No host brings it back.
    undone_here: BTreeSet<Uuid>,
    /// When the hub's log last set each role's stage, since the logs parted.
    staged: BTreeMap<String, Timestamp>,
    /// The same for taking each robot's share out, or putting it back.
    shared: BTreeMap<Name, Timestamp>,
}

impl Merge {
    fn new(log: &[Entry], from: Revision, theirs: &[Arc<Entry>]) -> Result<Self, String> {
        let mut merge = Self {
            log_state: LogState::read(log).map_err(|error| error.to_string())?,
            their_task: None,
            undone: BTreeSet::new(),
            undone_here: BTreeSet::new(),
            staged: BTreeMap::new(),
            shared: BTreeMap::new(),
        };
        // An undo that was taken back from another agent has kept its teacher and its time.
        let their_undos = theirs.iter().filter(|entry| !undone_by(&entry.change).is_empty());
        let their_undos = BTreeSet::from_iter(their_undos.map(|entry| (&entry.teacher, entry.at)));
        for entry in log.iter().filter(|entry| entry.mark.revision >= from) {
            if !their_undos.contains(&(&entry.teacher, entry.at)) {
                merge.undone_here.extend(undone_by(&entry.change));
            }
            let Change::Practice(change) = &entry.change else { continue };
            match &**change {
                PracticeChange::Stage { role, .. } => merge.staged.insert(role.clone(), entry.at),
                PracticeChange::Share { robot, .. } => merge.shared.insert(robot.clone(), entry.at),
                _ => None,
            };
        }
        for entry in theirs {
            match &entry.change {
                Change::Undo(ids) => merge.undone.extend(ids),
                Change::Redo(ids) => ids.iter().for_each(|id| _ = merge.undone.remove(id)),
                _ => {}
            }
        }
        Ok(merge)
    }

    /// What `entry` adds, if anything.
    fn take(&mut self, entry: &Entry) -> Result<Option<Draft>, String> {
        check_name(&entry.teacher)?;
        let change = match &entry.change {
            // The task file says what the task is.
            Change::Task(source) => {
                self.their_task = Some(source.parse::<Task>().map_err(|error| error.to_string())?);
                None
            }
            Change::Teach(lesson) => self.teach(lesson)?,
            Change::Confirm(confirmation) => {
                // Its lesson may have been left out, as undone and no longer fitting.
                let is_news = !self.log_state.is_taken(confirmation.id)
                    && self.log_state.lesson(confirmation.lesson).is_some();
                is_news.then(|| entry.change.clone())
            }
            Change::Rule(change) => self.rule(change)?,
            Change::Undo(ids) => {
                let ids: Vec<_> = ids.iter().copied().filter(|&id| self.stands(id)).collect();
                (!ids.is_empty()).then_some(Change::Undo(ids))
            }
            Change::Redo(ids) => self.redo(ids).map_err(|refusal| refusal.to_string())?,
            // Taking entries back starts no robot.
            Change::Pause { .. } | Change::CloseCalls { guess: true, .. } => None,
            // A robot's copy of the log must not give that robot the right to teach.
            Change::Show(showing) => {
                check_name(&showing.robot)?;
                let is_known = self.log_state.showings().get(showing.id).is_some();
                (!is_known || !showing.is_open).then(|| Change::Show(showing.closed()))
            }
            Change::Practice(change) if !change.is_sound() => {
                return Err("it holds a number that a Q table cannot".into());
            }
            Change::Practice(change) => {
                self.is_news(change, entry.at).then(|| entry.change.clone())
            }
            other => Some(other.clone()),
        };
        let Some(change) = change else { return Ok(None) };
        let mark = EntryId { revision: self.log_state.head().revision.next(), stamp: 0 };
        let tried = Entry { mark, teacher: entry.teacher.clone(), at: entry.at, change };
        self.log_state.apply(&tried).map_err(|error| error.to_string())?;
        Ok(Some(Draft { teacher: tried.teacher, at: tried.at, change: tried.change }))
    }

    fn stands(&self, id: Uuid) -> bool {
        matches!(self.log_state.plan_undo([id]), Ok(Plan::Write(_)))
    }

    fn redo(&self, ids: &[Uuid]) -> Result<Option<Change>, Refusal> {
        let mut plan = Redo::default();
        for id in ids {
            if !self.undone.contains(id) && !self.undone_here.contains(id) {
                self.log_state.plan_redo(&mut plan, *id)?;
            }
        }
        Ok(plan.change())
    }

    fn teach(&self, lesson: &Lesson) -> Result<Option<Change>, String> {
        let id = lesson.id.ok_or("its lesson has no id")?;
        if self.log_state.is_taken(id) {
            return Ok(None);
        }
        match self.translate(lesson) {
            Ok(lesson) => Ok(Some(Change::Teach(Box::new(lesson)))),
            // A task may change freely once the lessons that would not fit it are undone.
            Err(_) if self.undone.contains(&id) => Ok(None),
            Err(cause) => Err(cause),
        }
    }

    fn rule(&self, change: &RuleChange) -> Result<Option<Change>, String> {
        let adopted = self.log_state.rules().adopt(change, self.their_task.as_ref());
        match (adopted, change) {
            (Err(_), RuleChange::Add(rule))
                if rule.id.is_some_and(|id| self.undone.contains(&id)) =>
            {
                Ok(None)
            }
            (adopted, _) => adopted.map_err(|refusal| {
                format!("{refusal}; start the hub with the task file that the robots last had")
            }),
        }
    }

    /// The lesson in the terms of the hub's task.
    fn translate(&self, lesson: &Lesson) -> Result<Lesson, String> {
        let task = self.log_state.task();
        let misfit = |cause: String| {
            format!("{cause}; start the hub with the task file that the robots last had")
        };
        let theirs = self.their_task.as_ref().filter(|theirs| theirs.source != task.source);
        let (situation, answer) = match theirs.map(|theirs| (theirs, lesson.meaning(theirs))) {
            Some((theirs, Ok((situation, answer)))) => {
                let remap = Remap::new(theirs, theirs.role(situation.policy.role), task);
                let remap = remap.map_err(|error| misfit(error.to_string()))?;
                (situation.remapped(&remap), answer.remapped(&remap))
            }
            _ => lesson.meaning(task).map_err(|error| misfit(error.0))?,
        };
        if self.log_state.policy(&situation.policy).count() >= MAX_LESSONS {
            return Err(Refusal::Full.to_string());
        }
        let can_replace = |id: &Uuid| {
            self.log_state.lesson(*id).is_some_and(|(old, _)| {
                !self.stands(*id) || old.situation.policy == situation.policy
            })
        };
        let replaces: BTreeSet<_> = lesson.replaces.iter().copied().filter(can_replace).collect();
        let role = task.role(situation.policy.role);
        Ok(Lesson {
            id: lesson.id,
            replaces: replaces.into_iter().collect(),
            chose: lesson.chose.clone().filter(|chose| role.action_named(chose).is_ok()),
            question: lesson.question.clone(),
            import: lesson.import,
            ..situation.answered(task, &answer)
        })
    }

    fn is_news(&self, change: &PracticeChange, at: Timestamp) -> bool {
        let practice_log = self.log_state.practice_log();
        match change {
            PracticeChange::Stage { role, .. } => self.staged.get(role).is_none_or(|own| *own < at),
            PracticeChange::Guided(guided) => practice_log.guided(guided.id).is_none(),
            PracticeChange::Undo(trial) => practice_log.undone_at(trial.id).is_none(),
            PracticeChange::Redo(trial) => {
                practice_log.undone_at(trial.id).is_some() && !self.undone_here.contains(&trial.id)
            }
            PracticeChange::Restore { .. } => true,
            PracticeChange::Share { robot, .. } => {
                self.shared.get(robot).is_none_or(|own| *own < at)
            }
        }
    }
}

//! From a teacher's request to a plan, and from stored entries to every host.

use uuid::Uuid;

use super::{Gateway, QuestionId, Soft};
use crate::log::{Change, Entry, Import, LogError, Plan, Refusal};
use crate::task::Misfit;
use crate::{EntryId, Lesson, Moment, Name};

/// An undo of more lessons is split, so that every entry fits in a message.
const MOST_UNDONE_IN_ENTRY: usize = 1024;

impl Gateway {
    /// Plans to teach `lesson` under `id`. If it answers a blind check, that sets its `chose`.
    pub fn plan_teach(&mut self, id: Uuid, mut lesson: Lesson) -> Result<Plan, Refusal> {
        let question = self.fill_in(&mut lesson);
        let plan = self.log_state.plan_teach(id, &lesson)?;
        self.soft.holds.answering.clear();
        if let (Plan::Write(_), Some(question)) = (&plan, question) {
            self.soft.holds.answering.insert(id, question);
        }
        Ok(plan)
    }

    /// Adds `lesson` to the plan of an import. No lesson may be appended until that is done.
    pub fn plan_imported(
        &mut self,
        import: &mut Import,
        mut lesson: Lesson,
        new_id: impl FnOnce() -> Uuid,
    ) -> Result<(), Refusal> {
        let question = self.fill_in(&mut lesson);
        match (self.log_state.plan_imported(import, lesson, new_id)?, question) {
            (Some(id), Some(question)) => drop(self.soft.holds.answering.insert(id, question)),
            (None, Some(question)) => drop(self.soft.checks.close(question)),
            (_, None) => {}
        }
        Ok(())
    }

    /// Sets what the robot chose, if the lesson answers a check, and returns its question.
    fn fill_in(&self, lesson: &mut Lesson) -> Option<QuestionId> {
        let question = lesson.question.as_ref()?.parse().ok()?;
        if let Some(check) = self.soft.checks.recall(question) {
            let task = self.log_state.task();
            let (situation, _) = lesson.meaning(task).ok()?;
            if (&situation.policy, &situation.state)
                != (&check.situation.policy, &check.situation.state)
            {
                return None;
            }
            let role = task.role(situation.policy.role);
            lesson.chose = check.chose.map(|chose| role.action(chose).name.clone());
        }
        Some(question)
    }

    /// Pauses `robot`, or else the fleet, at once. The next write stores it.
    pub fn pause(&mut self, robot: Option<&str>) -> Result<(), Misfit> {
        self.log_state.plan_pause(robot, true)?;
        self.unsaved.insert(robot.map(Name::from));
        self.log_state.pause_unsaved(robot.map(Name::from));
        self.push_log(self.log_state.head());
        Ok(())
    }

    /// Whether a pause holds that the log lacks.
    pub fn has_unsaved(&self) -> bool {
        !self.unsaved.is_empty()
    }

    /// The entries to store, all or none: any unsaved pauses, and then `changes`.
    pub fn entries<S: FnMut() -> i64>(
        &self,
        changes: Vec<Change>,
        teacher: Name,
        at: jiff::Timestamp,
        mut new_stamp: S,
    ) -> impl Iterator<Item = Entry> + use<S> {
        let pauses = self.unsaved.clone().into_iter();
        let pauses = pauses.map(|robot| Change::Pause { robot, paused: true });
        let changes = changes.into_iter().flat_map(|change| match change {
            Change::Undo(ids) => {
                ids.chunks(MOST_UNDONE_IN_ENTRY).map(|ids| Change::Undo(ids.into())).collect()
            }
            change => vec![change],
        });
        let mut revision = self.log_state.head().revision;
        pauses.chain(changes).map(move |change| {
            revision = revision.next();
            let mark = EntryId { revision, stamp: new_stamp() };
            Entry { mark, teacher: teacher.clone(), at, change }
        })
    }

    /// Follows entries that are on disk, and tells every host.
    pub fn append(&mut self, entries: &[Entry], now: Moment) -> Result<(), LogError> {
        let result = self.append_part(entries, now);
        if let Some(before) = self.log_cache.publish() {
            self.push_log(before);
        }
        result
    }

    /// Follows a part of a long write. Hosts get none of it until [`append`](Self::append) brings
    /// the last part, so that no robot acts on half of an import or an undo.
    pub fn append_part(&mut self, entries: &[Entry], now: Moment) -> Result<(), LogError> {
        let result = entries.iter().try_for_each(|entry| self.follow(entry, now));
        // A resume that was being written when a pause came is the older of the two.
        for robot in &self.unsaved {
            self.log_state.pause_unsaved(robot.clone());
        }
        self.record.settle(&self.log_state);
        self.disputes.settle(&self.log_state);
        result
    }

    fn follow(&mut self, entry: &Entry, now: Moment) -> Result<(), LogError> {
        self.log_state.apply(entry)?;
        self.log_cache.push(entry);
        self.recovery.follow(entry);
        match &entry.change {
            Change::Teach(lesson) => self.learn(lesson.id.unwrap_or_default(), now),
            Change::Undo(ids) => {
                for (lesson, _) in ids.iter().filter_map(|&id| self.log_state.lesson(id)) {
                    self.record.remove(lesson);
                    self.disputes.remove(lesson);
                }
            }
            Change::Task(_) => {
                self.soft = Soft::new(self.log_state.task(), self.mode);
                self.show_registered(now);
                self.record.outdate();
                self.disputes.retask(&self.log_state);
            }
            Change::Pause { robot, paused: true } => drop(self.unsaved.remove(robot)),
            Change::Pause { .. } | Change::Practice(_) | Change::Revoke(_) | Change::Settle(_) => {}
        }
        Ok(())
    }

    fn learn(&mut self, id: Uuid, now: Moment) {
        let Some((lesson, _)) = self.log_state.lesson(id) else { return };
        self.record.add(lesson);
        self.disputes.add(lesson, &self.log_state);
        let Soft { queue, checks, holds, freed, .. } = &mut self.soft;
        let question = holds.answering.remove(&id);
        let was_check = question.is_some_and(|question| checks.close(question));
        checks.learn(&lesson.situation);
        if let Some(question) = question {
            holds.answered(question, queue.opened(question), now);
            checks.count_turn(was_check);
        }
        if lesson.import.is_none() {
            freed.watch(lesson, question.is_some() && !was_check, now);
        }
    }
}

//! The gateway's side of a write: planning it, and following it once it is stored.
//!
//! The shell does one write at a time. It plans, numbers the entries after [`Gateway::log_end`],
//! stores them, has the gateway [`follow`](Gateway::follow) them, and then publishes them.

use uuid::Uuid;

use super::{Answers, Attachment, Gateway, LogEnd, Question};
use crate::log::{Change, Entry, Import, LogError, Plan, Refusal};
use crate::rules::{Rule, RuleChange};
use crate::task::Misfit;
use crate::{EntryId, Lesson, Moment, Name};

impl Gateway {
    /// Plans to teach `lesson` under `id`. If it answers a blind check, that sets its `chose`.
    /// The same answer to a second look, or to a question that has it already, is planned as a
    /// confirmation.
    pub fn plan_teach(&mut self, id: Uuid, mut lesson: Lesson) -> Result<(Plan, Answers), Refusal> {
        let question = self.questions.match_answer(&mut lesson, self.log_state.task());
        if lesson.question.is_none() {
            let asked = self.questions.asked_in(&lesson, &self.log_state);
            lesson.question = asked.map(|question| question.to_string());
        }
        let to_look = self.questions.second_looks.plan(id, &lesson, &self.log_state);
        let repeated = || self.questions.answered.plan(id, &lesson, question?, &self.log_state);
        let plan =
            to_look.or_else(repeated).unwrap_or_else(|| self.log_state.plan_teach(id, &lesson))?;
        Ok((plan, question.map(|question| (id, question)).into_iter().collect()))
    }

    /// Plans to teach `rule` under `id`. It has met the values of its question, if that is known.
    pub fn plan_rule(&self, id: Uuid, rule: &Rule) -> Result<Plan, Refusal> {
        let asked = rule.question.as_ref().and_then(|question| self.situation_of(question));
        self.log_state.plan_rule(id, rule, asked.as_ref())
    }

    /// Adds `lesson` to the plan of an import. No lesson may be appended until that is done.
    pub fn plan_imported(
        &mut self,
        import: &mut Import,
        answers: &mut Answers,
        mut lesson: Lesson,
        new_id: impl FnOnce() -> Uuid,
    ) -> Result<(), Refusal> {
        let question = self.questions.match_answer(&mut lesson, self.log_state.task());
        match (self.log_state.plan_imported(import, lesson, new_id)?, question) {
            (Some(id), Some(question)) => drop(answers.insert(id, question)),
            (None, Some(question)) => self.questions.close_check(question),
            (_, None) => {}
        }
        Ok(())
    }

    /// Notes that a teacher gets `question`, so that a late answer still keeps what it showed.
    pub fn note_seen(&mut self, question: &Question) {
        self.seen.add(question);
    }

    /// Follows a change to the stored attachments. They are stored before their lessons.
    pub fn update_attachments(&mut self, removed: &[Uuid], added: Vec<(Uuid, Attachment)>) {
        self.attachments.update(removed, added, &self.log_state);
    }

    /// Pauses `robot`, or else the fleet, at once. The next write stores it.
    pub fn pause(&mut self, robot: Option<&str>, teacher: &str) -> Result<(), Misfit> {
        self.log_state.plan_pause(robot, true)?;
        self.unsaved_pauses.entry(robot.map(Name::from)).or_insert_with(|| teacher.into());
        self.log_state.pause_unsaved(robot.map(Name::from));
        self.broadcast_after(self.log_state.head());
        Ok(())
    }

    /// Whether a pause holds that the log lacks.
    pub fn has_unsaved(&self) -> bool {
        !self.unsaved_pauses.is_empty()
    }

    /// Where the next write begins.
    pub fn log_end(&self) -> LogEnd {
        let revision = self.log_state.head().revision;
        LogEnd { revision, unsaved_pauses: self.unsaved_pauses.clone() }
    }

    /// Follows and publishes stored entries that answer no open question.
    pub fn append(&mut self, entries: &[Entry], now: Moment) -> Result<(), LogError> {
        let result = self.follow(entries, &Answers::new(), now);
        self.publish();
        result
    }

    /// Follows stored entries, which may be a part of a long write. Hosts get none of them before
    /// [`publish`](Self::publish), so that no robot acts on half of an import or an undo.
    pub fn follow(
        &mut self,
        entries: &[Entry],
        answers: &Answers,
        now: Moment,
    ) -> Result<(), LogError> {
        let result = entries.iter().try_for_each(|entry| self.apply(entry, answers, now));
        // A resume that was being written when a pause came is the older of the two.
        for robot in self.unsaved_pauses.keys() {
            self.log_state.pause_unsaved(robot.clone());
        }
        self.questions.settle(&self.log_state, now);
        self.disputes.settle(&self.log_state);
        self.questions.second_looks.settle(&self.log_state);
        result
    }

    /// Sends every host what has been followed since the last call.
    pub fn publish(&mut self) {
        if let Some(before) = self.log_cache.publish() {
            self.broadcast_after(before);
        }
    }

    fn broadcast_after(&mut self, last: EntryId) {
        if self.connections.all().next().is_some() {
            let message = self.log_after(last);
            self.connections.send_to_all(&message);
        }
    }

    fn apply(&mut self, entry: &Entry, answers: &Answers, now: Moment) -> Result<(), LogError> {
        self.history.follow(entry, &self.log_state);
        self.log_state.apply(entry)?;
        self.log_cache.push(entry);
        self.missing.follow(entry);
        self.questions.answered.follow(entry, answers);
        let log = &self.log_state;
        match &entry.change {
            Change::Teach(lesson) => {
                self.retractions += u64::from(!lesson.replaces.is_empty());
                if let Some((lesson, _)) = log.lesson(lesson.id.unwrap_or_default()) {
                    self.disputes.add(lesson, log);
                    self.attachments.learn(lesson.id, log);
                    let question = answers.get(&lesson.id).copied();
                    self.questions.learn(lesson, question, log, now);
                    self.questions.second_looks.learn(lesson, question, log);
                }
            }
            Change::Confirm(confirmation) => {
                self.disputes.review_lesson(confirmation.lesson, log);
                self.questions.confirm(answers.get(&confirmation.id).copied(), now);
                self.questions.second_looks.confirm(confirmation.lesson, log);
            }
            Change::Undo(ids) => {
                self.retractions += 1;
                ids.iter().for_each(|&id| self.questions.second_looks.undo(id, log));
                for (lesson, _) in ids.iter().filter_map(|&id| log.lesson(id)) {
                    self.disputes.remove(lesson);
                }
                for undone in ids.iter().filter_map(|&id| log.confirmation(id)) {
                    self.disputes.review_lesson(undone.lesson, log);
                }
            }
            Change::Redo(ids) => {
                self.retractions += 1;
                for redone in ids.iter().filter_map(|&id| log.confirmation(id)) {
                    self.disputes.review_lesson(redone.lesson, log);
                }
                for (lesson, _) in ids.iter().filter_map(|&id| log.lesson(id)) {
                    self.disputes.bring_back(lesson, log);
                    self.questions.second_looks.bring_back(lesson, log);
                }
            }
            Change::Rule(RuleChange::Add(rule)) if rule.import.is_none() => {
                if let Some((rule, _)) = log.rules().get(rule.id.unwrap_or_default()) {
                    self.questions.learn_rule(rule, log, now);
                }
            }
            Change::Task(_) => {
                self.questions.retask(self.mode, log);
                self.fleet.retask(log.task(), now);
                self.disputes.retask(log);
                self.attachments.retask(log);
                self.activity.retask();
                self.shadow.clear();
            }
            Change::Pause { robot, paused: true } => drop(self.unsaved_pauses.remove(robot)),
            Change::Pause { .. }
            | Change::CloseCalls { .. }
            | Change::Rule(_)
            | Change::Practice(_)
            | Change::Show(_)
            | Change::Revoke(_)
            | Change::Settle(_) => {}
        }
        Ok(())
    }
}

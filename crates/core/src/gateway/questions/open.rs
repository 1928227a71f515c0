//! The open questions and checks together: their order, who holds each, and their answers.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::answered::Answered;
use super::checks::Checks;
use super::close_calls::{CloseCallAnswers, CloseCallStatus};
use super::held_lately::HeldLately;
use super::holds::Holds;
use super::lesson_effects::LessonEffects;
use super::novelty::Novelty;
use super::queue::Queue;
use super::second_looks::{Doubt, SecondLooks};
use super::{Question, QuestionId, Tab};
use crate::gateway::connections::HostId;
use crate::log::LogState;
use crate::rules::TaughtRule;
use crate::task::{Feature, Role, RoleId, Task};
use crate::wire::{Report, Status};
use crate::{Lesson, Mode, Moment, Name, Revision, Situation, Taught};

/// All but the second looks is in one task's positions. After a change, hosts report it again.
pub struct OpenQuestions {
    queue: Queue,
    checks: Checks,
    pub second_looks: SecondLooks,
    pub answered: Answered,
    holds: Holds,
    held_lately: HeldLately,
    effects: LessonEffects,
    close_calls: CloseCallAnswers,
    novelty: BTreeMap<RoleId, Novelty>,
}

impl OpenQuestions {
    pub fn new(mode: Mode) -> Self {
        let (holds, effects, close_calls, novelty) = Default::default();
        Self {
            queue: Queue::new(mode),
            checks: Checks::new(mode),
            second_looks: SecondLooks::new(mode.is_lockstep()),
            answered: Answered::default(),
            holds,
            held_lately: HeldLately::default(),
            effects,
            close_calls,
            novelty,
        }
    }

    /// Starts again after a change of task.
    pub fn retask(&mut self, mode: Mode, log: &LogState) {
        self.second_looks.retask(log);
        *self = Self { second_looks: std::mem::take(&mut self.second_looks), ..Self::new(mode) };
    }

    /// Takes the questions and checks out of a host's report. `at_work` counts each role's robots.
    pub fn report(
        &mut self,
        host: &HostId,
        report: &mut Report,
        at_work: &[u64],
        log: &LogState,
        now: Moment,
    ) {
        self.note_progress(report, log.task(), now);
        self.close_calls.report(&report.questions, log);
        let is_held = |id| self.holds.holder(id, now).is_some();
        self.queue.replace(host, report, is_held, log, now);
        for (role, question) in self.queue.take_opened() {
            self.novelty.entry(role).or_default().open(question, now);
        }
        self.checks.offer(std::mem::take(&mut report.checks), &host.peer, at_work, log, now);
        self.second_looks.count_uses(&report.uses, &host.peer, log);
        self.effects.report(host, report);
    }

    fn note_progress(&mut self, report: &Report, task: &Task, now: Moment) {
        for (role, tally) in task.roles.iter().zip(&report.tallies) {
            let novelty = self.novelty.entry(role.id).or_default();
            let mut asked = report.questions.iter().filter(|asked| asked.waiting > 0);
            if asked.any(|asked| asked.situation.policy.role == role.id) {
                novelty.keep_waiting();
            }
            if tally.robots[Status::Acting as usize] > 0 {
                novelty.keep_working(now);
            }
        }
    }

    pub fn withdraw(&mut self, host: &HostId) {
        self.queue.withdraw(host);
    }

    pub fn tick(&mut self, log: &LogState, now: Moment) {
        self.holds.lapse(now);
        self.checks.offer_spares(log, now);
        self.checks.refresh(now, |id| self.holds.holder(id, now).is_some());
    }

    /// The first `limit`, most useful first.
    pub fn order(&self, limit: usize, log: &LogState) -> Vec<QuestionId> {
        let mut checks = self.checks.ids();
        let due = if self.checks.is_due() { checks.next() } else { None };
        let due_look = self.second_looks.due(log);
        let mut looks = self.second_looks.offered(log);
        looks.retain(|(look, _)| Some(*look) != due_look);
        // Nothing speaks against a lesson that is merely much used, so a kept question teaches more.
        let pressing = looks.partition_point(|(_, doubt)| *doubt < Doubt::MuchUsed);
        let mut looks = Vec::from_iter(looks.into_iter().map(|(look, _)| look));
        let routine = looks.split_off(pressing);
        let asked = self.queue.first(limit, log);
        let first = due_look.into_iter().chain(due).chain(asked.due).chain(asked.waiting);
        first.chain(looks).chain(asked.kept).chain(routine).chain(checks).take(limit).collect()
    }

    pub fn count(&self, log: &LogState) -> u64 {
        self.queue.count(log).saturating_add(self.count_blind(log))
    }

    /// How many of those no robot waits on.
    pub fn count_optional(&self, log: &LogState) -> u64 {
        self.queue.count_kept(log).saturating_add(self.count_blind(log))
    }

    fn count_blind(&self, log: &LogState) -> u64 {
        (self.checks.ids().len() + self.second_looks.offered(log).len()) as u64
    }

    pub fn get(&self, id: QuestionId, log: &LogState, now: Moment) -> Option<Question> {
        let asked = self.queue.question(id, log, now);
        let question = asked.or_else(|| self.checks.question(id, now));
        let question = question.or_else(|| self.second_looks.question(id, log))?;
        let held_by = self.holds.holder(id, now).map(|tab| tab.teacher.clone());
        let either = self.close_calls.either(id, question.situation.policy.role);
        Some(Question { held_by, either, ..question })
    }

    /// The best question for `tab` to hold. With none, the tab lets go of its last.
    pub fn next(
        &mut self,
        tab: &Tab,
        skip: &[QuestionId],
        log: &LogState,
        now: Moment,
    ) -> Option<QuestionId> {
        let mut first = self.order(self.holds.count() + skip.len() + 1, log).into_iter();
        let next = first.find(|id| !skip.contains(id) && self.is_free_for(tab, *id, now));
        if next.is_none() {
            self.holds.release(tab);
        }
        next
    }

    pub fn hold(&mut self, tab: &Tab, id: QuestionId, now: Moment) {
        if let Some(situation) = self.queue.situation(id) {
            self.held_lately.add(id, situation);
        }
        if self.is_free_for(tab, id, now) {
            self.holds.hold(tab, id, now);
        }
    }

    pub fn taken_by(&self, tab: &Tab, id: QuestionId, now: Moment) -> Option<Name> {
        Some(self.holds.holder(id, now).filter(|holder| *holder != tab)?.teacher.clone())
    }

    fn is_free_for(&self, tab: &Tab, id: QuestionId, now: Moment) -> bool {
        self.taken_by(tab, id, now).is_none()
    }

    /// The question that a lesson answers. If that is a check, this sets what the robot chose.
    pub fn match_answer(&self, lesson: &mut Lesson, task: &Task) -> Option<QuestionId> {
        let question = lesson.question.take()?.parse::<QuestionId>().ok();
        // The log keeps this, so it must not be any text that a client sends.
        lesson.question = Some(question.map_or_else(|| Lesson::ASKED.into(), |id| id.to_string()));
        let question = question?;
        if let Some(check) = self.checks.recall(question) {
            let (taught, _) = lesson.meaning(task).ok()?;
            if taught.policy != check.situation.policy || taught.state != check.situation.state {
                return None;
            }
            let role = task.role(taught.policy.role);
            lesson.chose = check.chose.map(|chose| role.action(chose).name.clone());
        }
        Some(question)
    }

    /// The question that is open in a lesson's situation.
    pub fn asked_in(&self, lesson: &Lesson, log: &LogState) -> Option<QuestionId> {
        let (situation, _) = lesson.meaning(log.task()).ok()?;
        let id = QuestionId::of(&situation, log);
        self.queue.opened(id).map(|_| id)
    }

    /// Takes the checks that a write has made pointless off the queue.
    pub fn settle(&mut self, log: &LogState, now: Moment) {
        self.checks.settle(log, now);
    }

    /// Closes a check whose answer was live already.
    pub fn close_check(&mut self, id: QuestionId) {
        self.checks.close(id);
    }

    /// Takes a lesson that is in the log, with the question that it answers.
    pub fn learn(
        &mut self,
        lesson: &Arc<Taught>,
        question: Option<QuestionId>,
        log: &LogState,
        now: Moment,
    ) {
        let was_check = question.is_some_and(|question| self.checks.close(question));
        self.checks.learn(lesson, now);
        if let Some(question) = question {
            self.holds.answered(question, self.queue.opened(question), now);
            self.close_calls.learn(lesson, question);
            self.checks.count_answer(was_check);
        }
        if lesson.import.is_none() {
            self.queue.count_answer(lesson, question, log);
            let answer = (question.is_some() && !was_check).then(|| lesson.situation.clone());
            self.effects.watch(lesson.revision, answer, now);
        }
    }

    /// Takes a rule that is in the log.
    pub fn learn_rule(&mut self, rule: &TaughtRule, log: &LogState, now: Moment) {
        self.queue.count_rule(rule, log);
        self.effects.watch(rule.revision, None, now);
    }

    /// Takes a confirmation that is in the log, with the question that it answers.
    pub fn confirm(&mut self, question: Option<QuestionId>, now: Moment) {
        if let Some(question) = question {
            self.holds.answered(question, None, now);
        }
    }

    pub fn close_calls(&self, role: &Role, log: &LogState) -> CloseCallStatus {
        self.close_calls.status(role, log)
    }

    pub fn hosts_with_unsent(&self) -> impl Iterator<Item = &HostId> {
        self.queue.hosts_with_unsent()
    }

    pub fn waiting_on_other_hosts(&self) -> Vec<(Situation, u64)> {
        self.queue.waiting_on_other_hosts()
    }

    /// The situation of a question that is open, or that a teacher has lately had, or of a recent check.
    pub fn situation(&self, id: QuestionId, log: &LogState) -> Option<Situation> {
        let open = self.get(id, log, Moment::default()).map(|question| question.situation);
        let check = || self.checks.recall(id).map(|check| &check.situation);
        open.or_else(|| self.held_lately.get(id).or_else(check).cloned())
    }

    pub fn last_new(&self, role: RoleId) -> Option<Moment> {
        self.novelty.get(&role)?.last_new()
    }

    /// Whether a role meets new situations again after a quiet time.
    pub fn is_rising(&self, role: RoleId) -> bool {
        self.novelty.get(&role).is_some_and(Novelty::is_rising)
    }

    pub fn is_asking(&self, role: RoleId) -> bool {
        self.queue.is_asking(role)
    }

    pub fn ms_per_answer(&self) -> Option<u64> {
        self.holds.ms_per_answer()
    }

    pub fn freed(&self) -> Vec<(Revision, u64)> {
        self.effects.counts()
    }

    pub fn drift<'a>(&self, task: &'a Task, now: Moment) -> Vec<(Revision, &'a Feature)> {
        self.effects.drift(&self.queue, task, now)
    }
}

//! What a log adds up to: the task, the lessons, their policies and the pauses.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use uuid::Uuid;

use super::confirmations::{Confirmations, Confirmed};
use super::lessons::{Lessons, Standing, Turnover};
use super::saved_checks::SavedChecks;
use super::task_history::TaskHistory;
use super::{Change, CloseCalls, Confirmation, Entry, EntryId, Pauses, Revision, Withdrawn};
use crate::policy::{CheckRecord, Effect, Fit, Fitted, Guess, Policies, Policy, Score, Verdict};
use crate::practice::{Advice, PracticeChange, PracticeLog};
use crate::rules::{RuleChange, RuleLog, TaughtRule};
use crate::showing::{ShowingRecord, Showings};
use crate::task::{Checks, Misfit, Remap, Role, RoleId, Task, TaskChangeError};
use crate::{ActionId, Answer, Lesson, Name, PolicyKey, Situation, Taught};

/// An entry that cannot follow the ones before it. A hub never writes one.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the log cannot be read at revision {revision}: {cause}")]
pub struct LogError {
    revision: Revision,
    cause: String,
}

/// What a log adds up to. Hub and hosts each keep one, and agree.
pub struct LogState {
    task: Arc<Task>,
    task_version: EntryId,
    earlier_tasks: TaskHistory,
    head: EntryId,
    lessons: Lessons,
    confirmations: Confirmations,
    policies: Policies,
    saved_checks: SavedChecks,
    rules: RuleLog,
    pauses: Pauses,
    close_calls: CloseCalls,
    withdrawn: Withdrawn,
    practice_log: PracticeLog,
    showings: Showings,
}

impl LogState {
    /// Adds up a log from its start.
    pub fn read<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Result<Self, LogError> {
        let failed = |cause: String| LogError { revision: Revision(0), cause };
        let mut entries = entries.into_iter();
        let Some(Entry { mark, change: Change::Task(source), .. }) = entries.next() else {
            return Err(failed("it does not start with a task".into()));
        };
        let task = Arc::new(source.parse::<Task>().map_err(|error| failed(error.to_string()))?);
        let mut log_state = Self {
            policies: Policies::new(&task),
            rules: RuleLog::new(task.clone()),
            task,
            task_version: *mark,
            earlier_tasks: TaskHistory::default(),
            saved_checks: SavedChecks::default(),
            head: *mark,
            lessons: Lessons::default(),
            confirmations: Confirmations::default(),
            pauses: Pauses::default(),
            close_calls: CloseCalls::default(),
            withdrawn: Withdrawn::default(),
            practice_log: PracticeLog::default(),
            showings: Showings::default(),
        };
        entries.try_for_each(|entry| log_state.apply(entry))?;
        Ok(log_state)
    }

    /// Follows the next entry. After an error the log state is as it was.
    pub fn apply(&mut self, entry: &Entry) -> Result<(), LogError> {
        let revision = entry.mark.revision;
        match &entry.change {
            _ if revision != self.head.revision.next() => {
                Err(format!("it follows revision {}", self.head.revision))
            }
            Change::Task(source) => self.retask(source, entry.mark),
            Change::Teach(lesson) => self.teach(lesson, entry),
            Change::Confirm(confirmation) => self.confirm(*confirmation, revision),
            Change::Rule(change) => self.follow_rule(change, entry),
            Change::Undo(ids) => {
                for &id in ids {
                    self.save_checks(id, revision);
                    if let Some(lesson) = self.confirmations.undo(id, revision) {
                        self.set_confirmed(lesson, false, revision);
                    }
                    if let Some(rule) = self.rules.undo(id, revision) {
                        self.withdrawn.add(rule.revision, revision);
                        self.policies.restart_checks(rule.meaning.role, revision);
                    }
                    let turnover = self.lessons.undo(id, revision);
                    self.turn_over(turnover, revision);
                }
                Ok(())
            }
            Change::Redo(ids) => self.redo(ids, revision).map_err(|misfit| misfit.0),
            Change::Pause { .. } | Change::Settle(_) => Ok(()),
            Change::Show(showing) => {
                self.showings.apply(ShowingRecord {
                    showing: showing.clone(),
                    teacher: entry.teacher.clone(),
                    at: entry.at,
                    began: revision,
                });
                Ok(())
            }
            Change::Revoke(revocation) => {
                self.showings.revoke(&revocation.name);
                Ok(())
            }
            Change::CloseCalls { role, guess } => {
                self.set_close_calls(role.as_deref(), *guess, revision);
                Ok(())
            }
            Change::Practice(change) => {
                self.practice_log.apply(change, &self.task, entry.mark);
                // The others end a stage, a trial or a table that may be of any age.
                if !matches!(**change, PracticeChange::Guided(_)) {
                    self.withdrawn.add(Revision(0), revision);
                }
                Ok(())
            }
        }
        .map_err(|cause| LogError { revision, cause })?;
        self.pauses.apply(entry);
        self.head = entry.mark;
        Ok(())
    }

    /// Keeps the record of checks from before the undo of a lesson or a rule.
    fn save_checks(&mut self, id: Uuid, revision: Revision) {
        let lesson =
            self.lesson(id).map(|(lesson, standing)| (lesson.situation.policy.role, standing));
        let rule = || self.rules.get(id).map(|(rule, standing)| (rule.meaning.role, standing));
        if let Some((role, Standing::Live | Standing::Replaced)) = lesson.or_else(rule) {
            self.saved_checks.undo(role, self.policies.check_record(role), revision);
        }
    }

    fn redo(&mut self, ids: &[Uuid], revision: Revision) -> Result<(), Misfit> {
        // A misfit must be found before anything changes.
        for &id in ids {
            self.undone_lesson(id)?;
            self.undone_rule(id)?;
        }
        for &id in ids {
            let Some(undone) = self.undone_at(id) else { continue };
            if let Some(lesson) = self.undone_lesson(id)? {
                let role = lesson.situation.policy.role;
                let turnover = self.lessons.redo(lesson);
                self.turn_over(turnover, revision);
                self.restore_checks(role, undone, revision);
            } else if let Some(rule) = self.undone_rule(id)? {
                let role = rule.meaning.role;
                self.rules.redo(rule, revision);
                // It may overrule what robots have been doing, however old that is.
                self.withdrawn.add(Revision(0), revision);
                self.policies.restart_checks(role, revision);
                self.restore_checks(role, undone, revision);
            } else if let Some(lesson) = self.confirmations.redo(id) {
                self.set_confirmed(lesson, true, revision);
            }
        }
        Ok(())
    }

    fn restore_checks(&mut self, role: RoleId, undone: Revision, revision: Revision) {
        if let Some(record) = self.saved_checks.redo(role, undone) {
            self.policies.restore_checks(role, record, revision);
        }
    }

    /// The lesson with this id in today's positions, if it is undone.
    pub(super) fn undone_lesson(&self, id: Uuid) -> Result<Option<Arc<Taught>>, Misfit> {
        let Some((lesson, Standing::Undone(undone))) = self.lesson(id) else { return Ok(None) };
        let remap = self.earlier_tasks.remap(lesson.situation.policy.role, undone, &self.task)?;
        Ok(Some(remap.map_or_else(|| lesson.clone(), |remap| Arc::new(lesson.remapped(&remap)))))
    }

    /// The same for a rule.
    pub(super) fn undone_rule(&self, id: Uuid) -> Result<Option<Arc<TaughtRule>>, Misfit> {
        let Some((rule, Standing::Undone(undone))) = self.rules.get(id) else { return Ok(None) };
        let Some(_) = self.earlier_tasks.remap(rule.meaning.role, undone, &self.task)? else {
            return Ok(Some(rule.clone()));
        };
        let misfit = |cause| Misfit(format!("rule {id} no longer fits the task: {cause}"));
        Ok(Some(Arc::new(rule.in_terms_of(&self.task).map_err(misfit)?)))
    }

    fn set_close_calls(&mut self, role: Option<&str>, guess: bool, revision: Revision) {
        let before = self.close_calls.clone();
        if let Some(since) = self.close_calls.set(&self.task, role, guess, revision) {
            self.withdrawn.add(since, revision);
        }
        for role in &self.task.roles {
            if before.go_ahead(role) != self.close_calls.go_ahead(role) {
                self.policies.restart_checks(role.id, revision);
                self.saved_checks.forget(role.id);
            }
        }
    }

    fn teach(&mut self, lesson: &Lesson, entry: &Entry) -> Result<(), String> {
        let is_known = |id: &Uuid| self.lessons.get(*id).is_some();
        let id =
            lesson.id.filter(|&id| !self.is_taken(id)).ok_or("its lesson has no id of its own")?;
        if !lesson.replaces.iter().all(is_known) {
            return Err("it replaces a lesson that was never taught".into());
        }
        let (situation, answer) = lesson.meaning(&self.task).map_err(|misfit| misfit.0)?;
        let role = self.task.role(situation.policy.role);
        let taught = Taught {
            id,
            effect: self.effect(lesson, &answer),
            action: answer.action,
            also: answer.also,
            replaces: lesson.replaces.as_slice().into(),
            chose: lesson.chose.as_deref().and_then(|name| role.action_named(name).ok()),
            revision: entry.mark.revision,
            teacher: entry.teacher.clone(),
            at: entry.at,
            import: lesson.import,
            is_confirmed: false,
            situation,
        };
        self.saved_checks.forget(role.id);
        let turnover = self.lessons.add(Arc::new(taught));
        self.turn_over(turnover, entry.mark.revision);
        Ok(())
    }

    /// Answers to questions and checks teach gradually, and so does mending a slip on a check.
    fn effect(&self, lesson: &Lesson, answer: &Answer) -> Effect {
        let was_asked = lesson.question.is_some() || lesson.chose.is_some();
        let is_slip = |id: &Uuid| {
            let chose = self.lessons.get(*id).and_then(|(replaced, _)| replaced.chose);
            chose.is_some_and(|chose| answer.accepts(chose))
        };
        if !lesson.replaces.iter().all(is_slip) {
            Effect::Restart
        } else if was_asked || !lesson.replaces.is_empty() {
            Effect::Gradual
        } else if lesson.import.is_some() {
            Effect::Restart
        } else {
            Effect::Correction
        }
    }

    fn confirm(&mut self, confirmation: Confirmation, revision: Revision) -> Result<(), String> {
        if self.is_taken(confirmation.id) {
            return Err("its confirmation has no id of its own".into());
        }
        self.lesson(confirmation.lesson).ok_or("it confirms a lesson that was never taught")?;
        self.confirmations.add(confirmation, revision);
        self.set_confirmed(confirmation.lesson, true, revision);
        Ok(())
    }

    fn set_confirmed(&mut self, id: Uuid, is_confirmed: bool, revision: Revision) {
        if let Some(lesson) = self.lessons.set_confirmed(id, is_confirmed) {
            self.policies.revise(&self.task, lesson, revision);
        }
    }

    fn follow_rule(&mut self, change: &RuleChange, entry: &Entry) -> Result<(), String> {
        if let RuleChange::Add(rule) = change
            && rule.id.is_some_and(|id| self.is_taken(id))
        {
            return Err("its rule has no id of its own".into());
        }
        let role = self.rules.apply(change, entry).map_err(|misfit| misfit.0)?;
        self.policies.restart_checks(role, entry.mark.revision);
        self.saved_checks.forget(role);
        // Any other change may overrule what robots have been doing, however old that is.
        if !change.only_appends()
            || self.count(role) > 0
            || self.task.role(role).learns_from_rewards()
        {
            self.withdrawn.add(Revision(0), entry.mark.revision);
        }
        Ok(())
    }

    fn turn_over(&mut self, turnover: Turnover, revision: Revision) {
        for lesson in turnover.gone {
            self.policies.remove(&self.task, &lesson, revision);
            self.rules.remove_lesson(&lesson, revision);
            self.withdrawn.add(lesson.revision, revision);
        }
        for lesson in turnover.come {
            self.rules.add_lesson(&lesson, revision);
            self.policies.add(&self.task, lesson, revision);
        }
    }

    fn retask(&mut self, source: &str, mark: EntryId) -> Result<(), String> {
        let task = Arc::new(source.parse::<Task>().map_err(|error| error.to_string())?);
        let remaps = self.remaps(&task).map_err(|error| error.to_string())?;
        let alike = self.task.roles.iter().zip(&task.roles);
        let alike = alike.filter_map(|(old, new)| old.learns_like(new).then_some(old.id));
        let alike: BTreeSet<RoleId> = alike.collect();
        self.rules
            .retask(task.clone(), &alike, mark.revision)
            .map_err(|error| error.to_string())?;
        let is_affected = |lesson: &Taught| !alike.contains(&lesson.situation.policy.role);
        for lesson in self.lessons.kept_mut().filter(|lesson| is_affected(lesson)) {
            *lesson = Arc::new(lesson.remapped(&remaps[&lesson.situation.policy.role]));
        }
        let namesakes = self.task.roles.iter().map(|role| task.role_named(&role.name).ok());
        self.lessons.move_roles(&Vec::from_iter(namesakes.map(|role| Some(role?.id))));
        self.policies.retask(&task, &alike);
        for role in task.roles.iter().filter(|role| !alike.contains(&role.id)) {
            self.policies.restart_checks(role.id, mark.revision);
        }
        self.practice_log.retask(&task, mark);
        self.close_calls.retask(&task);
        self.saved_checks = SavedChecks::default();
        self.earlier_tasks.end(self.task.clone(), mark.revision);
        (self.task, self.task_version) = (task, mark);
        let come = self.live().filter(|lesson| is_affected(lesson)).cloned().collect();
        self.turn_over(Turnover { gone: Vec::new(), come }, mark.revision);
        Ok(())
    }

    /// How each role that has lessons, rules or guided trials carries over to `task`. The others may
    /// change freely.
    pub(super) fn remaps(&self, task: &Task) -> Result<BTreeMap<RoleId, Remap>, TaskChangeError> {
        let mut remaps = BTreeMap::new();
        for (lesson, standing) in self.lessons_after(Revision(0)) {
            let role = lesson.situation.policy.role;
            if !matches!(standing, Standing::Undone(_)) && !remaps.contains_key(&role) {
                remaps.insert(role, Remap::new(&self.task, self.task.role(role), task)?);
            }
        }
        self.rules.carried_to(task)?;
        for role in &self.task.roles {
            let is_guided = self.practice_log.live().any(|(_, guided)| guided.role == role.name);
            if is_guided || !self.rules.list(role.id).rules().is_empty() {
                remaps.insert(role.id, Remap::new(&self.task, role, task)?);
            }
        }
        Ok(remaps)
    }

    /// The current task.
    pub fn task(&self) -> &Arc<Task> {
        &self.task
    }

    /// The entry that set the current task. Positions mean the same wherever this is equal.
    pub fn task_version(&self) -> EntryId {
        self.task_version
    }

    /// The newest entry.
    pub fn head(&self) -> EntryId {
        self.head
    }

    /// The rules.
    pub fn rules(&self) -> &RuleLog {
        &self.rules
    }

    /// The revision at which a policy's lessons, or its role's rules, last changed.
    pub fn changed(&self, key: &PolicyKey) -> Revision {
        self.policy(key).changed().max(self.rules.changed(key.role))
    }

    /// Whether a teacher checks any of a role's decisions.
    pub fn is_checked(&self, role: &Role) -> bool {
        role.is_checked(self.rules.list(role.id).choosing())
    }

    /// The share of decisions made alone in a bound situation that are checked.
    pub fn check_rate(&self, bound: &Situation) -> f64 {
        let role = self.task.role(bound.policy.role);
        // What was learned from rewards is not the teacher's to judge.
        let is_exempt = role.checks == Checks::Auto
            && role.learns_from_rewards()
            && self.deciding_rule(bound).is_none();
        match self.is_checked(role) && !is_exempt {
            true => self.policy(&bound.policy).check_rate(role),
            false => 0.0,
        }
    }

    /// Who is paused.
    pub fn pauses(&self) -> &Pauses {
        &self.pauses
    }

    /// Which roles act on their best guess.
    pub fn close_calls(&self) -> &CloseCalls {
        &self.close_calls
    }

    /// The drives and demonstrations.
    pub fn showings(&self) -> &Showings {
        &self.showings
    }

    /// The past revisions that hold something which has since been taken back.
    pub fn withdrawn(&self) -> &Withdrawn {
        &self.withdrawn
    }

    /// The stages, the guided trials and the tables that were put back.
    pub fn practice_log(&self) -> &PracticeLog {
        &self.practice_log
    }

    /// Pauses `robot`, or else the fleet, without an entry: for when none can be stored.
    pub fn pause_unsaved(&mut self, robot: Option<Name>) {
        self.pauses.pause(robot, self.head.revision);
    }

    /// The lesson with this id. An undone one may be in an older task's positions.
    pub fn lesson(&self, id: Uuid) -> Option<(&Arc<Taught>, Standing)> {
        self.lessons.get(id)
    }

    /// The lesson that the entry at `revision` taught, if it is live.
    pub fn live_at(&self, revision: Revision) -> Option<&Arc<Taught>> {
        let (lesson, standing) = self.lessons_after(Revision(revision.0.checked_sub(1)?)).next()?;
        (lesson.revision == revision && standing == Standing::Live).then_some(lesson)
    }

    /// The confirmation with this id.
    pub fn confirmation(&self, id: Uuid) -> Option<Confirmed> {
        self.confirmations.get(id)
    }

    /// The lesson that `id` confirms, if it is a confirmation that stands, and otherwise `id`. A
    /// teacher whose answer became a confirmation knows the lesson by that id.
    pub fn confirmed_or(&self, id: Uuid) -> Uuid {
        let standing = self.confirmation(id).filter(|known| known.undone.is_none());
        standing.map_or(id, |known| known.lesson)
    }

    /// The ids of the confirmations after `revision` that are not undone.
    pub fn confirmations_after(&self, revision: Revision) -> impl Iterator<Item = Uuid> {
        self.confirmations.standing_after(revision)
    }

    /// Whether a lesson, a confirmation or a rule has this id.
    pub fn is_taken(&self, id: Uuid) -> bool {
        self.lesson(id).is_some() || self.confirmation(id).is_some() || self.rules.get(id).is_some()
    }

    /// A lesson that is not of `policy`, among `id` and those that replacing it would reach.
    pub(super) fn stranger_in_chain(&self, id: Uuid, policy: &PolicyKey) -> Option<Uuid> {
        self.lessons.stranger_in_chain(id, policy)
    }

    /// Every lesson taught after `revision`, oldest first.
    pub fn lessons_after(
        &self,
        revision: Revision,
    ) -> impl DoubleEndedIterator<Item = (&Arc<Taught>, Standing)> {
        self.lessons.after(revision)
    }

    /// The live lessons taught after `revision`, oldest first.
    pub fn live_after(&self, revision: Revision) -> impl DoubleEndedIterator<Item = &Arc<Taught>> {
        let lessons = self.lessons_after(revision);
        lessons.filter_map(|(lesson, standing)| (standing == Standing::Live).then_some(lesson))
    }

    /// The live lessons, oldest first.
    pub fn live(&self) -> impl DoubleEndedIterator<Item = &Arc<Taught>> {
        self.live_after(Revision(0))
    }

    /// How many live lessons a role has.
    pub fn count(&self, role: RoleId) -> usize {
        self.policies.count(role)
    }

    /// How a role has done in blind checks.
    pub fn check_record(&self, role: RoleId) -> &CheckRecord {
        self.policies.check_record(role)
    }

    /// All blind checks whose answers are live.
    pub fn checks(&self) -> Score {
        self.policies.checks()
    }

    /// A policy, which is empty if nothing was taught to it.
    pub fn policy(&self, key: &PolicyKey) -> &Policy {
        self.policies.get(key)
    }

    /// What the rules and the policy make of a situation.
    pub fn judge(&self, situation: &Situation) -> Verdict {
        let bound = self.rules.bind(situation);
        if let Some(action) = self.taught_to_practise(&bound) {
            return Verdict::Sure(Guess { action, confidence: 1.0 });
        }
        let role = self.task.role(bound.policy.role);
        self.judge_by_rules(&bound, || self.policy(&bound.policy).judge(role, &bound)).0
    }

    /// The verdict in a [bound](RuleLog::bind) situation, and the rule behind it, if there is one.
    /// `otherwise` gives the verdict for where no rule covers it.
    pub fn judge_by_rules(
        &self,
        bound: &Situation,
        otherwise: impl FnOnce() -> Verdict,
    ) -> (Verdict, Option<&TaughtRule>) {
        let role = self.task.role(bound.policy.role);
        self.rules.list(role.id).judge(role, self.policy(&bound.policy), bound, otherwise)
    }

    /// The verdict in a bound situation that a rule covers: that rule's, or a newer lesson's.
    pub fn ruled(&self, bound: &Situation) -> Option<Verdict> {
        let (verdict, _) = self.judge_by_rules(bound, || Verdict::Refitting);
        (verdict != Verdict::Refitting).then_some(verdict)
    }

    /// The rule that decides in a bound situation.
    pub fn deciding_rule(&self, bound: &Situation) -> Option<&TaughtRule> {
        if self.task.role(bound.policy.role).learns_from_rewards() {
            return self.rules.get(Advice::of(self, bound)?.id).map(|(rule, _)| &**rule);
        }
        self.judge_by_rules(bound, || Verdict::Refitting).1
    }

    /// What advice, or else guided trials, have a `q` role do in a bound situation. Practice is not
    /// the log state's to know.
    pub fn taught_to_practise(&self, bound: &Situation) -> Option<ActionId> {
        let Situation { policy, state, barred } = bound;
        let role = Some(self.task.role(policy.role)).filter(|role| role.learns_from_rewards())?;
        let allows = |action: usize| role.allows(ActionId(action as u16), state, barred);
        let guided = || self.practice_log.taught(policy)?.greedy(state, allows);
        let advised = Advice::of(self, bound).map(|advice| advice.actions[0]);
        advised.or_else(|| guided().map(|action| ActionId(action as u16)))
    }

    /// The newest revision up to which a policy is fully fitted.
    pub fn fitted_to(&self, key: &PolicyKey) -> Revision {
        self.policies.fitted_to(key).unwrap_or(self.head.revision)
    }

    /// The policy that has been behind its lessons for longest, if any is.
    pub fn unfitted(&self) -> Option<&PolicyKey> {
        self.policies.unfitted()
    }

    /// The work that would bring a policy up to date, if it needs any. It can run on any thread.
    pub fn fit(&self, key: &PolicyKey) -> Option<Fit> {
        self.policies.fitted_to(key)?;
        let lessons = self.policy(key).lessons().cloned().collect();
        let (task, key) = (self.task.clone(), key.clone());
        Some(Fit { task, revision: self.head.revision, key, lessons })
    }

    /// Takes the result of a fit, unless it is of another log or holds a lesson that has gone.
    pub fn install(&mut self, fitted: Fitted) {
        if Arc::ptr_eq(&fitted.task, &self.task) {
            self.policies.install(&self.task, fitted);
        }
    }

    /// A log state with the same task and guided trials, for [`fit_to`](Self::fit_to).
    pub fn without_lessons(&self) -> Self {
        Self {
            task: self.task.clone(),
            earlier_tasks: self.earlier_tasks.clone(),
            saved_checks: SavedChecks::default(),
            lessons: Lessons::default(),
            confirmations: Confirmations::default(),
            policies: Policies::new(&self.task),
            rules: self.rules.clone(),
            pauses: self.pauses.clone(),
            withdrawn: Withdrawn::default(),
            close_calls: self.close_calls.clone(),
            practice_log: self.practice_log.clone(),
            showings: Showings::default(),
            ..*self
        }
    }

    /// Fits the policies to live lessons of the log state that this one came from, so that it judges
    /// as that one would, on any thread.
    pub fn fit_to(&mut self, lessons: Vec<Arc<Taught>>) {
        for lesson in lessons {
            self.policies.add(&self.task, lesson, self.head.revision);
        }
        self.fit_all();
    }

    /// Fits every policy here and now.
    pub fn fit_all(&mut self) {
        while let Some(fit) = self.unfitted().and_then(|key| self.fit(key)) {
            self.install(fit.run());
        }
    }
}

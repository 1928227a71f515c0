//! What a teacher's request would write, or why it may not.

use uuid::Uuid;

use super::{Change, Confirmation, LogState, Plan, Redo, Refusal, Revision, Standing};
use crate::limits::{MAX_LESSONS, MAX_PAUSED_ROBOTS, MAX_RULES};
use crate::name::check_name;
use crate::rules::{Rule, RuleRefusal};
use crate::task::{Misfit, Task, TaskChangeError};
use crate::{Answer, Lesson, Situation};

impl LogState {
    /// Plans to teach `lesson` under `id`.
    pub fn plan_teach(&self, id: Uuid, lesson: &Lesson) -> Result<Plan, Refusal> {
        let (situation, answer) = lesson.meaning(self.task())?;
        if let Some(known) = self.confirmation(id) {
            let confirmed = self.lesson(known.lesson).map(|(confirmed, _)| confirmed);
            let is_same = confirmed.is_some_and(|old| old.is_repeated_by(lesson, self.task()));
            return known.repeated(id, is_same);
        }
        let mut replaces = lesson.replaces.clone();
        replaces.sort_unstable();
        replaces.dedup();
        if let Some((known, standing)) = self.lesson(id) {
            let same = known.situation == situation && known.answer() == answer;
            return match standing {
                Standing::Undone(_) => Err(Refusal::Undone(id)),
                _ if same && *known.replaces == *replaces => Ok(Plan::Done(known.revision)),
                _ => Err(Refusal::Reused(id)),
            };
        }
        if self.rules().get(id).is_some() {
            return Err(RuleRefusal::Reused(id).into());
        }
        self.rules().refuse_barred(&situation, answer.actions())?;
        let freed = self.count_replaced(&replaces, &situation)?;
        let mut conflicts = self.conflicts(&situation, &answer);
        conflicts.retain(|id| replaces.binary_search(id).is_err());
        if !conflicts.is_empty() {
            return Err(Refusal::Conflict(conflicts));
        }
        if self.policy(&situation.policy).count() >= MAX_LESSONS + freed {
            return Err(Refusal::Full);
        }
        if let Some(chose) = &lesson.chose {
            self.task().role(situation.policy.role).action_named(chose)?;
        }
        let chose = lesson.chose.clone();
        let question = lesson.question.clone();
        let meant = situation.answered(self.task(), &answer);
        let stored = Lesson { id: Some(id), replaces, chose, question, ..meant };
        Ok(Plan::Write(Change::Teach(Box::new(stored))))
    }

    /// The live lessons that giving `answer` in `situation` would contradict.
    pub fn conflicts(&self, situation: &Situation, answer: &Answer) -> Vec<Uuid> {
        let policy = self.policy(&situation.policy);
        policy.contradicting(&situation.state, answer).map(|lesson| lesson.id).collect()
    }

    /// How many of the lessons to replace are live. All must be of the same policy, even the undone,
    /// since those hand the replacement on to what they replaced.
    fn count_replaced(&self, ids: &[Uuid], situation: &Situation) -> Result<usize, Misfit> {
        let mut live = 0;
        for &id in ids {
            let refused = |cause: &str| Misfit(format!("`replaces`: lesson {id} {cause}"));
            let (_, standing) = self.lesson(id).ok_or_else(|| refused("was never taught"))?;
            match self.stranger_in_chain(id, &situation.policy) {
                None => live += usize::from(standing == Standing::Live),
                Some(stranger) if stranger == id => return Err(refused("is of another policy")),
                Some(stranger) => {
                    return Err(refused(&format!("replaced {stranger}, of another policy")));
                }
            }
        }
        Ok(live)
    }

    /// Plans to teach `rule` under `id`. `asked` is the situation of its question.
    pub fn plan_rule(
        &self,
        id: Uuid,
        rule: &Rule,
        asked: Option<&Situation>,
    ) -> Result<Plan, Refusal> {
        if self.is_taken(id) && self.rules().get(id).is_none() {
            return Err(RuleRefusal::Reused(id).into());
        }
        self.rules().plan(id, rule, asked)
    }

    /// Whether a lesson or a rule has this id, and if so when it was taught and what became of it.
    pub fn standing(&self, id: Uuid) -> Option<(Revision, Standing)> {
        let lesson = self.lesson(id).map(|(lesson, standing)| (lesson.revision, standing));
        lesson.or_else(|| self.rules().get(id).map(|(rule, standing)| (rule.revision, standing)))
    }

    /// The entry that undid the lesson, confirmation or rule with this id, while it is undone.
    pub fn undone_at(&self, id: Uuid) -> Option<Revision> {
        match self.standing(id) {
            Some((_, standing)) => standing.undone_at(),
            None => self.confirmation(id)?.undone,
        }
    }

    /// Plans to confirm a live lesson.
    pub fn plan_confirm(&self, confirmation: Confirmation) -> Result<Plan, Refusal> {
        let Confirmation { id, lesson } = confirmation;
        if let Some(known) = self.confirmation(id) {
            return known.repeated(id, known.lesson == lesson);
        }
        if self.is_taken(id) {
            return Err(Refusal::Reused(id));
        }
        let (taught, standing) = self.lesson(lesson).ok_or(Refusal::NoLesson(lesson))?;
        if standing != Standing::Live {
            return Err(Misfit(format!("lesson {lesson} was undone or replaced")).into());
        }
        let conflicts = self.conflicts(&taught.situation, &taught.answer());
        if !conflicts.is_empty() {
            return Err(Refusal::Conflict(conflicts));
        }
        Ok(Plan::Write(Change::Confirm(confirmation)))
    }

    /// Plans to undo lessons, confirmations and rules, all or none.
    pub fn plan_undo(&self, ids: impl IntoIterator<Item = Uuid>) -> Result<Plan, Refusal> {
        let (mut todo, mut done) = (Vec::new(), None);
        for id in ids {
            let undone = match self.standing(id) {
                Some((_, Standing::Undone(revision))) => Some(revision),
                Some(_) => None,
                None => self.confirmation(id).ok_or(Refusal::NoLesson(id))?.undone,
            };
            match undone {
                Some(_) => done = done.max(undone),
                None => todo.push(id),
            }
        }
        if todo.is_empty() {
            return Ok(Plan::Done(done.unwrap_or(self.head().revision)));
        }
        Ok(Plan::Write(Change::Undo(todo)))
    }

    /// Adds an undone lesson, confirmation or rule to `plan`. As in an import, a lesson may
    /// contradict one that was taught meanwhile.
    pub fn plan_redo(&self, plan: &mut Redo, id: Uuid) -> Result<(), Refusal> {
        if let Some(lesson) = self.undone_lesson(id)? {
            let policy = &lesson.situation.policy;
            let added = plan.lessons.entry(policy.clone()).or_default();
            *added += 1 - lesson.replaces.len().cast_signed();
            if self.policy(policy).count().saturating_add_signed(*added) > MAX_LESSONS {
                return Err(Refusal::Full);
            }
            plan.dated.push((lesson.revision, id));
        } else if let Some(rule) = self.undone_rule(id)? {
            let role = rule.meaning.role;
            let added = plan.rules.entry(role).or_default();
            *added += 1 - rule.written.replaces.len().cast_signed();
            if self.rules().list(role).rules().len().saturating_add_signed(*added) > MAX_RULES {
                return Err(RuleRefusal::Full.into());
            }
            plan.dated.push((rule.revision, id));
        } else if let Some(known) = self.confirmation(id).filter(|known| known.undone.is_some()) {
            plan.dated.push((known.revision, id));
        }
        Ok(())
    }

    /// Plans to pause or resume. A resume is always written, because a robot may be paused
    /// without the log knowing: by another log, or while the disk was full.
    pub fn plan_pause(&self, robot: Option<&str>, paused: bool) -> Result<Change, Misfit> {
        robot.map_or(Ok(()), check_name).map_err(|cause| Misfit(format!("`robot`: {cause}")))?;
        let is_new = |robot: &str| self.pauses().robots().all(|known| **known != *robot);
        let is_full = self.pauses().robots().len() >= MAX_PAUSED_ROBOTS;
        if paused && is_full && robot.is_some_and(is_new) {
            let limit = format!("at most {MAX_PAUSED_ROBOTS} robots can be paused by name");
            return Err(Misfit(format!("{limit}; pause the fleet instead")));
        }
        Ok(Change::Pause { robot: robot.map(Into::into), paused })
    }

    /// Plans to let the close calls of one role, or else of all, go ahead or not.
    pub fn plan_close_calls(&self, role: Option<String>, guess: bool) -> Result<Plan, Misfit> {
        let named = role.as_deref().map(|name| self.task().role_named(name)).transpose()?;
        let meant = named.map_or(&self.task().roles[..], std::slice::from_ref);
        if meant.iter().all(|role| self.close_calls().go_ahead(role) == guess) {
            return Ok(Plan::Done(self.head().revision));
        }
        Ok(Plan::Write(Change::CloseCalls { role, guess }))
    }

    /// Plans to go on with `task`, unless that would alter what the lessons mean.
    pub fn plan_task(&self, task: &Task) -> Result<Plan, TaskChangeError> {
        if task.says_same_as(self.task()) {
            return Ok(Plan::Done(self.task_version().revision));
        }
        self.remaps(task)?;
        Ok(Plan::Write(Change::Task(task.source.clone())))
    }
}

//! Taking an undo back.

use foldhash::HashMap;
use uuid::Uuid;

use super::{Change, LogState, Refusal, Revision};
use crate::PolicyKey;
use crate::limits::{MAX_LESSONS, MAX_RULES};
use crate::rules::RuleRefusal;
use crate::task::RoleId;

/// What taking an undo back would write.
#[derive(Debug, Default)]
pub struct Redo {
    /// What comes back, each with the revision that taught it.
    dated: Vec<(Revision, Uuid)>,
    /// By how many the live lessons and rules grow.
    lessons: HashMap<PolicyKey, isize>,
    rules: HashMap<RoleId, isize>,
}

impl Redo {
    /// The change that brings them back, if there are any. They return in the order in which they
    /// were taught, so that each finds the rules that it found then.
    pub fn change(mut self) -> Option<Change> {
        self.dated.sort_unstable();
        let ids = Vec::from_iter(self.dated.into_iter().map(|(_, id)| id));
        (!ids.is_empty()).then_some(Change::Redo(ids))
    }
}

impl LogState {
    /// The entry that undid the lesson, confirmation or rule with this id, while it is undone.
    pub fn undone_at(&self, id: Uuid) -> Option<Revision> {
        match self.standing(id) {
            Some((_, standing)) => standing.undone_at(),
            None => self.confirmation(id)?.undone,
        }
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
}

//! What a rule would change, before it is saved.

use std::sync::Arc;

use super::{RecentDecision, Rule, RuleChange, RuleList, RuleLog, Ruling, TaughtRule};
use crate::log::{Change, Entry};
use crate::task::{Misfit, Role, Task};
use crate::{ActionId, EntryId, Revision, Situation, Taught};

/// A role's rules with and without one more. It can be used on any thread.
pub struct Preview {
    task: Arc<Task>,
    rule: Arc<TaughtRule>,
    without: Arc<RuleList>,
    with: RuleList,
}

impl Preview {
    /// The preview of a rule as [`RuleLog::plan`] would write it.
    pub fn new(log: &RuleLog, rule: &Rule) -> Result<Self, Misfit> {
        let entry = Entry {
            mark: EntryId { revision: Revision(u64::MAX), stamp: 0 },
            teacher: "".into(),
            at: jiff::Timestamp::UNIX_EPOCH,
            change: Change::Rule(RuleChange::Add(Box::new(rule.clone()))),
        };
        let rule = Arc::new(log.taught(rule, &entry)?);
        Ok(Self {
            task: log.task().clone(),
            without: log.list(rule.meaning.role).clone(),
            with: log.list_with(&rule),
            rule,
        })
    }

    /// The rule.
    pub fn rule(&self) -> &TaughtRule {
        &self.rule
    }

    /// Its role.
    pub fn role(&self) -> &Role {
        self.task.role(self.rule.meaning.role)
    }

    /// The role's rules, with this one.
    pub fn list(&self) -> &RuleList {
        &self.with
    }

    /// The situation with the bars that there would be, in place of those of today's rules.
    fn rebind(&self, situation: &Situation) -> Situation {
        let mut unbound = situation.clone();
        for never in self.without.barring(situation) {
            let stays = |action: &ActionId| !never.meaning.actions.contains(action);
            unbound.barred = unbound.barred.iter().filter(stays).collect();
        }
        self.with.bind(&unbound).into_owned()
    }

    fn decision<'a>(
        &self,
        list: &'a RuleList,
        bound: &Situation,
    ) -> Option<(&'a TaughtRule, ActionId)> {
        match list.ruling(self.role(), bound) {
            Ruling::Decides(rule, action) => Some((rule, action)),
            _ => None,
        }
    }

    /// The rule that would decide in a situation.
    pub(super) fn ruling(&self, situation: &Situation) -> Ruling<'_> {
        self.with.ruling(self.role(), &self.rebind(situation))
    }

    /// How many robots a rule would decide for, given how many wait in each situation.
    pub fn count_freed<'a>(&self, waiting: impl Iterator<Item = (&'a Situation, u64)>) -> u64 {
        let freed = waiting.filter(|(situation, _)| self.frees(situation));
        freed.map(|(_, robots)| robots).fold(0, u64::saturating_add)
    }

    fn frees(&self, situation: &Situation) -> bool {
        if situation.policy.role != self.rule.meaning.role {
            return false;
        }
        let Ruling::Decides(rule, _) = self.ruling(situation) else { return false };
        let today = self.decision(&self.without, &self.without.bind(situation));
        today.is_none_or(|(same, _)| same.age != rule.age)
    }

    /// The share of some weighted decisions that would differ. One that a rule would hand back to
    /// the learner counts as differing.
    pub fn changes(&self, decisions: &[(Arc<RecentDecision>, f64)]) -> f64 {
        let total: f64 = decisions.iter().map(|(_, weight)| weight).sum();
        let differing = decisions.iter().filter(|(decision, _)| self.differs(decision));
        let differing = differing.fold(0.0, |sum, (_, weight)| sum + weight);
        if total > 0.0 { differing / total } else { 0.0 }
    }

    fn differs(&self, decision: &RecentDecision) -> bool {
        let bound = self.without.bind(&decision.situation);
        let today = self.decision(&self.without, &bound);
        // A rule that came after the decision has changed it already.
        let done = match today {
            Some((rule, action)) if rule.revision > decision.revision => action,
            _ => decision.action,
        };
        let rebound = self.rebind(&decision.situation);
        if rebound.barred.contains(done) && !bound.barred.contains(done) {
            return true;
        }
        match (today, self.decision(&self.with, &rebound)) {
            (Some((old, was)), Some((new, will))) if old.age == new.age && was == will => false,
            (_, Some((_, action))) => action != done,
            (today, None) => today.is_some_and(|(_, action)| action == done),
        }
    }

    /// Whether the rule covers a lesson, and agrees with it.
    pub fn agrees_with(&self, lesson: &Taught) -> bool {
        lesson.situation.policy.role == self.rule.meaning.role
            && self.with.covering(self.role(), lesson).is_some_and(|rule| rule.id == self.rule.id)
            && self.rule.meaning.agrees_with(lesson)
    }

    /// Whether no robot would do what a lesson says, where one does today or because of this rule.
    pub fn overrules(&self, lesson: &Taught) -> bool {
        lesson.situation.policy.role == self.rule.meaning.role
            && self.with.overruling(self.role(), lesson).is_some_and(|rule| {
                rule.id == self.rule.id || self.without.overruling(self.role(), lesson).is_none()
            })
    }
}

//! All the policies of a task, and which of them await a fit.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::agreement::Agreement;
use super::{CheckRecord, Fitted, Policy, Score};
use crate::task::{RoleId, Task};
use crate::{Name, PolicyKey, Revision, Taught};

#[derive(Default)]
struct OfRole {
    /// Stays empty if each robot has its own, and then stands in for those that have no lessons.
    pooled: Policy,
    own: HashMap<Name, Policy>,
    count: usize,
    checks: CheckRecord,
}

pub(crate) struct Policies {
    roles: Vec<OfRole>,
    /// The policies that lag their lessons, in turn, with the revision each is fitted to.
    unfitted: IndexMap<PolicyKey, Revision, RandomState>,
}

impl Policies {
    pub fn new(task: &Task) -> Self {
        let roles = task.roles.iter().map(|_| OfRole::default()).collect();
        Self { roles, unfitted: IndexMap::default() }
    }

    /// Goes on with `task`. The roles in `kept` keep their policies, and the others start empty.
    pub fn retask(&mut self, task: &Task, kept: &BTreeSet<RoleId>) {
        let mut old = std::mem::replace(self, Self::new(task));
        for role in kept {
            self.roles[role.index()] = std::mem::take(&mut old.roles[role.index()]);
        }
        self.unfitted.extend(old.unfitted.into_iter().filter(|(key, _)| kept.contains(&key.role)));
    }

    pub fn get(&self, key: &PolicyKey) -> &Policy {
        let role = &self.roles[key.role.index()];
        key.owner.as_ref().and_then(|owner| role.own.get(owner)).unwrap_or(&role.pooled)
    }

    fn get_mut(&mut self, key: &PolicyKey) -> &mut Policy {
        let role = &mut self.roles[key.role.index()];
        match &key.owner {
            Some(owner) => role.own.entry(owner.clone()).or_default(),
            None => &mut role.pooled,
        }
    }

    pub fn count(&self, role: RoleId) -> usize {
        self.roles[role.index()].count
    }

    pub fn check_record(&self, role: RoleId) -> &CheckRecord {
        &self.roles[role.index()].checks
    }

    /// All blind checks whose answers are live.
    pub fn checks(&self) -> Score {
        CheckRecord::total(self.roles.iter().map(|role| &role.checks))
    }

    /// Notes that something other than a lesson changes what a role's robots do from `revision` on.
    /// Earlier checks then stop counting, and robots draw new ones as often as at first.
    pub fn restart_checks(&mut self, role: RoleId, revision: Revision) {
        let role = &mut self.roles[role.index()];
        role.checks.restart(revision);
        for policy in role.own.values_mut().chain([&mut role.pooled]) {
            policy.agreement = Agreement::default();
        }
    }

    /// Notes that from `revision` on, a role has the policy again that `record` is of.
    pub fn restore_checks(&mut self, role: RoleId, record: CheckRecord, revision: Revision) {
        self.roles[role.index()].checks = record.resumed(revision);
    }

    pub fn add(&mut self, task: &Task, lesson: Arc<Taught>, revision: Revision) {
        let key = &lesson.situation.policy;
        self.roles[key.role.index()].count += 1;
        self.roles[key.role.index()].checks.add(task.role(key.role), &lesson, revision);
        let policy = self.change(task, key, revision);
        policy.agreement.add(&lesson, revision);
        policy.corrections.add(task.role(key.role), policy.model.as_ref(), &lesson);
        policy.table.add(task.role(key.role), lesson.clone());
    }

    pub fn remove(&mut self, task: &Task, lesson: &Taught, revision: Revision) {
        let key = &lesson.situation.policy;
        self.roles[key.role.index()].count -= 1;
        self.roles[key.role.index()].checks.remove(lesson, revision);
        let policy = self.change(task, key, revision);
        policy.table.remove(task.role(key.role), lesson);
        policy.agreement.remove(lesson);
        (policy.model, policy.shrunk) = (None, revision);
    }

    /// Takes a live lesson that has gained or lost its confirmation. The model stays in use.
    pub fn revise(&mut self, task: &Task, lesson: Arc<Taught>, revision: Revision) {
        let role = task.role(lesson.situation.policy.role);
        self.change(task, &lesson.situation.policy, revision).table.revise(role, lesson);
    }

    fn change(&mut self, task: &Task, key: &PolicyKey, revision: Revision) -> &mut Policy {
        if task.role(key.role).learner.is_fitted() {
            self.unfitted.entry(key.clone()).or_insert(Revision(revision.0 - 1));
        }
        let policy = self.get_mut(key);
        policy.changed = revision;
        policy
    }

    /// The revision that a policy is fitted to, if it lags its lessons.
    pub fn fitted_to(&self, key: &PolicyKey) -> Option<Revision> {
        self.unfitted.get(key).copied()
    }

    pub fn unfitted(&self) -> Option<&PolicyKey> {
        self.unfitted.keys().next()
    }

    pub fn install(&mut self, task: &Task, Fitted { key, revision, model, .. }: Fitted) {
        let Some(mut fitted_to) = self.unfitted.shift_remove(&key) else { return };
        let policy = self.get_mut(&key);
        if revision >= policy.shrunk && revision > fitted_to {
            policy.corrections.refit(task.role(key.role), &model, revision);
            (policy.model, fitted_to) = (Some(model), revision);
        }
        // To the back, so that a policy that is taught without end starves no other.
        if fitted_to < policy.changed {
            self.unfitted.insert(key, fitted_to);
        }
    }
}

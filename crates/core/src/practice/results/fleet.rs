//! The results of every role, kept in step with the trials that are recorded, undone and redone.

use foldhash::HashMap;
use uuid::Uuid;

use super::figures::Sums;
use super::{Goals, RoleResults, TrialResult};
use crate::task::{RoleId, Task};

/// The results of every role of one task.
pub struct FleetResults {
    roles: Vec<RoleResults>,
    /// The number of the last trial that was added.
    last: i64,
    /// Each with its result, if it has been added.
    undone: HashMap<Uuid, Option<TrialResult>>,
}

impl FleetResults {
    /// Results with no trials.
    pub fn new(task: &Task) -> Self {
        let roles = task.roles.iter().map(|role| RoleResults::new(Goals::of(role)));
        Self { roles: roles.collect(), last: 0, undone: HashMap::default() }
    }

    /// One role's results.
    pub fn role(&self, role: RoleId) -> &RoleResults {
        &self.roles[role.index()]
    }

    /// Adds a trial, whose number must be greater than all before.
    pub fn add(&mut self, result: TrialResult) {
        self.last = result.number;
        let role = &mut self.roles[result.role.index()];
        role.extend(&result);
        match self.undone.get_mut(&result.id) {
            Some(undone) => *undone = Some(result),
            None => role.count(&result, Sums::of(&result)),
        }
    }

    /// Whether a trial is known to be undone.
    pub fn is_undone(&self, id: Uuid) -> bool {
        self.undone.contains_key(&id)
    }

    /// Leaves a trial out, even one that is yet to be added. It has a `result` if it is recorded.
    pub fn undo(&mut self, id: Uuid, result: Option<TrialResult>) {
        self.undone.entry(id).or_insert_with(|| {
            let added = result.filter(|result| result.number <= self.last)?;
            self.roles[added.role.index()].count(&added, -Sums::of(&added));
            Some(added)
        });
    }

    /// Counts the undone trials again that now `stand`.
    pub fn redo(&mut self, stand: impl Fn(Uuid) -> bool) {
        for result in self.undone.extract_if(|id, _| stand(*id)).filter_map(|(_, result)| result) {
            self.roles[result.role.index()].count(&result, Sums::of(&result));
        }
    }
}

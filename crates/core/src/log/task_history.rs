//! The tasks that a log has had.

use std::sync::Arc;

use super::Revision;
use crate::task::{Misfit, Remap, RoleId, Task};

/// Earlier tasks, oldest first, each with the entry that ended it. What is undone stays in the
/// positions of the task of that day, so that it does not hinder later changes.
#[derive(Clone, Default)]
pub(super) struct TaskHistory(Vec<(Revision, Arc<Task>)>);

impl TaskHistory {
    pub fn end(&mut self, task: Arc<Task>, revision: Revision) {
        self.0.push((revision, task));
    }

    /// How `role`, as it was at `revision`, carries over to `task`, unless that is the same task.
    pub fn remap(
        &self,
        role: RoleId,
        revision: Revision,
        task: &Task,
    ) -> Result<Option<Remap>, Misfit> {
        let then = self.0.get(self.0.partition_point(|(ended, _)| *ended <= revision));
        let remap = then.map(|(_, then)| Remap::new(then, then.role(role), task)).transpose();
        remap.map_err(|error| Misfit(format!("the task has changed since the undo: {error}")))
    }
}

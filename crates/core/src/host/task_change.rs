//! What robots have said, across a change of task.

use crate::task::{Role, RoleId, Task};
use crate::wire::TeamUpdate;
use crate::{State, Value};

/// Translates positions in the old task to the new one, by name.
pub(super) struct TaskChange<'a> {
    pub old: &'a Task,
    pub new: &'a Task,
}

impl TaskChange<'_> {
    /// The new role of the same name.
    pub fn role(&self, old: RoleId) -> Option<&Role> {
        self.new.role_named(&self.old.role(old).name).ok()
    }

    /// What a robot has said, in its new role's terms.
    pub fn said(&self, old: RoleId, new: &Role, said: &[Value]) -> State {
        let old = self.old.role(old);
        let carried = new.spoken.iter().zip(new.unspoken()).map(|(id, unspoken)| {
            let feature = &new.features[id.index()];
            let mut before = old.spoken.iter().map(|id| &old.features[id.index()]).zip(said);
            let Some((namesake, value)) = before.find(|(old, _)| old.name == feature.name) else {
                return unspoken;
            };
            feature.kind.value(&namesake.kind.reading(*value)).unwrap_or(unspoken)
        });
        carried.collect()
    }

    /// Translates a team update, and says whether its role is still there.
    pub fn update(&self, update: &mut TeamUpdate) -> bool {
        let Some(role) = self.role(update.role) else { return false };
        update.said = update.said.take().map(|said| self.said(update.role, role, &said));
        update.role = role.id;
        true
    }
}

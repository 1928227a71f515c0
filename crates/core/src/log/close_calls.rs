//! Which roles act on their best guess where they are unsure.

use std::collections::BTreeMap;

use super::Revision;
use crate::task::{Role, Task};

/// The roles whose close calls go ahead, by name, each with the entry that said so.
#[derive(Clone, Debug, Default)]
pub struct CloseCalls(BTreeMap<String, Revision>);

impl CloseCalls {
    /// Whether `role` acts on its guesses.
    pub fn go_ahead(&self, role: &Role) -> bool {
        self.0.contains_key(&role.name)
    }

    /// Switches one role, or else all that `task` has. Returns since when any that stops had guessed.
    pub(super) fn set(
        &mut self,
        task: &Task,
        role: Option<&str>,
        guess: bool,
        revision: Revision,
    ) -> Option<Revision> {
        let is_meant = |name: &str| role.is_none_or(|role| role == name);
        if !guess {
            return self.0.extract_if(.., |name, _| is_meant(name)).map(|(_, since)| since).min();
        }
        for role in task.roles.iter().filter(|role| is_meant(&role.name)) {
            self.0.entry(role.name.clone()).or_insert(revision);
        }
        None
    }

    /// Forgets the roles that `task` lacks, so that a later one of that name starts by asking.
    pub(super) fn retask(&mut self, task: &Task) {
        self.0.retain(|name, _| task.role_named(name).is_ok());
    }
}

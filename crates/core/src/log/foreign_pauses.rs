//! Pauses that are not of the log which a host uses.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{EntryId, Name};

/// Whom a pause is for: one robot, or else the fleet.
pub type Scope = Option<Name>;

/// Pauses that no entry of the host's own log can lift: those of a hub with another log, and those
/// that the host had when it left a log. Each holds until a hub says that it has a later resume.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ForeignPauses {
    pauses: Vec<(Scope, EntryId)>,
    /// Those whose own entry a hub has lacked. Any log may hold resumes that are older than they are.
    carried: BTreeSet<Scope>,
}

impl ForeignPauses {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.pauses.is_empty()
    }

    /// Each pause, and the entry as of which it holds. The fleet's is first.
    pub fn list(&self) -> &[(Scope, EntryId)] {
        &self.pauses
    }

    /// Whether there is a pause of exactly this robot, or else of the fleet.
    pub fn has(&self, robot: Option<&str>) -> bool {
        self.find(robot).is_ok()
    }

    /// The entry as of which that pause holds.
    pub fn since(&self, robot: Option<&str>) -> Option<EntryId> {
        self.find(robot).ok().map(|position| self.pauses[position].1)
    }

    /// Holds `scope` until a resume that comes after `since`.
    pub fn insert(&mut self, scope: Scope, since: EntryId) {
        self.carried.remove(&scope);
        match self.find(scope.as_deref()) {
            Ok(position) => self.pauses[position].1 = since,
            Err(position) => self.pauses.insert(position, (scope, since)),
        }
    }

    /// Holds `scope` until a resume that a hub writes after the host has met it at `head`.
    pub fn carry(&mut self, scope: Scope, head: EntryId) {
        self.insert(scope.clone(), head);
        self.carried.insert(scope);
    }

    /// Whether a pause was [carried](Self::carry).
    pub fn is_carried(&self, scope: &Scope) -> bool {
        self.carried.contains(scope)
    }

    /// Meets a hub at `head`, so that none of its earlier resumes lifts a carried pause.
    pub(crate) fn meet(&mut self, head: EntryId) {
        for scope in self.carried.clone() {
            self.carry(scope, head);
        }
    }

    /// Removes a pause, unless it has been renewed after `since`. Says whether it did.
    pub(crate) fn remove(&mut self, scope: &Scope, since: EntryId) -> bool {
        let found = self.find(scope.as_deref()).ok().filter(|&at| self.pauses[at].1 == since);
        let Some(position) = found else { return false };
        self.pauses.remove(position);
        self.carried.remove(scope);
        true
    }

    fn find(&self, robot: Option<&str>) -> Result<usize, usize> {
        self.pauses.binary_search_by(|(scope, _)| scope.as_deref().cmp(&robot))
    }
}

//! Pauses that are not of the log which a host uses.

use serde::{Deserialize, Serialize};

use crate::{Mark, Name};

/// Whom a pause is for: one robot, or else the fleet.
pub type Scope = Option<Name>;

/// Pauses that no entry of the host's own log can lift: those of a hub with another log, and those
/// that the host had when it left a log. Each holds until a hub says that it has a later resume.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ForeignPauses(Vec<(Scope, Mark)>);

impl ForeignPauses {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each pause, and the entry as of which it holds. The fleet's is first.
    pub fn list(&self) -> &[(Scope, Mark)] {
        &self.0
    }

    /// Whether there is a pause of exactly this robot, or else of the fleet.
    pub fn has(&self, robot: Option<&str>) -> bool {
        self.find(robot).is_ok()
    }

    /// The entry as of which that pause holds.
    pub fn since(&self, robot: Option<&str>) -> Option<Mark> {
        self.find(robot).ok().map(|position| self.0[position].1)
    }

    /// Holds `scope` until a resume that comes after `since`.
    pub fn insert(&mut self, scope: Scope, since: Mark) {
        match self.find(scope.as_deref()) {
            Ok(position) => self.0[position].1 = since,
            Err(position) => self.0.insert(position, (scope, since)),
        }
    }

    /// Removes a pause, unless it has been renewed after `since`. Says whether it did.
    pub(super) fn remove(&mut self, scope: &Scope, since: Mark) -> bool {
        let found = self.find(scope.as_deref()).ok().filter(|&at| self.0[at].1 == since);
        found.map(|position| self.0.remove(position)).is_some()
    }

    fn find(&self, robot: Option<&str>) -> Result<usize, usize> {
        self.0.binary_search_by(|(scope, _)| scope.as_deref().cmp(&robot))
    }
}

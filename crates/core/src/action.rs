//! Actions as the decision path holds them: positions in their role's list.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// An action's position in its role's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ActionId(pub u16);

impl ActionId {
    /// The position, for indexing.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// Some of a role's actions. Most sets are empty or tiny, so this is a short sorted list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "Vec<ActionId>")]
pub struct ActionSet(SmallVec<[ActionId; 8]>);

impl ActionSet {
    /// Whether `action` is in the set.
    pub fn contains(&self, action: ActionId) -> bool {
        self.0.binary_search(&action).is_ok()
    }

    /// Adds `action`.
    pub fn insert(&mut self, action: ActionId) {
        if let Err(position) = self.0.binary_search(&action) {
            self.0.insert(position, action);
        }
    }

    /// Whether the set has no action.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The actions, in the role's order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = ActionId> {
        self.0.iter().copied()
    }
}

impl From<Vec<ActionId>> for ActionSet {
    fn from(mut actions: Vec<ActionId>) -> Self {
        actions.sort_unstable();
        actions.dedup();
        Self(SmallVec::from_slice(&actions))
    }
}

impl FromIterator<ActionId> for ActionSet {
    fn from_iter<I: IntoIterator<Item = ActionId>>(actions: I) -> Self {
        let mut set = Self::default();
        actions.into_iter().for_each(|action| set.insert(action));
        set
    }
}

//! What a lesson says is right, apart from its state.

use crate::task::Remap;
use crate::{ActionId, ActionSet};

/// The actions that a teacher named, and those that could not be chosen at the time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Answer {
    /// What to do.
    pub action: ActionId,
    /// Other actions that are as good.
    pub also: ActionSet,
    /// What was not on offer.
    pub barred: ActionSet,
}

impl Answer {
    /// Every action that is right, the teacher's first choice first.
    pub fn actions(&self) -> impl Iterator<Item = ActionId> {
        std::iter::once(self.action).chain(self.also.iter())
    }

    /// Whether `action` is right.
    pub fn accepts(&self, action: ActionId) -> bool {
        self.action == action || self.also.contains(action)
    }

    /// Whether some action is right by both.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.actions().any(|action| other.accepts(action))
    }

    /// Whether the two cannot both hold in one state: each turned down all that the other names.
    pub fn contradicts(&self, other: &Self) -> bool {
        self.turned_down(other) && other.turned_down(self)
    }

    /// Whether this is a second choice, given while all that `first` names was barred.
    pub fn yields_to(&self, first: &Self) -> bool {
        first.turned_down(self) && !self.turned_down(first)
    }

    /// Whether this names none of `other`'s actions, although one of them was on offer.
    fn turned_down(&self, other: &Self) -> bool {
        !self.overlaps(other) && other.actions().any(|action| !self.barred.contains(action))
    }

    /// The same answer in a newer task's terms.
    pub fn remapped(&self, remap: &Remap) -> Self {
        Self {
            action: remap.action(self.action),
            also: remap.actions(&self.also),
            barred: remap.actions(&self.barred),
        }
    }
}

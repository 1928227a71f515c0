//! The actions and variants of the task files.

use serde::Serialize;
use tutela_core::ActionId;

// The actions, in the order of the task files.
pub(super) const WAIT: ActionId = ActionId(0);
pub(super) const SORT_LEFT: ActionId = ActionId(1);
pub(super) const SORT_RIGHT: ActionId = ActionId(2);
pub(super) const PASS: ActionId = ActionId(3);
pub(super) const MESSAGE: ActionId = ActionId(4);

/// How teammates learn of each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Communication {
    /// `empty` goes to the teammate whenever it changes.
    #[default]
    Shared,
    /// Sending `empty` is an action that is taught.
    Active,
    /// `empty` is shared, and a taught message reports a full bin.
    Combined,
}

impl Communication {
    pub(super) fn bins_fill(self) -> bool {
        self == Self::Combined
    }
}

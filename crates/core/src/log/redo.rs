//! Taking an undo back.

use foldhash::HashMap;
use uuid::Uuid;

use super::{Change, Revision};
use crate::PolicyKey;
use crate::task::RoleId;

/// What taking an undo back would write.
#[derive(Debug, Default)]
pub struct Redo {
    /// What comes back, each with the revision that taught it.
    pub(super) dated: Vec<(Revision, Uuid)>,
    /// By how many the live lessons and rules grow.
    pub(super) lessons: HashMap<PolicyKey, isize>,
    pub(super) rules: HashMap<RoleId, isize>,
}

impl Redo {
    /// The change that brings them back, if there are any. They return in the order in which they
    /// were taught, so that each finds the rules that it found then.
    pub fn change(mut self) -> Option<Change> {
        self.dated.sort_unstable();
        let ids = Vec::from_iter(self.dated.into_iter().map(|(_, id)| id));
        (!ids.is_empty()).then_some(Change::Redo(ids))
    }
}

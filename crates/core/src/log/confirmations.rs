//! Second looks at which the teacher gave a lesson's answer again.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use uuid::Uuid;

use super::{Confirmation, Plan, Refusal, Revision};

/// A confirmation in the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Confirmed {
    /// The lesson that it confirms.
    pub lesson: Uuid,
    /// Its place in the log.
    pub revision: Revision,
    /// The entry that took it back, if one did.
    pub undone: Option<Revision>,
}

/// All confirmations, oldest first.
#[derive(Debug, Default)]
pub(super) struct Confirmations {
    by_id: IndexMap<Uuid, Confirmed, RandomState>,
    /// For each lesson, how many of its confirmations are not undone.
    standing: HashMap<Uuid, usize>,
}

impl Confirmations {
    pub fn get(&self, id: Uuid) -> Option<Confirmed> {
        self.by_id.get(&id).copied()
    }

    pub fn standing_after(&self, revision: Revision) -> impl Iterator<Item = Uuid> {
        let first = self.by_id.partition_point(|_, known| known.revision <= revision);
        let standing = self.by_id[first..].iter().filter(|(_, known)| known.undone.is_none());
        standing.map(|(id, _)| *id)
    }

    pub fn add(&mut self, Confirmation { id, lesson }: Confirmation, revision: Revision) {
        self.by_id.insert(id, Confirmed { lesson, revision, undone: None });
        *self.standing.entry(lesson).or_default() += 1;
    }

    /// Takes back a confirmation, and returns its lesson if that has no other.
    pub fn undo(&mut self, id: Uuid, revision: Revision) -> Option<Uuid> {
        let known = self.by_id.get_mut(&id).filter(|known| known.undone.is_none())?;
        known.undone = Some(revision);
        let standing = self.standing.get_mut(&known.lesson)?;
        *standing -= 1;
        (*standing == 0).then_some(known.lesson)
    }

    /// Brings back a confirmation, and returns its lesson if it was undone.
    pub fn redo(&mut self, id: Uuid) -> Option<Uuid> {
        let known = self.by_id.get_mut(&id)?;
        known.undone.take()?;
        *self.standing.entry(known.lesson).or_default() += 1;
        Some(known.lesson)
    }
}

impl Confirmed {
    /// The plan of a request that comes under this confirmation's `id`.
    pub(super) fn repeated(self, id: Uuid, says_the_same: bool) -> Result<Plan, Refusal> {
        match self.undone {
            Some(_) => Err(Refusal::Undone(id)),
            None if says_the_same => Ok(Plan::Done(self.revision)),
            None => Err(Refusal::Reused(id)),
        }
    }
}

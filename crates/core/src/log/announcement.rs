//! The newest that a hub has said about its log on one connection.

use super::{Batch, EntryId, KnownLoss, Pauses, Revision, Withdrawn};

/// The newest that a hub has said about its log on one connection, in whatever order it came.
#[derive(Clone, Debug, Default)]
pub(crate) struct Announcement {
    head: Option<EntryId>,
    /// The head before that one. What the hub said then is part of what it says now.
    earlier: Option<EntryId>,
    withdrawn: Withdrawn,
    loss: KnownLoss,
}

impl Announcement {
    pub fn hear(&mut self, batch: &Batch) {
        if batch.head.revision >= self.revision() {
            if self.head != Some(batch.head) {
                self.earlier = self.head.replace(batch.head);
            }
            self.withdrawn.clone_from(&batch.withdrawn);
        }
        if batch.loss.version >= self.loss.version {
            self.loss = batch.loss;
        }
    }

    pub fn head(&self) -> Option<EntryId> {
        self.head
    }

    /// The revision of the head.
    pub fn revision(&self) -> Revision {
        self.head.map(|head| head.revision).unwrap_or_default()
    }

    pub fn withdrawn(&self) -> &Withdrawn {
        &self.withdrawn
    }

    pub fn loss(&self) -> KnownLoss {
        self.loss
    }

    /// Makes robots wait for this hub's head if their log `is_outdated`, and otherwise ends that
    /// wait. What was announced on other connections stays.
    pub fn apply(&self, pauses: &mut Pauses, is_outdated: bool) {
        let is_over = |head| Some(head) == self.earlier || Some(head) == self.head && !is_outdated;
        pauses.awaited.retain(|head| !is_over(*head));
        if let Some(head) = self.head.filter(|_| is_outdated) {
            pauses.await_entry(head);
        }
    }

    /// Decides whether robots that use this hub's log up to `used` have to wait. If they may go on
    /// but later entries take something back, the head is noted in case the hub loses those.
    pub fn heed(&self, used: Revision, pauses: &mut Pauses) {
        let is_outdated = self.withdrawn.covers(used);
        self.apply(pauses, is_outdated);
        pauses.announced.retain(|&head| Some(head) != self.earlier && Some(head) != self.head);
        if let Some(head) = self.head
            && !is_outdated
            && self.withdrawn.has_any_from(used.next())
        {
            pauses.announce(head);
        }
    }
}

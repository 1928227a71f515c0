//! Which lessons and rules an agent knows, and which it should never have taken up.

use std::collections::{BTreeMap, BTreeSet};

use uuid::Uuid;

use super::history::{History, Log};
use super::sent::Sent;

/// Entries go by their numbers in the [`History`].
#[derive(Default)]
pub struct KnownLog {
    /// The end of the log that its robots decide by.
    pub head: Option<usize>,
    /// The end of the log that its last finished fit began with.
    pub fitted: Option<usize>,
    /// For each entry that has reached it, the oldest log that the hub had when it sent that entry.
    offered_at: BTreeMap<usize, usize>,
    /// What is live at `head`, but was taken back before it could have learned of it.
    pub taken_back: BTreeSet<Uuid>,
    /// The last batch that went on from `head`, and so could tell it what no longer holds there.
    pub warned: Option<Sent>,
    /// What the hubs of such batches had undone. No restore brings it back.
    pub undone: BTreeSet<Uuid>,
}

impl KnownLog {
    pub fn offer(&mut self, entry: usize, hubs_head: usize) {
        let oldest = self.offered_at.entry(entry).or_insert(hubs_head);
        *oldest = hubs_head.min(*oldest);
    }

    /// Whether a hub has said that its log ended where this one does.
    pub fn is_at_a_head(&self) -> bool {
        self.head.is_some_and(|head| self.offered_at.get(&head) == Some(&head))
    }

    /// Notes that its robots decide by `log` from now on.
    pub fn take_up(&mut self, log: Log, history: &History) {
        let before = self.head.replace(log.number).map(|head| history.log(head));
        self.warned.take_if(|sent| {
            !history.log(sent.head).has_entry(log.number) || sent.head == log.number
        });
        let at_hub = history.log(self.offered_at.get(&log.number).copied().unwrap_or(log.number));
        if at_hub.number == log.number {
            self.taken_back.clear();
            return;
        }
        let known = before.into_iter().flat_map(Log::live_ids);
        let mut rightful = BTreeSet::from_iter(known.filter(|id| !self.taken_back.contains(id)));
        rightful.extend(at_hub.live_ids());
        self.taken_back = log.live_ids().filter(|id| !rightful.contains(id)).collect();
    }
}

//! Entries that a host has fetched, and may not use yet.

use std::sync::Arc;

use super::{Announcement, Entry, Revision};

/// Holds back the entries of a catch-up until they reach a head that the hub has announced.
///
/// A point in between may be the middle of an import, or hold a lesson that is undone further on.
/// The entries outlast a line, so a link that keeps dropping still gets to the end.
#[derive(Clone, Debug, Default)]
pub(super) struct CatchUp {
    entries: Vec<Arc<Entry>>,
    /// An earlier head on this line. It is where to stop if the head keeps moving away.
    goal: Option<Revision>,
}

impl CatchUp {
    pub fn new(entries: Vec<Arc<Entry>>) -> Self {
        Self { entries, ..Self::default() }
    }

    /// Forgets the goal of the last line.
    pub fn open(&mut self) {
        self.goal = None;
    }

    pub fn entries(&self) -> &[Arc<Entry>] {
        &self.entries
    }

    pub fn drop_entries(&mut self) {
        self.entries = Vec::new();
    }

    /// Adds the `next` entries, and gives up those that may be used.
    pub fn advance(&mut self, next: &[Arc<Entry>], hub: &Announcement) -> Vec<Arc<Entry>> {
        self.entries.extend_from_slice(next);
        let Some(reached) = self.entries.last().map(|entry| entry.mark.revision) else {
            return Vec::new();
        };
        if reached == hub.revision() {
            self.goal = None;
            return std::mem::take(&mut self.entries);
        }
        let passed = self.goal.take_if(|goal| *goal <= reached);
        self.goal.get_or_insert(hub.revision());
        let Some(goal) = passed.filter(|&goal| !hub.withdrawn().covers(goal)) else {
            return Vec::new();
        };
        let count = self.entries.partition_point(|entry| entry.mark.revision <= goal);
        self.entries.drain(..count).collect()
    }
}

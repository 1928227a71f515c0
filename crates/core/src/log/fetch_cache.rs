//! Stretches of one hub's log, kept so that they need not be fetched again.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::{Batch, Entry, EntryId, Revision};

/// The most that is kept, measured as JSON. It is some tens of thousands of lessons.
const MOST_BYTES: usize = 16 << 20;

struct Stretch {
    after: Option<EntryId>,
    entries: Vec<Arc<Entry>>,
    bytes: usize,
}

#[derive(Default)]
pub(super) struct FetchCache {
    /// By the revision of their first entries.
    by_start: BTreeMap<Revision, Stretch>,
    /// Their starts, in the order in which they came and will go.
    arrivals: VecDeque<Revision>,
    bytes: usize,
}

impl FetchCache {
    /// Keeps the entries of `batch`, unless a stretch that starts with the same entry is kept.
    pub fn add(&mut self, batch: &Batch) {
        let start = batch.entries.first().map(|entry| entry.mark.revision);
        let Some(start) = start.filter(|start| !self.by_start.contains_key(start)) else { return };
        let json = serde_json::to_vec(&batch.entries);
        let bytes = json.expect("entries hold nothing that JSON cannot").len();
        let entries = batch.entries.clone();
        self.by_start.insert(start, Stretch { after: batch.after, entries, bytes });
        self.arrivals.push_back(start);
        self.bytes += bytes;
        while self.bytes > MOST_BYTES
            && let Some(oldest) = self.arrivals.pop_front()
        {
            self.bytes -= self.by_start.remove(&oldest).map_or(0, |stretch| stretch.bytes);
        }
    }

    /// Some entries that follow `mark`, or that start the log, if any are kept.
    pub fn after(&self, mark: Option<EntryId>) -> Option<&[Arc<Entry>]> {
        let next = mark.map_or(Revision(0), |mark| mark.revision.next());
        let (_, stretch) = self.by_start.range(..=next).next_back()?;
        if stretch.after == mark {
            return Some(&stretch.entries);
        }
        let position = stretch.entries.iter().position(|entry| Some(entry.mark) == mark)?;
        Some(&stretch.entries[position + 1..]).filter(|rest| !rest.is_empty())
    }
}

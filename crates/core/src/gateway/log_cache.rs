//! The log, kept for hosts to fetch.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use crate::EntryId;
use crate::log::{Batch, Entry, KnownLoss, LogState};
use crate::wire::Down;

/// A batch holds this much, or else one larger entry.
const BATCH_BYTES: usize = 64 << 10;
/// How many stretches are kept decoded. A fleet that starts together asks for the same ones.
const DECODED: usize = 16;

#[derive(Default)]
pub(super) struct LogCache {
    /// Every entry, as JSON: a fraction of its size as names and maps, and a measure of a batch.
    entries: Vec<(EntryId, Box<[u8]>)>,
    /// How many of them hosts may have. The rest are the first parts of a write.
    published: usize,
    decoded: VecDeque<(Range<usize>, Vec<Arc<Entry>>)>,
}

impl LogCache {
    pub fn push(&mut self, entry: &Entry) {
        let json = serde_json::to_vec(entry).expect("entries hold nothing that JSON cannot");
        self.entries.push((entry.mark, json.as_slice().into()));
    }

    /// Lets hosts have every entry, and returns the last that they could have before.
    pub fn publish(&mut self) -> Option<EntryId> {
        let before = std::mem::replace(&mut self.published, self.entries.len());
        Some(self.entries[before.checked_sub(1)?].0)
    }

    pub fn entry(&self, at: usize) -> Entry {
        serde_json::from_slice(&self.entries[at].1).expect("`push` wrote it")
    }

    /// The message with what follows `last`, or with the log's start if it has no such entry.
    pub fn after(&mut self, last: Option<EntryId>, log_state: &LogState, loss: KnownLoss) -> Down {
        let position = last.and_then(|last| {
            let at = usize::try_from(last.revision.0).ok()?;
            (self.entries.get(at)?.0 == last).then_some(self.published.min(at + 1))
        });
        Down::Log(Arc::new(Batch {
            after: position.map(|position| self.entries[position - 1].0),
            entries: self.stretch(position.unwrap_or(0)),
            head: self.entries[self.published - 1].0,
            pauses: log_state.pauses().clone(),
            withdrawn: log_state.withdrawn().clone(),
            loss,
            unknown: last.filter(|_| position.is_none()),
        }))
    }

    fn stretch(&mut self, start: usize) -> Vec<Arc<Entry>> {
        if start == self.published {
            return Vec::new();
        }
        let mut bytes = 0;
        let fitting = self.entries[start..self.published].iter().take_while(|(_, json)| {
            bytes += json.len();
            bytes <= BATCH_BYTES
        });
        let range = start..start + fitting.count().max(1);
        if let Some((_, entries)) = self.decoded.iter().find(|(known, _)| *known == range) {
            return entries.clone();
        }
        let entries: Vec<_> = range.clone().map(|at| Arc::new(self.entry(at))).collect();
        self.decoded.truncate(DECODED - 1);
        self.decoded.push_front((range, entries.clone()));
        entries
    }
}

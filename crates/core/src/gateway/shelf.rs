//! The log, kept for hosts to fetch.

use std::sync::Arc;

use crate::Mark;
use crate::log::{Batch, Entry, Ledger};

/// A batch holds this much, or else one larger entry.
const BATCH_BYTES: usize = 64 << 10;

/// Every entry, as JSON: a fraction of its size as names and maps, and a measure of a batch.
#[derive(Default)]
pub(super) struct Shelf(Vec<(Mark, Box<[u8]>)>);

impl Shelf {
    pub fn push(&mut self, entry: &Entry) {
        let json = serde_json::to_vec(entry).expect("entries hold nothing that JSON cannot");
        self.0.push((entry.mark, json.as_slice().into()));
    }

    pub fn entry(&self, at: usize) -> Entry {
        serde_json::from_slice(&self.0[at].1).expect("`push` wrote it")
    }

    /// What follows `mark`, or the log's start if it has no such entry.
    pub fn after(&self, mark: Option<Mark>, ledger: &Ledger) -> Batch {
        let position = mark.and_then(|mark| {
            let at = usize::try_from(mark.revision.0).ok()?;
            (self.0.get(at)?.0 == mark).then_some(at + 1)
        });
        let (mut entries, mut bytes) = (Vec::new(), 0);
        for at in position.unwrap_or(0)..self.0.len() {
            bytes += self.0[at].1.len();
            if bytes > BATCH_BYTES && !entries.is_empty() {
                break;
            }
            entries.push(Arc::new(self.entry(at)));
        }
        Batch {
            after: mark.filter(|_| position.is_some()),
            entries,
            head: ledger.head(),
            pauses: ledger.pauses().clone(),
            unknown: mark.filter(|_| position.is_none()),
        }
    }
}

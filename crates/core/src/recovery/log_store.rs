//! Where a host keeps the log that it uses.

use std::convert::Infallible;
use std::sync::Arc;

use crate::Revision;
use crate::log::{Entry, Learned};

/// Where a host keeps the log that it uses.
pub trait LogStore {
    /// Why it cannot be read or written.
    type Error;

    /// Stores what is new, all or nothing.
    fn store(&mut self, learned: &Learned) -> Result<(), Self::Error>;

    /// Up to `limit` entries, starting with the one at `from`.
    fn read(&mut self, from: Revision, limit: usize) -> Result<Vec<Arc<Entry>>, Self::Error>;
}

/// The log of a host that has no data folder. It is held as JSON, which takes less room.
#[derive(Default)]
pub struct MemoryLog(Vec<Box<[u8]>>);

impl LogStore for MemoryLog {
    type Error = Infallible;

    fn store(&mut self, learned: &Learned) -> Result<(), Infallible> {
        if learned.anew {
            self.0.clear();
        }
        self.0.extend(learned.entries.iter().map(|entry| json(entry).into()));
        Ok(())
    }

    fn read(&mut self, from: Revision, limit: usize) -> Result<Vec<Arc<Entry>>, Infallible> {
        let stretch = self.0.iter().skip(from.0 as usize).take(limit);
        Ok(stretch.map(|json| serde_json::from_slice(json).expect("`store` wrote it")).collect())
    }
}

pub(super) fn json(entry: &Entry) -> Vec<u8> {
    serde_json::to_vec(entry).expect("entries hold nothing that JSON cannot")
}

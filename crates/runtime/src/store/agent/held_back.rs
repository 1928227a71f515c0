//! The rows of an agent's copy that come after the last entry in use.

use std::sync::Arc;

use rusqlite::{Connection, Result};
use tutela_core::log::{Entry, LogState};

use crate::store::entries;

/// Entries of a catch-up that are on disk, and not yet in use.
///
/// They are stored as they come. One write of them all at the end would leave the link deaf to
/// pauses for as long as it took, and a restart would lose them.
#[derive(Default)]
pub(super) struct HeldBack(Vec<Arc<Entry>>);

impl HeldBack {
    /// Reads a copy's log: what its first `in_use` entries add up to, and the rest.
    pub fn read(database: &Connection, in_use: Option<u64>) -> Result<(Option<LogState>, Self)> {
        let mut log_state: Option<LogState> = None;
        let mut rest = Vec::new();
        entries::read(database, 1, |stretch| {
            stretch.iter().try_for_each(|entry| match &mut log_state {
                None => LogState::read([entry]).map(|first| log_state = Some(first)),
                Some(_) if in_use.is_some_and(|count| entry.mark.revision.0 >= count) => {
                    rest.push(Arc::new(entry.clone()));
                    Ok(())
                }
                Some(log_state) => log_state.apply(entry),
            })
        })?;
        Ok((log_state, Self(rest)))
    }

    pub fn entries(&self) -> &[Arc<Entry>] {
        &self.0
    }

    /// Whether `next`, which follows the last entry in use, is all on disk.
    pub fn has(&self, next: &[Arc<Entry>]) -> bool {
        self.count_stored(next) == next.len()
    }

    /// Writes those of `next` that are not on disk, in place of any rows from another log.
    pub fn write(&self, database: &Connection, next: &[Arc<Entry>]) -> Result<()> {
        let missing = &next[self.count_stored(next)..];
        let Some(first) = missing.first() else { return Ok(()) };
        entries::truncate(database, first.mark.revision.0.cast_signed())?;
        entries::append(database, missing.iter().map(AsRef::as_ref))
    }

    /// Notes that a [`write`](Self::write) of `next` was committed.
    pub fn note_written(&mut self, next: &[Arc<Entry>]) {
        let stored = self.count_stored(next);
        if stored < next.len() {
            self.0.truncate(stored);
            self.0.extend_from_slice(&next[stored..]);
        }
    }

    /// Notes that the first `count` entries are in use.
    pub fn release(&mut self, count: usize) {
        self.0 = self.0.split_off(count);
    }

    /// Logs that share an entry share all before it, so one comparison is enough.
    fn count_stored(&self, next: &[Arc<Entry>]) -> usize {
        let shared = self.0.len().min(next.len());
        if shared > 0 && self.0[shared - 1].mark == next[shared - 1].mark { shared } else { 0 }
    }
}

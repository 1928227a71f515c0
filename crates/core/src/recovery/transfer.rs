//! Fetching offered entries from a host, once the owner has chosen.

use std::sync::Arc;

use super::log_store::json;
use super::{EntryCounts, FromHub, LogIndex, Offer};
use crate::limits::{MAX_PAUSED_ROBOTS, MAX_RECOVERED_BYTES};
use crate::log::{Choice, Entry, Scope, Settlement};
use crate::name::check_name;
use crate::routing::ConnectionId;
use crate::{Moment, Revision};

/// How long a request gets to be answered before it is made again.
const ASK_AGAIN_MS: u64 = 1000;
/// A host that sends nothing for this long is given up.
const PATIENCE_MS: u64 = 30_000;

/// Why the owner's choice changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RecoveryError {
    /// The id names nothing, or names what has been settled.
    #[error("no connected agent holds missing entries `{0:.40}`; list them again")]
    NoGap(String),
    /// No connected host holds the entries.
    #[error("no connected agent holds these entries; wait for one that does, or discard them")]
    NoHolder,
    /// The host stopped answering.
    #[error("the agent went away before it had sent its entries; choose again when it is back")]
    Gone,
    /// The owner has chosen again, or an earlier choice has settled the entries.
    #[error("another choice about missing entries took the place of this one")]
    Superseded,
    /// The host's entries differ from its offer.
    #[error("the agent sent other entries than it had announced; revoke its token")]
    NotAsOffered,
    /// The host sent too much.
    #[error("the missing entries are over {} MiB, which is too much", MAX_RECOVERED_BYTES >> 20)]
    TooLarge,
    /// An entry cannot follow the hub's log.
    #[error("the agent's entry {0} cannot be taken back: {1}")]
    Misfit(Revision, String),
}

/// The entries that the owner has chosen about.
#[derive(Debug)]
pub struct Fetched {
    /// What they hold.
    pub counts: EntryCounts,
    pub(super) settlement: Settlement,
    /// Empty if they are to be discarded.
    pub(super) entries: Vec<Arc<Entry>>,
    /// Whom the host's log has paused.
    pub(super) paused: Vec<Scope>,
    /// The task that the first entry was written under.
    pub(super) task: Option<String>,
}

impl Fetched {
    fn nothing(choice: Choice, from: Revision) -> Self {
        Self {
            counts: EntryCounts::default(),
            settlement: Settlement { choice, from, stamps: Vec::new(), unfetched: None },
            entries: Vec::new(),
            paused: Vec::new(),
            task: None,
        }
    }

    /// The choice to discard entries that no connected agent can send.
    pub(crate) fn unfetched(offer: Offer) -> Self {
        let mut fetched = Self::nothing(Choice::Discard, offer.first.revision);
        fetched.counts = offer.counts;
        fetched.settlement.unfetched = Some(offer.head);
        fetched
    }
}

pub(crate) struct Transfer {
    pub line: ConnectionId,
    offer: Offer,
    fetched: Fetched,
    bytes: usize,
    advanced: Moment,
    asked: Option<Moment>,
    failure: Option<RecoveryError>,
}

impl Transfer {
    pub fn new(line: ConnectionId, offer: Offer, choice: Choice, now: Moment) -> Self {
        let fetched = Fetched::nothing(choice, offer.first.revision);
        Self { line, offer, fetched, bytes: 0, advanced: now, asked: None, failure: None }
    }

    fn next(&self) -> Revision {
        Revision(self.offer.first.revision.0.saturating_add(self.fetched.counts.entries))
    }

    pub fn is_over(&self) -> bool {
        self.failure.is_some() || self.fetched.counts.entries == self.offer.counts.entries
    }

    /// The request that is due, if one is.
    pub fn request(&mut self, now: Moment) -> Option<FromHub> {
        if now.since(self.advanced) > PATIENCE_MS {
            self.lose_host();
        }
        let is_due = self.asked.is_none_or(|asked| now.since(asked) >= ASK_AGAIN_MS);
        if self.is_over() || !is_due {
            return None;
        }
        self.asked = Some(now);
        Some(FromHub::Send(self.next()))
    }

    pub fn lose_host(&mut self) {
        if !self.is_over() {
            self.failure = Some(RecoveryError::Gone);
        }
    }

    /// Ends it if another choice has settled its entries, which their host then stops sending.
    pub fn settle(&mut self, index: &LogIndex) {
        if !self.is_over() && index.knows(self.offer.first) {
            self.failure = Some(RecoveryError::Superseded);
        }
    }

    pub fn take(
        &mut self,
        entries: Vec<Arc<Entry>>,
        mut paused: Vec<Scope>,
        mut task: Option<String>,
        now: Moment,
    ) {
        for entry in entries {
            if self.is_over() || entry.mark.revision != self.next() {
                return;
            }
            self.advanced = now;
            self.asked = None;
            self.fetched.counts.add(&entry);
            self.fetched.settlement.stamps.push(entry.mark.stamp);
            self.bytes += json(&entry).len();
            if self.fetched.settlement.choice == Choice::TakeBack {
                self.fetched.entries.push(entry);
            }
            if self.bytes > MAX_RECOVERED_BYTES {
                self.failure = Some(RecoveryError::TooLarge);
            }
            if self.is_over() {
                paused.retain(|scope| scope.as_deref().is_none_or(|name| check_name(name).is_ok()));
                paused.truncate(MAX_PAUSED_ROBOTS + 1);
                self.fetched.paused = std::mem::take(&mut paused);
                self.fetched.task = task.take();
            }
        }
    }

    /// The result of a transfer that [is over](Self::is_over).
    pub fn finish(self) -> Result<Fetched, RecoveryError> {
        self.failure.map_or(Ok(()), Err)?;
        let stamps = &self.fetched.settlement.stamps;
        let is_as_offered = self.fetched.counts == self.offer.counts
            && stamps.first() == Some(&self.offer.first.stamp)
            && stamps.last() == Some(&self.offer.head.stamp);
        if is_as_offered { Ok(self.fetched) } else { Err(RecoveryError::NotAsOffered) }
    }
}

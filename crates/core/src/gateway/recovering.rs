//! The gateway's dealings with hosts that hold entries which its log lacks.
//!
//! The shell carries out the owner's choice in four steps: [`Gateway::choose`], then
//! [`Gateway::take_fetched`] until it gives a result, and then, as one write,
//! [`Fetched::plan`] and [`Gateway::marked`].

use std::collections::BTreeSet;

use super::{ConnectionId, Gateway, Peer};
use crate::hubs::LogLength;
use crate::limits::MAX_AWAITED_ENTRIES;
use crate::log::{Change, Choice, Entry};
use crate::recovery::{
    Draft, Fetched, FromHost, FromHub, Gap, Gaps, LogIndex, RecoveryError, Transfer,
};
use crate::wire::{Down, Report};
use crate::{EntryId, Moment, Name, Revision};

#[derive(Default)]
pub(super) struct Recovery {
    pub index: LogIndex,
    pub gaps: Gaps,
    /// Only the owner starts one, and each takes the place of the last.
    transfer: Option<Transfer>,
    /// In place of a transfer, the choice to discard what no host can send.
    unfetched: Option<Fetched>,
    transfers: u64,
}

impl Recovery {
    pub fn new(first: &Entry) -> Self {
        let mut recovery = Self::default();
        recovery.follow(first);
        recovery
    }

    pub fn follow(&mut self, entry: &Entry) {
        self.index.add(entry);
        if matches!(entry.change, Change::Settle(_)) {
            self.gaps.settle(&self.index);
        }
    }

    pub fn close(&mut self, line: ConnectionId) {
        self.gaps.close(line);
        self.transfer
            .iter_mut()
            .filter(|transfer| transfer.line == line)
            .for_each(Transfer::lose_host);
    }

    /// Whether the positions in a report mean the same here. They do in another log too, if it has
    /// the same task.
    pub fn admits(&mut self, line: ConnectionId, report: &Report, task_version: EntryId) -> bool {
        self.gaps.note_robots(line, report);
        report.head.task_version == task_version
            || self.gaps.get(line).is_some_and(|offer| offer.task == Some(self.index.task()))
    }
}

impl Gateway {
    /// The entries that hosts have reported and the log lacks.
    pub fn gaps(&self) -> Vec<Gap> {
        self.recovery.gaps.list()
    }

    /// How far the log has come.
    pub fn log_length(&self) -> LogLength {
        let settlements = self.recovery.index.count_settlements();
        LogLength { head: self.log_state.head().revision, settlements }
    }

    /// The hashes of the tokens that the log has revoked.
    pub fn revoked(&self) -> &BTreeSet<[u8; 32]> {
        self.recovery.index.revoked()
    }

    /// Up to `limit` entries of the log, starting with the one at `from`.
    pub fn read_log(&self, from: Revision, limit: usize) -> Vec<Entry> {
        let revisions = (from.0..=self.log_state.head().revision.0).take(limit);
        revisions.map(|revision| self.log_cache.entry(revision as usize)).collect()
    }

    /// Starts to fetch the entries of a gap, and returns a number for the transfer.
    pub fn choose(&mut self, gap: &str, choice: Choice, now: Moment) -> Result<u64, RecoveryError> {
        let found = self.recovery.gaps.find(gap);
        let (line, offer) = found.ok_or_else(|| RecoveryError::NoGap(gap.into()))?;
        if line.is_none() && choice == Choice::TakeBack {
            return Err(RecoveryError::NoHolder);
        }
        self.recovery.transfer = line.map(|line| Transfer::new(line, offer, choice, now));
        self.recovery.unfetched = line.is_none().then(|| Fetched::unfetched(offer));
        self.recovery.transfers += 1;
        self.request_entries(now);
        Ok(self.recovery.transfers)
    }

    /// The result of a transfer, once it is over.
    pub fn take_fetched(&mut self, transfer: u64) -> Option<Result<Fetched, RecoveryError>> {
        if transfer != self.recovery.transfers {
            return Some(Err(RecoveryError::Superseded));
        }
        if let Some(unfetched) = self.recovery.unfetched.take() {
            return Some(Ok(unfetched));
        }
        self.recovery.transfer.take_if(|transfer| transfer.is_over()).map(Transfer::finish)
    }

    /// As [`entries`](Self::entries), for drafts that keep their own teachers and times.
    pub fn marked<S: FnMut() -> i64>(
        &self,
        drafts: Vec<Draft>,
        teacher: Name,
        at: jiff::Timestamp,
        mut new_stamp: S,
    ) -> impl Iterator<Item = Entry> + use<S> {
        let pauses: Vec<_> = self.entries(Vec::new(), teacher, at, &mut new_stamp).collect();
        let mut revision = pauses.last().map_or(self.log_state.head(), |entry| entry.mark).revision;
        pauses.into_iter().chain(drafts.into_iter().map(move |Draft { teacher, at, change }| {
            revision = revision.next();
            Entry { mark: EntryId { revision, stamp: new_stamp() }, teacher, at, change }
        }))
    }

    pub(super) fn request_entries(&mut self, now: Moment) {
        if let Some(transfer) = &mut self.recovery.transfer
            && let Some(request) = transfer.request(now)
        {
            self.lines.send(transfer.line, Down::Recovery(request));
        }
    }

    pub(super) fn take_recovery(
        &mut self,
        line: ConnectionId,
        peer: Peer,
        said: FromHost,
        now: Moment,
    ) {
        let Recovery { index, gaps, transfer, .. } = &mut self.recovery;
        let reply = match said {
            FromHost::Probe(marks) => index.answer_probe(&marks),
            FromHost::Offer(offer) if index.knows(offer.first) => {
                Some(FromHub::Recount(offer.first))
            }
            FromHost::Offer(offer) => {
                gaps.set(line, peer, offer);
                None
            }
            FromHost::Entries { entries, paused, task } => {
                transfer.as_mut().filter(|transfer| transfer.line == line).and_then(|transfer| {
                    transfer.take(entries, paused, task, now);
                    transfer.request(now)
                })
            }
            FromHost::Holding { kept, pauses } => {
                index.answer_holding(kept, gaps.get(line), pauses, &self.log_state)
            }
            FromHost::Awaiting(awaited) => {
                let awaited = awaited.into_iter().take(MAX_AWAITED_ENTRIES);
                let (entries, lost): (Vec<_>, Vec<_>) =
                    awaited.partition(|entry| index.accounts_for(*entry));
                lost.into_iter().for_each(|head| gaps.announce(peer.clone(), head));
                let head = self.log_state.head().revision;
                (!entries.is_empty()).then_some(FromHub::Accounted { entries, head })
            }
        };
        if let Some(reply) = reply {
            self.lines.send(line, Down::Recovery(reply));
        }
    }
}

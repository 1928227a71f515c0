//! Entries that hosts hold and the hub's log lacks: who offers them, and their transfer.

use super::connections::Connections;
use crate::limits::MAX_AWAITED_ENTRIES;
use crate::log::{Change, Choice, Entry, KnownLoss, LogState};
use crate::recovery::{Fetched, FromHost, FromHub, Gap, Gaps, LogIndex, RecoveryError, Transfer};
use crate::routing::{ConnectionId, Peer};
use crate::wire::{Down, Report};
use crate::{EntryId, Moment, Name};

#[derive(Default)]
pub(super) struct MissingEntries {
    index: LogIndex,
    gaps: Gaps,
    /// Only the owner starts one, and each takes the place of the last.
    transfer: Option<Transfer>,
    /// In place of a transfer, the choice to discard what no host can send.
    unfetched: Option<Fetched>,
    transfers: u64,
}

impl MissingEntries {
    pub fn index(&self) -> &LogIndex {
        &self.index
    }

    pub fn follow(&mut self, entry: &Entry) {
        self.index.add(entry);
        if matches!(entry.change, Change::Settle(_)) {
            self.gaps.settle(&self.index);
            self.transfer.iter_mut().for_each(|transfer| transfer.settle(&self.index));
        }
    }

    pub fn close(&mut self, connection: ConnectionId) {
        self.gaps.close(connection);
        self.transfer
            .iter_mut()
            .filter(|transfer| transfer.line == connection)
            .for_each(Transfer::lose_host);
    }

    /// Whether the positions in a report mean the same here. They do in another log too, if it has
    /// the same task.
    pub fn admits(
        &mut self,
        connection: ConnectionId,
        report: &Report,
        task_version: EntryId,
    ) -> bool {
        self.gaps.note_robots(connection, report);
        report.head.task_version == task_version
            || self.gaps.get(connection).is_some_and(|offer| offer.task == Some(self.index.task()))
    }

    pub fn gaps(&self) -> Vec<Gap> {
        self.gaps.list()
    }

    pub fn loss(&self) -> KnownLoss {
        self.gaps.loss()
    }

    pub fn tokens(&self) -> impl Iterator<Item = &Name> {
        self.gaps.tokens()
    }

    /// Forgets what a revoked token has reported.
    pub fn forget(&mut self, token: &Name) {
        self.gaps.forget(token);
    }

    pub fn fetch(&mut self, gap: &str, choice: Choice, now: Moment) -> Result<u64, RecoveryError> {
        let found = self.gaps.find(gap);
        let (connection, offer) = found.ok_or_else(|| RecoveryError::NoGap(gap.into()))?;
        if connection.is_none() && choice == Choice::TakeBack {
            return Err(RecoveryError::NoHolder);
        }
        self.transfer = connection.map(|holder| Transfer::new(holder, offer, choice, now));
        self.unfetched = connection.is_none().then(|| Fetched::unfetched(offer));
        self.transfers += 1;
        Ok(self.transfers)
    }

    pub fn take_fetched(&mut self, transfer: u64) -> Option<Result<Fetched, RecoveryError>> {
        if transfer != self.transfers {
            return Some(Err(RecoveryError::Superseded));
        }
        if let Some(unfetched) = self.unfetched.take() {
            return Some(Ok(unfetched));
        }
        self.transfer.take_if(|transfer| transfer.is_over()).map(Transfer::finish)
    }

    /// Asks for the transfer's next entries, if that is due.
    pub fn request(&mut self, now: Moment, connections: &mut Connections) {
        if let Some(transfer) = &mut self.transfer
            && let Some(request) = transfer.request(now)
        {
            connections.send(transfer.line, Down::Recovery(request));
        }
    }

    /// Takes a host's message, and gives the reply.
    pub fn receive(
        &mut self,
        connection: ConnectionId,
        peer: Peer,
        said: FromHost,
        log_state: &LogState,
        now: Moment,
    ) -> Option<FromHub> {
        let Self { index, gaps, transfer, .. } = self;
        match said {
            FromHost::Probe(ids) => index.answer_probe(&ids),
            FromHost::Offer(offer) if index.knows(offer.first) => {
                Some(FromHub::Recount(offer.first))
            }
            FromHost::Offer(offer) => {
                gaps.set(connection, peer, offer);
                None
            }
            FromHost::Entries { entries, paused, task } => transfer
                .as_mut()
                .filter(|transfer| transfer.line == connection)
                .and_then(|transfer| {
                    transfer.take(entries, paused, task, now);
                    transfer.request(now)
                }),
            FromHost::Holding { kept, pauses } => {
                index.answer_holding(kept, gaps.get(connection), pauses, log_state)
            }
            FromHost::Awaiting(awaited) => {
                let awaited = awaited.into_iter().take(MAX_AWAITED_ENTRIES);
                let (entries, lost): (Vec<_>, Vec<_>) =
                    awaited.partition(|entry| index.accounts_for(*entry));
                lost.into_iter().for_each(|head| gaps.announce(peer.clone(), head));
                let head = log_state.head().revision;
                (!entries.is_empty()).then(|| {
                    let is_settled = |entry: &EntryId| index.settled_by(*entry).is_some();
                    let (settled, entries) = entries.into_iter().partition(is_settled);
                    FromHub::Accounted { entries, settled, head }
                })
            }
        }
    }
}

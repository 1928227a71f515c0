//! A host's log, which it leaves for another only on the owner's word.

use std::collections::BTreeMap;

use super::divergence::{DivergenceSearch, task_before};
use super::log_store::json;
use super::messages::STRETCH;
use super::{FromHost, FromHub, LogStore, Offer};
use crate::log::{Announcement, Batch, Follower, Learned, Pauses, Scope};
use crate::wire::{HEARTBEAT_MS, Up};
use crate::{EntryId, Moment, Revision};

/// A reply holds this much of the log, or else one larger entry.
const REPLY_BYTES: usize = 64 << 10;

/// How the hub on the present line stands to the host's log.
#[derive(Debug, Default)]
enum Relation {
    /// It has yet to say.
    #[default]
    Unchecked,
    /// Its log goes on from the host's.
    Same,
    /// It lacks the host's newest entry.
    Searching(DivergenceSearch),
    /// It lacks these entries, and the owner has yet to choose.
    Ahead(Offer),
    /// This entry of its log settles them, and the host is fetching that log.
    Moving(EntryId),
}

/// What came of a message from the hub, in the order in which to act on it.
#[derive(Debug, PartialEq)]
pub struct Received<E> {
    /// What the host is to use, if anything is new.
    pub learned: Option<Learned>,
    /// What to send to the hub.
    pub send: Vec<Up>,
    /// Whether the host is connected from now on.
    pub connects: bool,
    /// What the hub lacks, if the host has just found that out. Its host is then to be
    /// [set ahead](crate::host::HostState::set_ahead).
    pub ahead: Option<Offer>,
    /// Why the store failed. The line is then to be closed.
    pub failed: Option<E>,
}

impl<E> Default for Received<E> {
    fn default() -> Self {
        Self { learned: None, send: Vec::new(), connects: false, ahead: None, failed: None }
    }
}

/// A [`Follower`] that hears only hubs whose log has, or has settled, all that the host holds.
/// From any other hub it takes only reasons to wait.
#[derive(Debug, Default)]
pub struct Replica {
    follower: Follower,
    line: Line,
}

#[derive(Debug, Default)]
struct Line {
    relation: Relation,
    is_heard: bool,
    /// Whether the hub has shown that it has the entries in use, if not those that are held back.
    has_kept: bool,
    /// The hub's pauses from before the relation was known.
    early_pauses: BTreeMap<Scope, EntryId>,
    announcement: Announcement,
    /// Where the logs may have parted, if the hub has settled entries before those that it lacks.
    parted: Option<Revision>,
    /// When the host last repeated itself.
    spoke: Option<Moment>,
}

impl Replica {
    /// Goes on from where `follower` is.
    pub fn new(follower: Follower) -> Self {
        Self { follower, line: Line::default() }
    }

    /// The host's place in the log.
    pub fn follower(&self) -> &Follower {
        &self.follower
    }

    /// Starts on a new line, and returns what to send on it.
    pub fn open(&mut self, now: Moment) -> Up {
        self.line = Line::default();
        Up::Fetch(self.follower.open(now))
    }

    /// Notes that a line was given up.
    pub fn time_out(&mut self) {
        self.follower.time_out();
    }

    /// Whether the hub on this line lacks entries that the host holds, and has not settled them.
    pub fn is_ahead(&self) -> bool {
        matches!(self.line.relation, Relation::Ahead(_))
    }

    /// Takes a stretch of the hub's log, or a heartbeat.
    pub fn follow<S: LogStore>(
        &mut self,
        batch: &Batch,
        now: Moment,
        store: &mut S,
    ) -> Received<S::Error> {
        let mut received = Received::default();
        let is_late = batch.head.revision < self.line.announcement.revision();
        let has_grown = batch.head.revision > self.line.announcement.revision();
        self.line.announcement.hear(batch);
        if !std::mem::replace(&mut self.line.is_heard, true) {
            self.change_pauses(store, &mut received, |pauses| pauses.foreign.meet(batch.head));
        }
        let checked = self.check(batch, now, store, &mut received.send);
        received.failed = received.failed.or(checked.err());
        match self.line.relation {
            Relation::Same => self.pass_on(batch, now, store, &mut received),
            // An earlier batch would make the log seem whole without what was taken back.
            Relation::Moving(settlement) if batch.head.revision >= settlement.revision => {
                // Should the move be broken off, the log in use cannot tell how new these are.
                if !is_late {
                    self.take_pauses(batch, store, &mut received);
                }
                self.pass_on(batch, now, store, &mut received);
            }
            _ if is_late => {}
            _ => self.take_pauses(batch, store, &mut received),
        }
        if self.is_ahead() {
            self.heed_hub(&[], store, &mut received);
        }
        self.heed_early(batch, store, &mut received);
        let is_due = self.line.spoke.is_none_or(|spoke| now.since(spoke) >= HEARTBEAT_MS / 2);
        if is_due || has_grown {
            self.speak(now, &mut received.send);
        }
        received
    }

    /// Takes the hub's reply or request.
    pub fn hear<S: LogStore>(
        &mut self,
        message: FromHub,
        now: Moment,
        store: &mut S,
    ) -> Received<S::Error> {
        let mut received = Received::default();
        let result = match (message, &self.line.relation) {
            (FromHub::Known { last, newest, settled_by, parted }, Relation::Searching(search))
                if search.awaits(last) =>
            {
                self.line.parted = parted;
                self.take_known(newest, settled_by, now, store, &mut received)
            }
            (FromHub::Recount(first), Relation::Ahead(offer)) if offer.first == first => {
                let searching = self.search(offer.head, store);
                self.speak(now, &mut received.send);
                searching
            }
            (FromHub::Send(from), Relation::Ahead(offer)) => {
                let reply = self.entries(from, offer, store);
                reply.map(|reply| received.send.push(Up::Recovery(reply)))
            }
            (FromHub::Accounted { mut entries, settled, head }, relation)
                if head <= self.line.announcement.revision() =>
            {
                if matches!(relation, Relation::Same) {
                    entries.extend(settled);
                }
                self.heed_hub(&entries, store, &mut received);
                Ok(())
            }
            // It is not yet known which pauses are this hub's to lift.
            (FromHub::Pauses { .. }, Relation::Unchecked | Relation::Searching(_)) => Ok(()),
            (FromHub::Pauses { lifted, unknown, head }, _) => {
                self.change_pauses(store, &mut received, |pauses| {
                    for (scope, since) in lifted {
                        pauses.foreign.remove(&scope, since);
                    }
                    for (scope, since) in unknown {
                        if pauses.foreign.remove(&scope, since) {
                            pauses.foreign.carry(scope, head);
                        }
                    }
                });
                Ok(())
            }
            _ => Ok(()),
        };
        received.failed = received.failed.or(result.err());
        received
    }

    /// Learns from a batch whether the hub has the host's newest entry.
    fn check<S: LogStore>(
        &mut self,
        batch: &Batch,
        now: Moment,
        store: &mut S,
        send: &mut Vec<Up>,
    ) -> Result<(), S::Error> {
        let Some(kept) = self.follower.kept() else {
            self.line.relation = Relation::Same;
            return Ok(());
        };
        let mark = self.follower.mark();
        let lacks_mark = batch.unknown.is_some() && batch.unknown == mark;
        let has_mark =
            batch.after == mark || batch.entries.iter().any(|entry| Some(entry.mark) == mark);
        match self.line.relation {
            Relation::Unchecked if self.follower.is_gathering() => self.search(kept, store)?,
            Relation::Unchecked | Relation::Same if lacks_mark && mark == Some(kept) => {
                self.search(kept, store)?;
            }
            Relation::Unchecked | Relation::Same if lacks_mark => self.fall_back(now, send),
            Relation::Unchecked if has_mark => {
                self.line.relation = Relation::Same;
                // If this batch is late, the pauses of newer ones are still of this log.
                self.follower.meet(self.line.announcement.revision());
                self.own_early_pauses();
            }
            Relation::Unchecked if self.follower.may_fetch(now) => send.push(Up::Fetch(mark)),
            _ => {}
        }
        Ok(())
    }

    /// Heeds a hub that has the entries in use, before it has said whether it has those that are
    /// held back. Its log is not yet the same: it may have others at their revisions.
    fn heed_early<S: LogStore>(
        &mut self,
        batch: &Batch,
        store: &mut S,
        received: &mut Received<S::Error>,
    ) {
        let (Relation::Unchecked, Some(kept)) = (&self.line.relation, self.follower.kept()) else {
            return;
        };
        self.line.has_kept |=
            batch.after == Some(kept) || batch.entries.iter().any(|entry| entry.mark == kept);
        if self.line.has_kept {
            let hub = self.line.announcement.clone();
            self.change_pauses(store, received, |pauses| {
                hub.heed(kept.revision, pauses);
                pauses.is_incomplete |= hub.loss().ends_at.is_some();
            });
        }
    }

    /// The hub has turned out to have the host's log, so an entry can lift what it has paused.
    fn own_early_pauses(&mut self) {
        if self.line.early_pauses.is_empty() {
            return;
        }
        let mut pauses = self.follower.pauses().clone();
        for (scope, since) in std::mem::take(&mut self.line.early_pauses) {
            if pauses.foreign.remove(&scope, since) {
                pauses.adopt(scope, since);
            }
        }
        self.follower.set_pauses(Pauses { is_unstored: true, ..pauses });
    }

    fn search<S: LogStore>(&mut self, head: EntryId, store: &mut S) -> Result<(), S::Error> {
        self.line.relation = Relation::Searching(DivergenceSearch::new(head, store)?);
        self.line.spoke = None;
        Ok(())
    }

    /// Forgets entries that were fetched but not used, and asks again from the last one in use.
    fn fall_back(&mut self, now: Moment, send: &mut Vec<Up>) {
        self.line.relation = Relation::Unchecked;
        self.follower.fall_back();
        send.push(Up::Fetch(self.follower.open(now)));
    }

    fn pass_on<S: LogStore>(
        &mut self,
        batch: &Batch,
        now: Moment,
        store: &mut S,
        received: &mut Received<S::Error>,
    ) {
        let followed = self.follower.follow(batch, now, |learned| store.store(learned));
        if followed.learned.as_ref().is_some_and(|learned| learned.anew) {
            self.line.relation = Relation::Same;
        }
        received.learned = followed.learned.or(received.learned.take());
        received.failed = followed.unstored.or(received.failed.take());
        received.connects = followed.connects;
        received.send.extend(followed.fetch.then(|| Up::Fetch(self.follower.mark())));
    }

    /// Whether the hub has taken back something that the host uses, once that can be told.
    fn is_outdated(&self) -> Option<bool> {
        let withdrawn = self.line.announcement.withdrawn();
        match (&self.line.relation, self.line.parted) {
            (Relation::Same, _) => self.follower.kept().map(|kept| withdrawn.covers(kept.revision)),
            // Entries that were taken back have other revisions at the hub.
            (Relation::Ahead(_), Some(parted)) => Some(withdrawn.has_any_from(parted)),
            (Relation::Ahead(offer), None) => {
                let shared = offer.first.revision.0.checked_sub(1).map(Revision);
                Some(shared.is_some_and(|shared| withdrawn.covers(shared)))
            }
            _ => None,
        }
    }

    /// Puts this hub's word on what was taken back in place of the entries that it has `accounted`
    /// for.
    fn heed_hub<S: LogStore>(
        &mut self,
        accounted: &[EntryId],
        store: &mut S,
        received: &mut Received<S::Error>,
    ) {
        let Some(is_outdated) = self.is_outdated() else { return };
        let hub = self.line.announcement.clone();
        let Some(kept) = self.follower.kept() else { return };
        let is_ahead = self.is_ahead();
        self.change_pauses(store, received, |pauses| {
            accounted.iter().for_each(|entry| pauses.account_for(*entry));
            if is_ahead {
                hub.apply(pauses, is_outdated);
                pauses.is_incomplete = hub.loss().ends_at > Some(kept.revision);
            } else {
                hub.heed(kept.revision, pauses);
            }
        });
    }

    /// Any hub's pause stops the robots, whatever its log.
    fn take_pauses<S: LogStore>(
        &mut self,
        batch: &Batch,
        store: &mut S,
        received: &mut Received<S::Error>,
    ) {
        if matches!(self.line.relation, Relation::Unchecked | Relation::Searching(_)) {
            self.line.early_pauses.extend(batch.pauses.scopes().map(|scope| (scope, batch.head)));
        }
        self.change_pauses(store, received, |pauses| {
            batch.pauses.scopes().for_each(|scope| pauses.foreign.insert(scope, batch.head));
        });
    }

    fn take_known<S: LogStore>(
        &mut self,
        newest: Option<Revision>,
        settled_by: Option<EntryId>,
        now: Moment,
        store: &mut S,
        received: &mut Received<S::Error>,
    ) -> Result<(), S::Error> {
        let Relation::Searching(mut search) = std::mem::take(&mut self.line.relation) else {
            return Ok(());
        };
        if newest == self.follower.kept().map(|kept| kept.revision) {
            match settled_by {
                Some(settlement) => self.start_moving(settlement, now, store, received),
                None => self.fall_back(now, &mut received.send),
            }
            return Ok(());
        }
        if let Some(offer) = search.advance(newest, store)? {
            // A pause from before the logs parted is for this hub to lift, if it still has it. One
            // that it lacks is not, even if a hub that had it came in between.
            let hubs_own = std::mem::take(&mut self.line.early_pauses);
            self.change_pauses(store, received, |pauses| {
                for scope in hubs_own.keys() {
                    if pauses.foreign.has(scope.as_deref()) {
                        pauses.lift_up_to(scope, offer.head.revision);
                    }
                }
                search.pauses().for_each(|(scope, since)| pauses.pause(scope, since));
            });
            self.line.relation = Relation::Ahead(offer);
            self.heed_hub(&[], store, received);
            received.ahead = Some(offer);
        } else {
            self.line.relation = Relation::Searching(search);
        }
        self.speak(now, &mut received.send);
        Ok(())
    }

    /// Robots wait until they have the hub's log, which may take back anything in theirs. Neither
    /// choice starts a robot: its pauses last until a resume that follows the settlement, and
    /// any later word that they still hold.
    fn start_moving<S: LogStore>(
        &mut self,
        settlement: EntryId,
        now: Moment,
        store: &mut S,
        received: &mut Received<S::Error>,
    ) {
        self.change_pauses(store, received, |pauses| {
            pauses.await_entry(settlement);
            for scope in pauses.scopes().collect::<Vec<_>>() {
                pauses.lift_up_to(&scope, Revision(u64::MAX));
                let since = pauses.foreign.since(scope.as_deref());
                if since.is_none_or(|since| since.revision < settlement.revision) {
                    pauses.foreign.insert(scope, settlement);
                }
            }
        });
        self.line.relation = Relation::Moving(settlement);
        received.send.push(Up::Fetch(self.follower.open(now)));
    }

    /// Stores the pauses if `change` alters them, or if that has failed before.
    fn change_pauses<S: LogStore>(
        &mut self,
        store: &mut S,
        received: &mut Received<S::Error>,
        change: impl FnOnce(&mut Pauses),
    ) {
        let mut pauses = self.follower.pauses().clone();
        change(&mut pauses);
        let is_changed = pauses != *self.follower.pauses();
        if !is_changed && !pauses.is_unstored {
            return;
        }
        pauses.is_unstored = false;
        let mut learned = Learned { anew: false, entries: Vec::new(), pauses };
        let stored = store.store(&learned);
        if stored.is_err() && !is_changed {
            // The line stays open, so that a host with a full disk can still offer its entries.
            return;
        }
        learned.pauses.is_unstored = stored.is_err();
        self.follower.set_pauses(learned.pauses.clone());
        received.learned = Some(learned);
        received.failed = received.failed.take().or(stored.err());
    }

    /// Says all that the hub has yet to act on.
    fn speak(&mut self, now: Moment, send: &mut Vec<Up>) {
        self.line.spoke = Some(now);
        match &self.line.relation {
            Relation::Searching(search) => send.push(Up::Recovery(search.probe())),
            Relation::Ahead(offer) => send.push(Up::Recovery(FromHost::Offer(*offer))),
            _ => {}
        }
        let Pauses { awaited, announced, foreign, .. } = self.follower.pauses();
        let mut awaited = [&awaited[..], announced].concat();
        awaited.retain(|entry| Some(*entry) != self.line.announcement.head());
        if !awaited.is_empty() {
            send.push(Up::Recovery(FromHost::Awaiting(awaited)));
        }
        if let Some(kept) = self.follower.kept().filter(|_| !foreign.is_empty()) {
            send.push(Up::Recovery(FromHost::Holding { kept, pauses: foreign.list().to_vec() }));
        }
    }

    fn entries<S: LogStore>(
        &self,
        from: Revision,
        offer: &Offer,
        store: &mut S,
    ) -> Result<FromHost, S::Error> {
        let mut entries = store.read(from, STRETCH)?;
        let mut bytes = 0;
        let fitting = entries.iter().take_while(|entry| {
            bytes += json(entry).len();
            bytes <= REPLY_BYTES
        });
        entries.truncate(fitting.count().max(1));
        let is_last = entries.last().is_some_and(|entry| entry.mark == offer.head);
        let paused = self.follower.pauses().scopes().filter(|_| is_last).collect();
        let task = if is_last { task_before(offer.first.revision, store)? } else { None };
        Ok(FromHost::Entries { entries, paused, task })
    }
}

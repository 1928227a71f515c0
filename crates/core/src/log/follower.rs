//! Following a hub's log over lines that lose, double, delay and reorder.

use std::sync::Arc;

use super::catch_up::CatchUp;
use super::{Announcement, Batch, Entry, EntryId, Learned, Pauses, Revision};
use crate::Moment;

/// How long a hub may say nothing before its line counts as dead: a dozen heartbeats.
const PATIENCE_MS: u64 = 3000;
const MOST_PATIENCE_MS: u64 = 100_000;
/// How long a fetch gets to be answered before it is made again.
const FETCH_AGAIN_MS: u64 = 1000;

/// What came of a batch, in the order in which to act on it.
#[derive(Debug, PartialEq)]
pub struct Followed<E> {
    /// What the host is to use, if anything is new.
    pub learned: Option<Learned>,
    /// Why it could not be stored. The line is then to be closed.
    pub unstored: Option<E>,
    /// Whether to fetch from the follower's [`mark`](Follower::mark).
    pub fetch: bool,
    /// Whether the host is connected from now on: it has heard of the pauses and undos it missed.
    pub connects: bool,
}

/// Keeps a host's place in the log. It follows any log that it is given, so a host wraps it in a
/// [`Replica`](crate::recovery::Replica).
#[derive(Clone, Debug, Default)]
pub struct Follower {
    mark: Option<EntryId>,
    pauses: Pauses,
    /// The last entry that was stored and used.
    kept: Option<EntryId>,
    /// A log being read from its start. Nothing uses it until it is whole, because its early part
    /// holds lessons that are undone later.
    gathering: Option<Vec<Arc<Entry>>>,
    /// The entries between `kept` and `mark`, when both are of one log.
    catch_up: CatchUp,
    /// Lines that have timed out since the host was last up to date.
    timeouts: u32,
    line: Line,
}

/// What has happened on the present line.
#[derive(Clone, Debug, Default)]
struct Line {
    announcement: Announcement,
    /// Where the hub stood when it was first heard.
    met: Option<Revision>,
    /// Whether the hub has shown that its log goes on from the one in use.
    is_same_log: bool,
    has_advanced: bool,
    is_connected: bool,
    fetched: Option<(Option<EntryId>, Moment)>,
}

impl Follower {
    /// Goes on from what a host has stored.
    pub fn new(mark: Option<EntryId>, pauses: Pauses) -> Self {
        Self { mark, pauses, kept: mark, ..Self::default() }
    }

    /// Goes on with a catch-up, whose `entries` follow the last one in use.
    pub fn with_held_back(mut self, entries: &[Arc<Entry>]) -> Self {
        self.mark = entries.last().map(|entry| entry.mark).or(self.mark);
        self.catch_up = CatchUp::new(entries.to_vec());
        self
    }

    /// The entries that follow the last one in use, and wait for the rest of a catch-up.
    pub fn held_back(&self) -> &[Arc<Entry>] {
        self.catch_up.entries()
    }

    /// The last entry taken, which a fetch goes on from.
    pub fn mark(&self) -> Option<EntryId> {
        self.mark
    }

    /// The last entry that was stored and used.
    pub fn kept(&self) -> Option<EntryId> {
        self.kept
    }

    /// Who is paused now.
    pub fn pauses(&self) -> &Pauses {
        &self.pauses
    }

    /// Takes pauses that came by no entry. If they are not stored yet, the next batch stores them.
    pub(crate) fn set_pauses(&mut self, pauses: Pauses) {
        self.pauses = pauses;
    }

    /// Whether a log is being read from its start.
    pub(crate) fn is_gathering(&self) -> bool {
        self.gathering.is_some()
    }

    /// Forgets the entries that were fetched and not used.
    pub(crate) fn fall_back(&mut self) {
        self.mark = self.kept;
        self.gathering = None;
        self.catch_up.drop_entries();
    }

    /// Whether the host has a log to decide by.
    pub fn has_log(&self) -> bool {
        self.kept.is_some()
    }

    /// Starts on a new line, and returns the mark to fetch from. A line ends with its hub, so all
    /// its batches are of one log.
    pub fn open(&mut self, now: Moment) -> Option<EntryId> {
        self.line = Line { fetched: Some((self.mark, now)), ..Line::default() };
        self.catch_up.open();
        self.mark
    }

    /// How long the line may be quiet before it is given up.
    pub fn patience_ms(&self) -> u64 {
        MOST_PATIENCE_MS.min(PATIENCE_MS << self.timeouts.min(8))
    }

    /// Notes that a line was given up. The next gets longer, in case it was only slow.
    pub fn time_out(&mut self) {
        self.timeouts = self.timeouts.saturating_add(1);
    }

    /// Takes what is new in `batch`, once `store` has stored all of it.
    pub fn follow<E>(
        &mut self,
        batch: &Batch,
        now: Moment,
        store: impl FnOnce(&Learned) -> Result<(), E>,
    ) -> Followed<E> {
        let before = self.pauses.clone();
        self.take_withdrawn(batch);
        let starts_over = batch.after.is_none() && batch.unknown == self.mark;
        self.take_pauses(batch, starts_over);
        if starts_over {
            (self.mark, self.gathering) = (None, Some(Vec::new()));
        }
        let next = self.next_in(batch);
        self.mark = next.last().map(|entry| entry.mark).or(self.mark);
        self.line.has_advanced |= !next.is_empty();
        let caught_up = self.mark == Some(batch.head);

        let mut learned = self.usable(next, caught_up);
        if !learned.entries.is_empty() || learned.pauses != before {
            if let Err(error) = store(&learned) {
                // A pause waits for no disk. A resume does, or it would overtake the lessons that
                // were mended during the pause.
                (self.mark, self.gathering, self.pauses.is_unstored) = (self.kept, None, true);
                self.catch_up.drop_entries();
                learned = Learned { anew: false, entries: Vec::new(), pauses: self.pauses.clone() };
                let (learned, unstored) = (Some(learned), Some(error));
                return Followed { learned, unstored, fetch: false, connects: false };
            }
            self.kept = learned.entries.last().map(|entry| entry.mark).or(self.kept);
            self.pauses = learned.pauses.clone();
        }
        if caught_up {
            self.timeouts = 0;
        }
        let is_answered = caught_up || self.line.is_same_log;
        let is_news = !learned.entries.is_empty() || learned.pauses != before;
        // Batches that miss are many while a host is behind. Fetching on each would multiply the
        // traffic, so they wait for a heartbeat.
        let wants_more = !caught_up && (!next.is_empty() || batch.entries.is_empty());
        Followed {
            learned: is_news.then_some(learned),
            unstored: None,
            fetch: wants_more && self.may_fetch(now),
            connects: is_answered && !std::mem::replace(&mut self.line.is_connected, true),
        }
    }

    /// Notes where the hub stands, and whether it has taken back anything that the host uses.
    fn take_withdrawn(&mut self, batch: &Batch) {
        self.line.announcement.hear(batch);
        if batch.unknown == self.mark && !self.held_back().is_empty() {
            // This hub lacks the entries that were held back, and may still have those in use.
            self.fall_back();
        }
        let Some(kept) = self.kept.filter(|_| self.gathering.is_none()) else { return };
        let has_mark = batch.entries.iter().any(|entry| Some(entry.mark) == self.mark);
        self.line.is_same_log |= has_mark || batch.after == self.mark;
        if self.line.is_same_log {
            heed(&self.line.announcement, kept.revision, &mut self.pauses);
        }
    }

    /// Notes where the hub on a new line stands. A pause from beyond that is of another log.
    pub(crate) fn meet(&mut self, head: Revision) {
        if self.line.met.is_none() {
            self.line.met = Some(head);
            self.pauses.carry(head, false);
        }
    }

    /// Adds the batch's pauses. One from another log lasts until a teacher of this one lifts it.
    fn take_pauses(&mut self, batch: &Batch, starts_over: bool) {
        let head = batch.head.revision;
        self.meet(head);
        if starts_over && self.has_log() {
            self.pauses.carry(head, true);
        }
        let is_late = self.line.has_advanced && self.mark.is_some_and(|mark| mark.revision > head);
        if !is_late {
            batch.pauses.scopes().for_each(|scope| self.pauses.adopt(scope, batch.head));
        }
    }

    /// The entries of `batch` that come straight after the mark.
    fn next_in<'a>(&self, batch: &'a Batch) -> &'a [Arc<Entry>] {
        if batch.after == self.mark {
            let starts_log = self.mark.is_some() || self.gathering.is_some();
            return if starts_log { &batch.entries } else { &[] };
        }
        let overlap = batch.entries.iter().position(|entry| Some(entry.mark) == self.mark);
        overlap.map_or(&[], |position| &batch.entries[position + 1..])
    }

    /// What the host may use, now that `next` has come.
    fn usable(&mut self, next: &[Arc<Entry>], caught_up: bool) -> Learned {
        let (anew, entries) = match &mut self.gathering {
            None if self.line.is_same_log => {
                (false, self.catch_up.advance(next, &self.line.announcement))
            }
            None => (false, Vec::new()),
            Some(gathered) => {
                gathered.extend_from_slice(next);
                (caught_up, self.gathering.take_if(|_| caught_up).unwrap_or_default())
            }
        };
        let mut pauses = Pauses { is_unstored: false, ..self.pauses.clone() };
        if let Some(last) = entries.last() {
            let hub = &self.line.announcement;
            pauses.carry_over(&entries, self.line.met.unwrap_or(hub.revision()));
            entries.iter().for_each(|entry| pauses.apply(entry));
            heed(hub, last.mark.revision, &mut pauses);
            // This log may hold what another has taken back.
            let lacking = pauses.announced.extract_if(.., |head| Some(*head) != hub.head());
            Vec::from_iter(lacking).into_iter().for_each(|head| pauses.await_entry(head));
        }
        Learned { anew, entries, pauses }
    }

    /// Heartbeats pile up behind a slow batch, and each would ask for the next one again.
    pub(crate) fn may_fetch(&mut self, now: Moment) -> bool {
        let is_awaited = |(mark, at)| mark == self.mark && now.since(at) <= FETCH_AGAIN_MS;
        let may = !self.line.fetched.is_some_and(is_awaited);
        if may {
            self.line.fetched = Some((self.mark, now));
        }
        may
    }
}

/// Decides whether robots that use the hub's log up to `used` have to wait.
fn heed(hub: &Announcement, used: Revision, pauses: &mut Pauses) {
    hub.heed(used, pauses);
    pauses.is_incomplete = hub.loss().ends_at.is_some();
}

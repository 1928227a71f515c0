//! Following a hub's log over a link that loses, doubles, delays and reorders.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Entry, Mark, Pauses};

/// A stretch of the hub's log. One without entries is a heartbeat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    /// The entry before the first of `entries`, or `None` if they start the log.
    pub after: Option<Mark>,
    /// Consecutive entries.
    pub entries: Vec<Arc<Entry>>,
    /// The hub's newest entry.
    pub head: Mark,
    /// Who is paused as of `head`, so that a pause waits for no backlog and no disk.
    pub pauses: Pauses,
    /// The mark that a fetch asked to go on from, if the hub's log has no such entry.
    pub unknown: Option<Mark>,
}

/// What a host must store, and then use.
#[derive(Clone, Debug, PartialEq)]
pub struct Learned {
    /// Whether `entries` are a whole log, in place of any other.
    pub anew: bool,
    /// The next entries.
    pub entries: Vec<Arc<Entry>>,
    /// Who is paused now.
    pub pauses: Pauses,
}

/// What came of a batch.
#[derive(Debug, Default, PartialEq)]
pub struct Followed {
    /// What is new, if anything.
    pub learned: Option<Learned>,
    /// Whether to fetch from the follower's [`mark`](Follower::mark).
    pub fetch: bool,
}

/// Keeps a host's place in the log.
#[derive(Clone, Debug, Default)]
pub struct Follower {
    mark: Option<Mark>,
    pauses: Pauses,
    /// A log being read from its start. Nothing uses it until it is whole, because its early part
    /// holds lessons that are undone later.
    gathering: Option<Vec<Arc<Entry>>>,
}

impl Follower {
    /// Goes on from what a host has stored.
    pub fn new(mark: Option<Mark>, pauses: Pauses) -> Self {
        Self { mark, pauses, gathering: None }
    }

    /// The last entry taken, which a fetch goes on from.
    pub fn mark(&self) -> Option<Mark> {
        self.mark
    }

    /// Takes what is new in `batch`.
    pub fn follow(&mut self, batch: &Batch) -> Followed {
        let before = self.pauses.clone();
        if batch.after.is_none() && batch.unknown == self.mark {
            (self.mark, self.gathering) = (None, Some(Vec::new()));
        }
        let mut entries = self.next_in(batch).to_vec();
        let advanced = !entries.is_empty();
        self.mark = entries.last().map(|entry| entry.mark).or(self.mark);
        let caught_up = self.mark == Some(batch.head);

        let mut anew = false;
        if let Some(gathered) = &mut self.gathering {
            gathered.append(&mut entries);
            if caught_up {
                (entries, anew) = (self.gathering.take().unwrap_or_default(), true);
                // A pause from another log lasts until a teacher of this one lifts it.
                self.pauses = Pauses::default();
                self.pauses.adopt(&before, batch.head.revision);
            }
        }
        entries.iter().for_each(|entry| self.pauses.apply(entry));
        if self.mark.is_none_or(|mark| mark.revision <= batch.head.revision) {
            self.pauses.adopt(&batch.pauses, batch.head.revision);
        }

        let is_news = !entries.is_empty() || self.pauses != before;
        Followed {
            learned: is_news.then(|| Learned { anew, entries, pauses: self.pauses.clone() }),
            // Batches that miss are many while a host is behind. Fetching on each would multiply
            // the traffic, so they wait for a heartbeat.
            fetch: !caught_up && (advanced || batch.entries.is_empty()),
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
}

//! What a follower gives its host.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Entry, Pauses};

/// A host follows up to this many lessons between two decisions.
const MOST_AT_ONCE: usize = 4096;
/// It follows more in parts of this many.
const PART: usize = 256;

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

impl Learned {
    /// Whether following it at once would hold up replies, so that it is followed in [`Parts`].
    pub fn is_large(&self) -> bool {
        let lessons = || self.entries.iter().map(|entry| entry.change.size()).sum::<usize>();
        !self.anew && lessons() > MOST_AT_ONCE
    }
}

/// News of one log in parts that hold up no reply for long. Robots wait until the last part, since
/// the hub never stood at the end of any other.
pub struct Parts {
    entries: VecDeque<Arc<Entry>>,
    pauses: Pauses,
}

impl Parts {
    /// Starts on news that goes on from the host's log.
    pub fn new(learned: Learned) -> Self {
        Self { entries: learned.entries.into(), pauses: learned.pauses }
    }

    /// Adds the news that follows. Its pauses hold from the next part on.
    pub fn add(&mut self, later: Learned) {
        self.entries.extend(later.entries);
        self.pauses = later.pauses;
    }

    /// The next part that has entries.
    pub fn next_part(&mut self) -> Option<Learned> {
        let mut entries = Vec::new();
        let mut lessons = 0;
        while lessons < PART
            && let Some(entry) = self.entries.pop_front()
        {
            lessons += entry.change.size();
            entries.push(entry);
        }
        let pauses = Pauses { is_incomplete: true, ..self.pauses.clone() };
        (!entries.is_empty()).then_some(Learned { anew: false, entries, pauses })
    }

    /// The last part, which lets robots go on.
    pub fn finish(self) -> Learned {
        Learned { anew: false, entries: self.entries.into(), pauses: self.pauses }
    }
}

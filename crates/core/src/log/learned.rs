//! What a follower gives its host.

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
    /// The same news in parts that hold up no reply for long. Robots wait until the last part,
    /// since the hub never stood at the end of any other.
    pub fn into_parts(self) -> Vec<Self> {
        if self.anew
            || self.entries.iter().map(|entry| entry.change.size()).sum::<usize>() <= MOST_AT_ONCE
        {
            return vec![self];
        }
        let mut meanwhile = self.pauses.clone();
        meanwhile.is_incomplete = true;
        let mut filled = 0;
        let parts = self.entries.chunk_by(|entry, _| {
            filled += entry.change.size();
            filled = if filled < PART { filled } else { 0 };
            filled > 0
        });
        let part = |entries: &[_], pauses| Self { anew: false, entries: entries.to_vec(), pauses };
        let parts = parts.map(|entries| part(entries, meanwhile.clone()));
        parts.chain([part(&[], self.pauses)]).collect()
    }
}

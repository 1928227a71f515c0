//! What happened in some runs.

use std::collections::BTreeMap;

use crate::Breach;

/// What happened in some runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// How often each kind of fault and outcome occurred.
    pub counts: BTreeMap<&'static str, u64>,
    /// A hash of every event, stored entry and decision. The order of the runs does not matter.
    pub digest: u64,
    /// The promises that were broken, by seed. A run ends at its first breach.
    pub breaches: BTreeMap<u64, Breach>,
}

impl Summary {
    /// Adds the runs of `other`.
    pub fn merge(mut self, other: Self) -> Self {
        for (what, count) in other.counts {
            *self.counts.entry(what).or_default() += count;
        }
        self.digest = self.digest.wrapping_add(other.digest);
        self.breaches.extend(other.breaches);
        self
    }
}

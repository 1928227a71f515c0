//! What has happened in one run, as counts and a hash.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::Summary;

#[derive(Default)]
pub struct Recorder {
    counts: BTreeMap<&'static str, u64>,
    hasher: DefaultHasher,
}

impl Recorder {
    pub fn count(&mut self, what: &'static str) {
        *self.counts.entry(what).or_default() += 1;
        self.record(what);
    }

    /// Adds to the digest. It takes plain values and none of the product's types, so that renaming
    /// or rearranging those leaves the digest as it is.
    pub fn record(&mut self, value: impl Hash) {
        value.hash(&mut self.hasher);
    }

    pub fn into_summary(self) -> Summary {
        Summary { counts: self.counts, digest: self.hasher.finish(), breaches: BTreeMap::new() }
    }
}

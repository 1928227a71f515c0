//! What names an entry of the log.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// An entry's place in the log. Revision 0 is the first task.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
)]
pub struct Revision(pub u64);

impl Revision {
    /// The revision after this one.
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Names one entry of one log. A restored backup reuses revisions, but never their stamps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntryId {
    /// The entry's place.
    pub revision: Revision,
    /// A random number, drawn when the entry was written.
    pub stamp: i64,
}

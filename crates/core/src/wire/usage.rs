//! A host's estimate of what its lessons have been used for.

use serde::{Deserialize, Serialize};

use crate::Revision;

/// The most uses in one report.
pub const MOST_USES: usize = 64;

/// What one lesson has driven since the host's last report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Use {
    /// The entry that taught it.
    pub lesson: Revision,
    /// How many sampled decisions it was behind.
    pub samples: u32,
    /// About how many decisions those stand for.
    pub decisions: u64,
    /// Whether a robot stays in its state, and does its action over and over.
    pub is_repeated: bool,
}

impl Use {
    pub(crate) fn none(lesson: Revision) -> Self {
        Self { lesson, samples: 0, decisions: 0, is_repeated: false }
    }
}

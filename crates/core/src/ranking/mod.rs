//! What an answer is worth. Hosts and the hub rank questions by the same score.
//!
//! A host places each question in a few overlapping regions of the state space, and counts the
//! robots that wait in each region. Such counts add up across hosts, so the hub can tell how many
//! robots wait near a question without having heard their questions.

mod arrays;
mod assessor;
mod crowds;

use serde::{Deserialize, Serialize};

pub(crate) use self::assessor::Assessor;
pub(crate) use self::crowds::{Crowds, MOST_REGIONS};
use crate::Revision;

/// How many regions a question lies in.
pub const REGIONS: usize = 12;

/// Names a part of one policy's state space, in the same way on every host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Region(pub u32);

/// What an answer may do for other states than its own. A table's answers do nothing for them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Benefit {
    /// Where the question lies. The more regions two questions share, the more alike they are.
    pub regions: [Region; REGIONS],
    /// How much the learner has to learn there, from 0 to 255.
    pub worth: u8,
    /// The revision to which the policy was fitted when this was judged.
    pub revision: Revision,
}

/// An answer frees the `waiting` robots for certain. The other `similar` ones count by its worth.
pub(crate) fn score(waiting: u64, similar: u64, benefit: Option<&Benefit>) -> u64 {
    let worth = benefit.map_or(0, |benefit| benefit.worth);
    let others = similar.saturating_sub(waiting).saturating_mul(worth.into());
    waiting.saturating_mul(u8::MAX.into()).saturating_add(others)
}

/// The `limit` least of `items`, in order.
pub(crate) fn least<T: Ord>(mut items: Vec<T>, limit: usize) -> Vec<T> {
    if limit < items.len() {
        items.select_nth_unstable(limit);
        items.truncate(limit);
    }
    items.sort_unstable();
    items
}

//! How unlike two states are, and the least that this can be within a part of the index.

use smallvec::{SmallVec, smallvec};

use super::split::Split;
use crate::Value;
use crate::task::{Kind, Role};

/// The most that one feature adds to a distance. Distances are whole numbers, so that the order of
/// the features cannot change their sum.
const UNLIKE: u64 = 1_000_000;

/// How unlike two states are, if they have the same nulls.
pub(super) fn distance(role: &Role, first: &[Value], second: &[Value]) -> Option<u64> {
    let pairs = role.features.iter().zip(first.iter().zip(second));
    let terms = pairs.map(|(feature, (a, b))| match (a.get(), b.get()) {
        _ if a == b => Some(0),
        (Some(_), Some(_)) if feature.kind.is_array() => {
            Some((feature.array_difference(first, second) * UNLIKE as f64) as u64)
        }
        (Some(a), Some(b)) => Some(difference(&feature.kind, a, b)),
        _ => None,
    });
    terms.sum()
}

/// What two different values add to a distance.
fn difference(kind: &Kind, first: f64, second: f64) -> u64 {
    if kind.is_array() {
        // These are hashes, which say nothing of how alike the arrays are.
        return 0;
    }
    if !kind.is_number() {
        return UNLIKE;
    }
    let largest = first.abs().max(second.abs());
    let share = (first / largest - second / largest).abs()
        / (first.abs() / largest + second.abs() / largest);
    (share * UNLIKE as f64) as u64
}

/// The least that one feature adds to the distance of some states.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    feature: usize,
    least: u64,
}

/// The gap to the states on the other side of `split`, unless those have other nulls.
pub(super) fn gap_across(split: &Split, role: &Role, state: &[Value]) -> Option<Gap> {
    let feature = split.feature();
    let least = difference(&role.features[feature].kind, split.edge()?, state[feature].get()?);
    // One less, so that rounding never hides a state.
    Some(Gap { feature, least: least.saturating_sub(1) })
}

/// The sum of the gaps on the way from the root to a node, in a depth-first search.
pub(super) struct LowerBound {
    by_feature: SmallVec<[u64; 32]>,
    sum: u64,
    /// The gaps that later ones took the place of.
    replaced: Vec<Gap>,
}

impl LowerBound {
    pub fn new(features: usize) -> Self {
        Self { by_feature: smallvec![0; features], sum: 0, replaced: Vec::new() }
    }

    /// A place in the search to come back to.
    pub fn checkpoint(&self) -> usize {
        self.replaced.len()
    }

    /// Goes back to `checkpoint`, crosses `gap` if there is one, and returns the bound there.
    pub fn resume(&mut self, checkpoint: usize, gap: Option<Gap>) -> u64 {
        while self.replaced.len() > checkpoint
            && let Some(earlier) = self.replaced.pop()
        {
            self.set(earlier);
        }
        if let Some(gap) = gap.filter(|gap| gap.least > self.by_feature[gap.feature]) {
            let earlier = self.set(gap);
            self.replaced.push(earlier);
        }
        self.sum
    }

    fn set(&mut self, gap: Gap) -> Gap {
        let earlier = std::mem::replace(&mut self.by_feature[gap.feature], gap.least);
        self.sum = self.sum - earlier + gap.least;
        Gap { least: earlier, ..gap }
    }
}

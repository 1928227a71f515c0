//! How a state holds scans and vectors.
//!
//! A state has one value for each feature, and then the values of all its arrays. An array's own
//! value is null if it is unknown, and otherwise a hash of its values. So whatever only asks whether
//! features are known or equal need not know about arrays. No value inside an array is null.

use std::ops::Range;

use crate::{State, Value};

/// An array's values from this size up count as infinite, so that sums of squares stay finite.
pub(crate) const LARGEST: f64 = 1e100;

/// All that a state holds of one feature.
#[derive(Clone, Debug, PartialEq)]
pub struct FeatureValue {
    pub(super) value: Value,
    pub(super) array: Vec<Value>,
}

impl From<Value> for FeatureValue {
    /// The value of a feature that is no array.
    fn from(value: Value) -> Self {
        Self { value, array: Vec::new() }
    }
}

/// A state, collected from the value of each feature.
pub struct Packed(pub State);

impl FromIterator<FeatureValue> for Packed {
    fn from_iter<I: IntoIterator<Item = FeatureValue>>(features: I) -> Self {
        let (mut state, mut arrays) = (State::new(), Vec::new());
        for FeatureValue { value, array } in features {
            state.push(value);
            arrays.extend_from_slice(&array);
        }
        state.reserve_exact(arrays.len());
        state.extend_from_slice(&arrays);
        Self(state)
    }
}

/// Where a feature's array lies. It is counted from the end of a state, which is the same for a
/// whole state and for its observed part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ArrayPlace {
    pub(super) from_end: usize,
    pub(super) length: usize,
}

impl ArrayPlace {
    /// Its positions in `state`.
    pub fn within(self, state: &[Value]) -> Range<usize> {
        let start = state.len() - self.from_end;
        start..start + self.length
    }

    /// Its values in `state`. A feature that is no array has none.
    pub fn of(self, state: &[Value]) -> &[Value] {
        &state[self.within(state)]
    }
}

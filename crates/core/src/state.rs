//! States as the decision path holds them: numbers by position, with no names.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// One feature's value: a number, a bool as 0 or 1, a choice's position, or null.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "f64")]
pub struct Value(f64);

/// A value for each of a role's features, in the role's order, and then those of its scans and
/// vectors. See [`Packed`](crate::task::Packed).
pub type State = SmallVec<[Value; 8]>;

impl Value {
    /// Unknown: a missing reading or a silent teammate.
    pub const NULL: Self = Self(f64::NAN);

    /// The value as a number, unless it is null.
    pub fn get(self) -> Option<f64> {
        (!self.is_null()).then_some(self.0)
    }

    /// Whether the value is unknown.
    pub fn is_null(self) -> bool {
        self.0.is_nan()
    }

    /// Whether this is the bool `true`.
    pub fn is_true(self) -> bool {
        self.0 == 1.0
    }

    /// The position among a choice's values, unless it is null.
    pub fn choice(self) -> Option<usize> {
        self.get().map(|position| position as usize)
    }
}

impl From<f64> for Value {
    /// Anything but a finite number is null. Adding zero turns -0 into 0, so equal values have
    /// equal bits.
    fn from(number: f64) -> Self {
        if number.is_finite() { Self(number + 0.0) } else { Self::NULL }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self(f64::from(flag))
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self(count as f64)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.to_bits().hash(hasher);
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

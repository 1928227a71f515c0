//! Time as an argument.

use std::ops::Add;

/// A moment on a monotonic clock, a machine's or a world's, in milliseconds from its start.
///
/// Moments of different clocks cannot be compared, so only ages cross between machines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(pub i64);

impl Moment {
    /// The milliseconds since `earlier`, or 0 if that is later.
    pub fn since(self, earlier: Self) -> u64 {
        u64::try_from(self.0.saturating_sub(earlier.0)).unwrap_or(0)
    }

    /// The moment `age_ms` before this one.
    pub fn ago(self, age_ms: u64) -> Self {
        Self(self.0.saturating_sub_unsigned(age_ms))
    }
}

impl Add<u64> for Moment {
    type Output = Self;

    fn add(self, ms: u64) -> Self {
        Self(self.0.saturating_add_unsigned(ms))
    }
}

//! What some blind checks say of the error rate.

use serde::Serialize;
use utoipa::ToSchema;

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_963_984_540_054;
/// The G statistic above which two stretches of checks have different error rates. Chance gives
/// this much at about one split in 600.
const SIGNIFICANT: f64 = 10.0;
/// A stretch with fewer wrong checks than this may only hold a teacher's slips.
const LEAST_WRONG: u64 = 3;

/// Some blind checks, and what they say of the error rate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct Score {
    /// How many were answered.
    pub answered: u64,
    /// In how many the teacher chose otherwise than the robot.
    pub wrong: u64,
    /// The low end of Wilson's 95% interval.
    pub low: f64,
    /// Its high end.
    pub high: f64,
}

impl From<Count> for Score {
    fn from(Count { answered, wrong }: Count) -> Self {
        let n = answered as f64;
        let k = wrong as f64;
        let variance = if answered == 0 { 0.0 } else { k * (n - k) / n };
        let centre = (k + Z * Z / 2.0) / (n + Z * Z);
        let reach = Z * (variance + Z * Z / 4.0).sqrt() / (n + Z * Z);
        let low = if wrong == 0 { 0.0 } else { centre - reach };
        let high = if wrong == answered { 1.0 } else { centre + reach };
        Self { answered, wrong, low, high }
    }
}

/// How many checks were answered, and how many of them found the robot wrong.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Count {
    pub answered: u64,
    pub wrong: u64,
}

impl Count {
    pub fn of(were_wrong: &[bool]) -> Self {
        let wrong = were_wrong.iter().filter(|was_wrong| **was_wrong).count();
        Self { answered: were_wrong.len() as u64, wrong: wrong as u64 }
    }

    pub fn rate(self) -> f64 {
        self.wrong as f64 / self.answered.max(1) as f64
    }

    /// The log-likelihood of these checks at their own error rate.
    fn likelihood(self) -> f64 {
        let counts = [self.wrong, self.answered - self.wrong];
        let counts = counts.into_iter().filter(|count| *count > 0).map(|count| count as f64);
        counts.map(|count| count * (count / self.answered as f64).ln()).sum()
    }
}

/// A point in a run of checks at which the error rate changed.
pub(super) struct Shift {
    pub before: Count,
    pub after: Count,
    strength: f64,
}

impl Shift {
    /// Every significant one. The checks come oldest first.
    pub fn all(were_wrong: &[bool]) -> impl Iterator<Item = Self> {
        let whole = Count::of(were_wrong);
        let mut before = Count::default();
        were_wrong.iter().filter_map(move |&was_wrong| {
            before.answered += 1;
            before.wrong += u64::from(was_wrong);
            let answered = whole.answered - before.answered;
            let after = Count { answered, wrong: whole.wrong - before.wrong };
            let worse = if after.rate() > before.rate() { after } else { before };
            let strength = 2.0 * (before.likelihood() + after.likelihood() - whole.likelihood());
            let is_significant = worse.wrong >= LEAST_WRONG && strength > SIGNIFICANT;
            is_significant.then_some(Self { before, after, strength })
        })
    }
}

/// The checks since the error rate last changed. They come oldest first.
pub(super) fn since_last_shift(mut were_wrong: &[bool]) -> Count {
    while let Some(shift) = Shift::all(were_wrong).max_by(|a, b| a.strength.total_cmp(&b.strength))
    {
        were_wrong = &were_wrong[shift.before.answered as usize..];
    }
    Count::of(were_wrong)
}

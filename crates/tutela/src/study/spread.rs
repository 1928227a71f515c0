//! A figure over many seeds.

use serde::Serialize;

/// The median of some runs, and its 95% interval.
///
/// The interval is a pair of order statistics, so it assumes nothing of the distribution. With
/// fewer than six runs no pair reaches 95%, and it is their whole range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spread {
    /// The median.
    pub median: f64,
    /// The interval's low end.
    pub low: f64,
    /// Its high end.
    pub high: f64,
}

impl Spread {
    /// The spread of `values`. With none, it is not a number.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.into_iter().collect();
        values.sort_by(f64::total_cmp);
        let Some(last) = values.len().checked_sub(1) else { return f64::NAN.into() };
        let median = f64::midpoint(values[last / 2], values[last.div_ceil(2)]);
        let trimmed = trimmed(values.len());
        Self { median, low: values[trimmed], high: values[last - trimmed] }
    }

    /// The spread of one figure of `runs`.
    pub fn over<T>(runs: &[T], figure: impl Fn(&T) -> f64) -> Self {
        Self::of(runs.iter().map(figure))
    }

    /// The same in other units.
    pub fn times(self, factor: f64) -> Self {
        Self { median: self.median * factor, low: self.low * factor, high: self.high * factor }
    }

    /// As in `12.5 (11.0–14.0)`, with no interval if it has no width.
    pub fn words(self, decimals: usize) -> String {
        let [median, low, high] =
            [self.median, self.low, self.high].map(|value| format!("{value:.decimals$}"));
        if low == high { median } else { format!("{median} ({low}–{high})") }
    }
}

impl From<f64> for Spread {
    fn from(value: f64) -> Self {
        Self { median: value, low: value, high: value }
    }
}

/// The most values that can go from each end: the largest k with P(Binomial(n, ½) ≤ k) ≤ 2.5%.
fn trimmed(count: usize) -> usize {
    // In logarithms, since 2 to the power of minus a thousand seeds is 0.
    let (mut log_term, mut below) = (count as f64 * 0.5_f64.ln(), 0.0);
    let within = (0..count).take_while(|&k| {
        below += log_term.exp();
        log_term += ((count - k) as f64 / (k + 1) as f64).ln();
        below <= 0.025
    });
    within.last().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_has_the_ranks_of_the_sign_test() {
        for (count, low, high) in [(1, 1, 1), (5, 1, 5), (10, 2, 9), (20, 6, 15), (100, 40, 61)] {
            let spread = Spread::of((1..=count).rev().map(f64::from));
            let median = f64::from(count + 1) / 2.0;
            assert_eq!(spread, Spread { median, low: low.into(), high: high.into() });
        }
    }
}
